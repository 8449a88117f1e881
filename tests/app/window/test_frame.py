from collections import Counter

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QDropEvent, QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QWidget,
)

from pagelens import home
from pagelens_app import launcher
from pagelens_app.window.frame.drops import accept_files
from tests.app.window import pixels
from tests.app.window.user import LEFT

MOVE, COPY, LINK = Qt.DropAction.MoveAction, Qt.DropAction.CopyAction, Qt.DropAction.LinkAction
CONTROLS = (
    QAbstractButton | QAbstractItemView | QAbstractSlider | QComboBox | QLineEdit | QPlainTextEdit
)


def brightness(image):
    return pixels.rgb(image).mean()


def test_the_theme_follows_the_system_unless_chosen_and_darkens_pages(start, report):
    system = QGuiApplication.styleHints().colorSchemeChanged
    user = start()
    user.open(report)
    system.emit(Qt.ColorScheme.Dark)
    assert brightness(user.window.panel.grab().toImage()) < 70
    dark = user.sees_pages()
    assert brightness(dark) < 60
    assert pixels.rgb(dark).max() > 200
    user.press("Ctrl+I")
    assert brightness(user.sees_pages()) > 200
    system.emit(Qt.ColorScheme.Light)
    assert brightness(user.window.panel.grab().toImage()) > 200

    user.choose("View", "Theme", "Dark")
    user.quit()
    assert brightness(start().window.grab().toImage()) < 70


def test_panels_hide_and_come_back_when_needed(user, report):
    user.open(report)
    width = user.view.page_rect(0).width()
    user.press("F9", "Shift+F9")
    user.until(lambda: user.view.page_rect(0).width() > width + 400)
    user.press("Ctrl+K")
    assert user.composer.field.hasFocus()
    user.press("Ctrl+3", "F11")
    assert user.window.sidebar.thumbnails.hasFocus()
    assert user.window.isFullScreen()


def test_every_control_has_a_name_and_is_reached_by_tab(answered):
    answered.press("Ctrl+F", "Ctrl+Shift+X")
    answered.settle()
    shown = [
        widget
        for widget in answered.window.findChildren(QWidget)
        if isinstance(widget, CONTROLS)
        and not isinstance(widget, QScrollBar)
        and widget.isVisible()
    ]
    assert len(shown) > 40
    name = QAccessible.Text.Name
    assert [w for w in shown if not QAccessible.queryAccessibleInterface(w).text(name)] == []

    reached = set()
    for _ in range(2 * len(shown)):
        answered.press("Tab")
        reached.add(QApplication.focusWidget())
    missed = {w.accessibleName() or w.text() for w in shown if w.isEnabled() and w not in reached}
    # A tab closes by Ctrl+W, and the other two are pictures.
    assert missed == {"Close report.pdf", "Find", "Exclude"}
    assert {answered.view, *answered.turns[0].cards, answered.turns[0].question} <= reached


def test_no_two_commands_share_a_shortcut_or_a_menu_letter(user):
    actions = user.window.commands.actions.values()
    keys = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    bar = user.window.menuBar()
    for menu in [bar, *bar.actions()]:
        items = (menu if menu is bar else menu.menu()).actions()
        letters = [item.text().partition("&")[2][0].lower() for item in items if item.text()]
        assert len(letters) == len(set(letters)), letters


def test_help_opens_the_logs_and_lists_the_shortcuts(user, opened_urls):
    user.choose("Help", "Open Logs")
    assert [url.toLocalFile() for url in opened_urls] == [home.log_folder().as_posix()]
    user.press("F1")
    assert "Next Evidence\nF8" in user.reads(user.dialog("Keyboard shortcuts"))
    user.press("Esc")
    user.choose("Help", "About Pagelens")
    assert "Affero" in user.reads(user.dialog("Pagelens"))


@pytest.mark.skipif(not launcher.SUPPORTED, reason="elsewhere the installer makes the entry")
def test_the_applications_menu_entry_is_switched_on_and_off(start, monkeypatch, tmp_path):
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    user = start()
    for wanted in (True, False):
        user.choose("Tools", "Show in Applications Menu")
        user.settle()
        assert launcher.is_installed() == wanted
        assert user.window.commands.actions["launcher"].isChecked() == wanted


@pytest.mark.parametrize(
    ("offered", "taken"), [(MOVE | COPY, COPY), (MOVE | LINK, LINK), (MOVE, None)]
)
def test_a_drop_is_never_taken_as_a_move(qapp, offered, taken):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile("/report.pdf")])
    event = QDropEvent(QPointF(), offered, files, LEFT, Qt.KeyboardModifier.ShiftModifier)
    assert accept_files(event) == (["/report.pdf"] if taken else [])
    assert (event.dropAction() if event.isAccepted() else None) == taken
