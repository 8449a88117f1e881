import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pagelens.pdf.document import OutlineEntry
from pagelens_app.window.workers.rendering import Shot, render
from tests import pdfs
from tests.app.window import documents, pixels
from tests.app.window.user import LEFT, PLAIN


@pytest.fixture
def reader(user, tmp_path):
    user.open(documents.book(tmp_path / "book.pdf"))
    user.until(lambda: user.tab.labels[2] == "1")
    return user


def clipboard():
    return QGuiApplication.clipboard().text()


def test_wheel_keys_and_thumbnails_move_through_the_pages_together(reader):
    thumbnails = reader.window.sidebar.thumbnails
    reader.wheel(4)
    reader.wheel(4)
    assert reader.page == 2
    assert thumbnails.currentIndex().row() == 1
    reader.press("End")
    assert reader.page == 10
    reader.press("Home", "Right", "Ctrl+Down")
    assert reader.page == 3
    top = reader.view.verticalScrollBar().value()
    reader.press("Space")
    assert reader.view.verticalScrollBar().value() > top
    reader.press("Shift+Space")
    assert reader.view.verticalScrollBar().value() == top
    reader.press("Home")
    reader.click(thumbnails.viewport(), thumbnails.visualRect(thumbnails.model().index(1)).center())
    assert reader.page == 2
    reader.press("Down")
    assert reader.page == 3


def test_ten_thousand_pages_are_laid_out_and_only_those_in_view_are_rendered(user, tmp_path):
    rendered = set()
    user.desk.renderer.rendered.connect(lambda shot: rendered.add(shot.page_index))
    user.drop(documents.blank(tmp_path / "long.pdf", 10_000))
    user.until(lambda: user.tab)
    user.sees_pages()
    user.go_to(9000)
    user.sees_pages()
    assert user.page == 9000
    assert user.view.page_rect(8999).top() == pytest.approx(14, abs=1)
    assert all(index < 6 or abs(index - 8999) < 6 for index in rendered)


def test_the_pictures_kept_stay_under_the_limit(user, tmp_path):
    renderer = user.desk.renderer
    renderer.limit = 12_000_000
    user.open(pdfs.text_pdf(tmp_path / "long.pdf", documents.numbered(12)))
    for _ in range(11):
        user.press("Ctrl+Down")
        user.sees_pages()
        assert 0 < renderer.cached_bytes <= renderer.limit
    user.press("Ctrl+W")
    assert renderer.cached_bytes == 0


def test_zooming_and_fitting(reader):
    view = reader.view.viewport()
    assert reader.view.page_rect(0).width() == pytest.approx(view.width() - 36, abs=1)
    reader.push("Fit Page")
    assert reader.view.page_rect(0).height() == pytest.approx(view.height() - 28, abs=1)
    reader.press("Ctrl+0")
    assert reader.view.page_rect(0).width() == pytest.approx(595 * 96 / 72, abs=1)
    reader.press("Ctrl+=")
    assert reader.window.reader.toolbar.zoom_button.text() == "110%"
    reader.push("Zoom Out")
    reader.push("Zoom Out")
    assert reader.window.reader.toolbar.zoom_button.text() == "90%"

    reader.press("Ctrl+1", "Home")
    spot = reader.point_of(0, "website")
    reader.wheel(-6, Qt.KeyboardModifier.ControlModifier, at=spot)
    assert reader.view.zoom > 1.5
    assert (reader.point_of(0, "website") - spot).manhattanLength() <= 2


@pytest.mark.parametrize("turns", [0, 1])
def test_tiles_at_high_zoom_join_up_into_the_exact_page(user, tmp_path, turns):
    user.open(pdfs.text_pdf(tmp_path / "dense.pdf", ["Words fill this whole page. " * 130]))
    user.press(*["Ctrl+R"] * turns, "Ctrl+0", *["Ctrl+="] * 5)
    user.settle()
    user.view.horizontalScrollBar().setValue(700)
    user.view.verticalScrollBar().setValue(700)
    seen = pixels.rgb(user.sees_pages())
    page = user.view.page_rect(0).toRect()
    assert page.width() * page.height() > 4_000_000
    whole = pixels.rgb(render(Shot(user.tab.document, 0, page.width(), page.height(), 90 * turns)))
    expected = whole[-page.top() :, -page.left() :][: seen.shape[0], : seen.shape[1]]
    assert (expected < 100).mean() > 0.02
    assert np.abs(seen - expected).mean() < 1


def test_rotation_turns_the_print_and_the_pointer_alike(user, tmp_path):
    user.open(pdfs.text_pdf(tmp_path / "one.pdf", ["Marker"]))
    user.press("Ctrl+2")
    for keys, right, low in [
        ("Ctrl+R", True, False),
        ("Ctrl+R", True, True),
        ("Ctrl+Shift+R", True, False),
    ]:
        user.press(keys)
        left, top, *far = pixels.bounds(pixels.ink(user.sees_pages()))
        middle = user.view.page_rect(0).center()
        assert (left > middle.x(), top > middle.y()) == (right, low)
        spot = user.point_of(0, "Marker")
        assert left <= spot.x() <= far[0]
        assert top <= spot.y() <= far[1]


def test_going_to_a_page_by_its_printed_number_and_back(reader):
    reader.go_to(5)
    assert reader.page == 7
    assert reader.window.reader.toolbar.page_field.text() == "5"
    assert "PDF 7 of 10" in reader.reads()
    reader.go_to("pdf 4")
    assert reader.page == 4
    reader.go_to(77)
    assert reader.page == 4
    assert "has no page 77" in reader.window.status.currentMessage()

    reader.press("Alt+Left")
    assert reader.page == 7
    reader.push("Back")
    assert reader.page == 1
    reader.press("Alt+Right", "Alt+Right")
    assert reader.page == 4


