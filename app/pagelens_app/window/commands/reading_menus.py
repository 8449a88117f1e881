"""The Edit, View and Go menus."""

import dataclasses
import functools
import sys
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QMenu

from pagelens_app.window.commands.command import SEPARATOR, Command, CommandSet, Entry, Keys
from pagelens_app.window.look.markup_label import MarkupLabel
from pagelens_app.window.sidebar.sidebar import Sidebar
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.reader import Reader

Key = QKeySequence.StandardKey

# macOS keeps F11 for showing the desktop.
_FULL_SCREEN: list[Keys] = [Key.FullScreen if sys.platform == "darwin" else "F11"]


def with_document(desk: Desk, entries: list[Entry]) -> list[Entry]:
    """The same entries, enabled only while a document is open."""

    def guard(command: Command) -> Command:
        also = command.enabled or (lambda: True)
        return dataclasses.replace(command, enabled=lambda: desk.workspace.current and also())

    return [guard(entry) if isinstance(entry, Command) else entry for entry in entries]


def toggle(desk: Desk, name: str, text: str, keys: list[str], icon: str | None = None) -> Command:
    """For the switch called `name` in the Appearance."""
    preferences = desk.preferences

    def is_on() -> bool:
        return getattr(preferences.appearance, name)

    return Command(
        name,
        text,
        lambda: preferences.set_appearance(**{name: not is_on()}),
        keys,
        icon,
        None,
        is_on,
    )


def edit_menu(desk: Desk, reader: Reader) -> list[Entry]:
    def copy() -> None:
        focused = QApplication.focusWidget()
        if isinstance(focused, MarkupLabel) and focused.hasSelectedText():
            focused.copy()
        else:
            reader.copy_selection()

    step = reader.find_bar.step
    entries: list[Entry] = [
        Command("copy", "&Copy", copy, [Key.Copy]),
        Command(
            "copy_table",
            "Copy a &Table",
            reader.pick_table,
            ["Ctrl+Shift+T"],
            "table",
            checked=lambda: reader.view.pointer.picking == "table",
        ),
        Command(
            "select_page", "&Select the Page", reader.view.pointer.select_page, [Key.SelectAll]
        ),
        SEPARATOR,
        Command("find", "&Find…", reader.find_bar.summon, [Key.Find], "find"),
        Command("find_next", "Find &Next", lambda: step(1), ["F3", "Ctrl+G"]),
        Command("find_previous", "Find &Previous", lambda: step(-1), ["Shift+F3", "Ctrl+Shift+G"]),
    ]
    return with_document(desk, entries)


def view_menu(desk: Desk, reader: Reader, sidebar: Sidebar, commands: CommandSet) -> list[Entry]:
    view, window = reader.view, reader.window()

    def fit(name: Literal["width", "page"], text: str, key: str) -> Command:
        return Command(
            f"fit_{name}",
            text,
            functools.partial(view.set_zoom, name),
            [key],
            f"fit-{name}",
            checked=lambda: view.place.zoom == name,
        )

    def pane(name: str, text: str, key: str, icon: str, widget: QAbstractItemView) -> Command:
        show = functools.partial(sidebar.switch_to, widget)
        return Command(name, text, show, [key], icon, checked=lambda: sidebar.pane is widget)

    def full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    of_document: list[Entry] = [
        Command("zoom_in", "Zoom &In", view.zoom_in, ["Ctrl++", "Ctrl+="], "plus"),
        Command("zoom_out", "Zoom &Out", view.zoom_out, ["Ctrl+-"], "minus"),
        Command("actual_size", "&Actual Size", lambda: view.set_zoom(1.0), ["Ctrl+0"]),
        fit("width", "Fit &Width", "Ctrl+1"),
        fit("page", "Fit &Page", "Ctrl+2"),
        SEPARATOR,
        Command("rotate_right", "Rotate &Right", lambda: view.rotate(90), ["Ctrl+R"], "rotate"),
        Command("rotate_left", "Rotate &Left", lambda: view.rotate(-90), ["Ctrl+Shift+R"]),
        SEPARATOR,
        pane("thumbnails", "Thum&bnails", "Ctrl+3", "pages", sidebar.thumbnails),
        pane("outline", "O&utline", "Ctrl+4", "outline", sidebar.outline),
        pane("evidence_pages", "&Evidence Pages", "Ctrl+5", "heat", sidebar.evidence),
        SEPARATOR,
        toggle(desk, "sidebar", "&Sidebar", ["F9"], "sidebar"),
    ]
    return [
        *with_document(desk, of_document),
        toggle(desk, "conversation", "&Conversation", ["Shift+F9"], "conversation"),
        Command(
            "full_screen", "&Full Screen", full_screen, _FULL_SCREEN, checked=window.isFullScreen
        ),
        SEPARATOR,
        _theme_menu(desk, commands),
    ]


def go_menu(desk: Desk, reader: Reader) -> list[Entry]:
    view, workspace = reader.view, desk.workspace

    def turn_page(pages: int) -> None:
        view.go_to(view.place.page_index + pages, jump=False)

    def last_page() -> None:
        view.go_to(view.tab.page_count - 1 if view.tab else 0)

    def switch_tab(steps: int) -> None:
        tabs = workspace.documents
        if workspace.current is not None:
            workspace.show(tabs[(tabs.index(workspace.current) + steps) % len(tabs)])

    entries: list[Entry] = [
        Command(
            "back",
            "&Back",
            lambda: view.retrace(forward=False),
            ["Alt+Left", "Ctrl+["],
            "back",
            lambda: view.tab and view.tab.places_back,
        ),
        Command(
            "forward",
            "&Forward",
            lambda: view.retrace(forward=True),
            ["Alt+Right", "Ctrl+]"],
            "forward",
            lambda: view.tab and view.tab.places_forward,
        ),
        SEPARATOR,
        Command("go_to", "&Go to Page…", reader.toolbar.ask_for_page, ["Ctrl+L"]),
        Command("next_page", "&Next Page", lambda: turn_page(1), ["Ctrl+Down"]),
        Command("previous_page", "&Previous Page", lambda: turn_page(-1), ["Ctrl+Up"]),
        Command("first_page", "F&irst Page", lambda: view.go_to(0), ["Ctrl+Home"]),
        Command("last_page", "&Last Page", last_page, ["Ctrl+End"]),
        Command("next_link", "Next Lin&k", view.pointer.focus_next_link, ["Ctrl+Shift+L"]),
        Command("focus_pages", "To the Page&s", view.setFocus, ["F6"]),
        SEPARATOR,
        Command("next_tab", "Next &Tab", lambda: switch_tab(1), ["Ctrl+PgDown", Key.NextChild]),
        Command(
            "previous_tab",
            "Previous T&ab",
            lambda: switch_tab(-1),
            ["Ctrl+PgUp", Key.PreviousChild],
        ),
    ]
    return with_document(desk, entries)


def _theme_menu(desk: Desk, commands: CommandSet) -> QMenu:
    preferences = desk.preferences

    def choice(theme: str, text: str) -> Command:
        choose = functools.partial(preferences.set_appearance, theme=theme)
        return Command(theme, text, choose, checked=lambda: preferences.appearance.theme == theme)

    return commands.menu(
        "&Theme",
        [
            choice("system", "Follow the &System"),
            choice("light", "&Light"),
            choice("dark", "&Dark"),
            SEPARATOR,
            toggle(desk, "dark_pages", "Dark &Pages in the Dark Theme", ["Ctrl+I"]),
        ],
    )
