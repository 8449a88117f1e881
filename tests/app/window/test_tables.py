import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from pagelens_app.window.state.limits import Limits
from tests import pdfs
from tests.app.window import documents, pixels

COPIED = [
    ["(in millions)", "2022", "2023"],
    ["Revenue", "1000", "1250"],
    ["Cost of sales", "600", "700"],
    ["'=SUM(A1) other costs", "-48", "-5"],
    ["Net income", "352", "545"],
]


def pasted(user):
    clipboard = QGuiApplication.clipboard()
    rows = [line.split("\t") for line in user.until(clipboard.text).splitlines()]
    clipboard.clear()
    return rows


@pytest.fixture
def comma_locale():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def test_a_table_is_copied_by_its_menu_by_a_click_or_in_part_by_a_drag(user, tmp_path):
    user.open(documents.accounts(tmp_path / "accounts.pdf"))
    user.go_to(2)
    user.press("Ctrl+2")
    inside = user.point_of(1, "700")
    user.right_click(user.view.viewport(), inside)
    user.choose("Copy This Table")
    assert pasted(user) == COPIED

    user.push("Copy a Table")
    QTest.mouseMove(user.view.viewport(), inside)
    assert pixels.blue(user.sees_pages()).any()
    user.click(user.view.viewport(), inside)
    assert pasted(user) == COPIED
    assert "5 rows of 3 columns" in user.window.status.currentMessage()
    assert not pixels.blue(user.sees_pages()).any()

    user.press("Ctrl+Shift+T")
    user.drag(user.point(1, 0.1, 0.525), user.point(1, 0.66, 0.575))
    assert pasted(user) == [row[:2] for row in COPIED[1:3]]
    assert user.tab.limits == Limits()

    user.press("Ctrl+Shift+T")
    user.drag(user.point(1, 0.1, 0.1), user.point(1, 0.6, 0.3))
    user.until(lambda: "Nothing was copied" in user.window.status.currentMessage())
    assert QGuiApplication.clipboard().text() == ""


def test_figures_take_the_decimal_mark_of_this_computer(comma_locale, user, tmp_path):
    def paint(page):
        for line, row in enumerate([("Oak", "1,234.5"), ("Ash", "(0.25)")]):
            for x, text in zip((72, 300), row, strict=True):
                pdfs.put(page, text, x, 100 + 20 * line)

    user.open(pdfs.drawn_pdf(tmp_path / "wood.pdf", paint))
    user.press("Ctrl+Shift+T")
    user.drag(user.point(0, 0.05, 0.08), user.point(0, 0.8, 0.2))
    assert pasted(user) == [["Oak", "1234,5"], ["Ash", "-0,25"]]