def test_the_outline_leads_to_its_pages(reader):
    reader.push("Outline")
    outline = reader.window.sidebar.outline
    first = reader.until(lambda: outline.topLevelItem(0))
    assert (first.text(0), first.text(1)) == ("Opening <b>& more", "1")
    reader.click(outline.viewport(), outline.visualItemRect(first.child(0)).center())
    assert reader.page == 5
    reader.press("Down", "Return")
    assert reader.page == 9


def test_the_outline_stays_as_the_user_left_it_when_more_headings_are_found(reader):
    reader.press("Ctrl+4")
    outline, tab = reader.window.sidebar.outline, reader.window.desk.workspace.current
    reader.until(lambda: outline.topLevelItem(0))
    assert outline.topLevelItem(0).isExpanded()

    def refilled_with(count):
        before = outline.topLevelItemCount()
        tab.outline += tuple(OutlineEntry(1, f"Annex {n}", 9, 0.0) for n in range(count))
        tab.outline_changed.emit()
        reader.until(lambda: outline.topLevelItemCount() == before + count)
        return outline.topLevelItem(0)

    outline.topLevelItem(0).setExpanded(False)
    assert not refilled_with(1).isExpanded()
    outline.topLevelItem(0).setExpanded(True)
    assert refilled_with(40).isExpanded()


def test_a_file_with_no_outline_gets_one_from_its_headings(user, tmp_path):
    def chapter(title):
        def paint(page):
            page.insert_text((72, 140), title, fontsize=22, fontname="hebo")
            pdfs.write(page, "The body of the chapter goes on and on. " * 20, (72, 170, 540, 700))

        return paint

    user.open(pdfs.drawn_pdf(tmp_path / "plain.pdf", chapter("Planting"), chapter("Pruning")))
    user.press("Ctrl+4")
    outline = user.window.sidebar.outline
    second = user.until(lambda: outline.topLevelItem(1))
    assert second.text(0) == "Pruning"
    user.click(outline.viewport(), outline.visualItemRect(second).center())
    assert user.page == 2


def test_links_jump_within_the_file_and_leave_it_only_when_confirmed(reader, opened_urls):
    viewport = reader.view.viewport()
    reader.click(viewport, reader.point_of(0, "program"))
    assert QApplication.activeModalWidget() is None

    reader.click(viewport, reader.point_of(0, "website"))
    reader.dialog("Open a link to example.org?")
    reader.press("Return")
    assert QApplication.activeModalWidget() is None
    assert opened_urls == []
    reader.click(viewport, reader.point_of(0, "website"))
    reader.push("Open")
    assert [url.toString() for url in opened_urls] == ["https://example.org/a?b=1"]

    reader.click(viewport, reader.point_of(0, "appendix"))
    assert reader.page == 9
    reader.click(viewport, button=Qt.MouseButton.BackButton)
    assert reader.page == 1
    reader.press("Ctrl+Shift+L", "Return")
    assert reader.page == 9


def test_find_counts_steps_and_marks(user, report):
    user.open(report)
    plain = pixels.rgb(user.sees_pages())
    user.press("Ctrl+F")
    user.type("ORCHARD")
    user.until(lambda: "1 of 3" in user.reads())
    spot = user.point_of(0, "Orchard")
    around = pixels.rgb(user.sees_pages())[spot.y() - 3 : spot.y() + 3, spot.x() - 9 : spot.x() + 9]
    assert around[..., 1].max() < 170 < around[..., 2].max()
    user.press("Return")
    assert (user.page, "2 of 3" in user.reads()) == (3, True)
    user.press("F3", "F3")
    assert user.page == 1
    user.press("Shift+Return")
    assert user.page == 5
    user.type("x")
    user.until(lambda: "No matches" in user.reads())
    user.press("Esc", "Home")
    user.settle()
    assert (pixels.rgb(user.sees_pages()) == plain).all()


def test_selecting_and_copying(user, report):
    user.open(report)
    user.drag(user.point_of(0, "report"), user.point_of(0, "Halden"))
    user.press("Ctrl+C")
    user.until(lambda: clipboard() == "report of the Halden")

    QTest.mouseDClick(user.view.viewport(), LEFT, PLAIN, user.point_of(0, "harvest"))
    user.right_click(user.view.viewport(), QPoint(200, 200))
    user.choose("Copy")
    user.until(lambda: clipboard() == "harvest")

    user.press("Ctrl+Down")
    shift = Qt.KeyboardModifier.ShiftModifier
    QTest.mouseClick(user.view.viewport(), LEFT, shift, user.point_of(1, "began"))
    user.press("Ctrl+C")
    user.until(lambda: clipboard() == "harvest and the accounts.\n\nThe harvest began")

    user.press("Ctrl+A", "Ctrl+C")
    user.until(lambda: clipboard() == documents.REPORT[1])


def test_a_selection_dragged_past_the_edge_scrolls(user, report):
    user.open(report)
    viewport = user.view.viewport()
    below = QPointF(300, viewport.height() + 80).toPoint()
    QTest.mousePress(viewport, LEFT, PLAIN, user.point_of(0, "Annual"))
    QTest.mouseMove(viewport, below)
    user.until(lambda: len(user.view.pointer.selection.pages) > 1)
    QTest.mouseRelease(viewport, LEFT, PLAIN, below)
    assert user.view.verticalScrollBar().value() > 0
