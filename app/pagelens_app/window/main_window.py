"""The window: lays its parts out, and takes drops."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from pagelens_app.window.commands import reading_menus, tools_menus
from pagelens_app.window.commands.ask_menu import ask_menu
from pagelens_app.window.commands.command import Command, CommandSet
from pagelens_app.window.commands.file_menu import FileMenu
from pagelens_app.window.conversation.panel import ConversationPanel
from pagelens_app.window.dialogs.password import PasswordPrompts
from pagelens_app.window.frame.drops import accept_files
from pagelens_app.window.frame.notice_bar import NoticeBar
from pagelens_app.window.frame.status_bar import StatusBar
from pagelens_app.window.frame.tab_strip import TabStrip
from pagelens_app.window.frame.welcome import Welcome
from pagelens_app.window.grid.split import CollectionSplit
from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import application_icon
from pagelens_app.window.look.theme import theme
from pagelens_app.window.sidebar.sidebar import Sidebar
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.reader import Reader

_SIZE = QSize(1400, 900)
_SIDEBAR_WIDTH, _CONVERSATION_WIDTH = 164, 390


class MainWindow(QMainWindow):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        theme().choose(desk.preferences.appearance.theme)
        self.tab_strip = TabStrip(desk.workspace)
        # The reader comes first: the sidebar follows its view, which must hear of changes before.
        self.reader = Reader(desk)
        self.sidebar = Sidebar(desk, self.reader.view)
        self.welcome = Welcome(desk.workspace)
        self.notice_bar = NoticeBar(desk.notices)
        self.panel = ConversationPanel(desk)
        self._arrange()
        self.commands = CommandSet(self)
        self._build_menus()
        actions = self.commands.actions
        for part in (self.tab_strip, self.sidebar, self.reader, self.welcome, self.panel):
            part.fill(actions)
        self.collections.fill(actions)
        self.status = StatusBar(desk, actions)
        self.setStatusBar(self.status)
        PasswordPrompts(self, desk.workspace.opener)
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)

        desk.workspace.current_changed.connect(self._show_front)
        desk.workspace.limits_changed.connect(self._after_region)
        desk.preferences.appearance_changed.connect(self._apply_appearance)
        for signal in (
            desk.workspace.current_changed,
            desk.workspace.limits_changed,
            desk.preferences.appearance_changed,
            desk.conversation.busy_changed,
            desk.conversation.turns_changed,
            desk.spotlight.changed,
            desk.collections.changed,
            self.reader.view.moved,
            self.reader.view.pointer.changed,
        ):
            signal.connect(self.commands.refresh)
        self._show_front()
        self.commands.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.welcome.show_drag(bool(accept_files(event)))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.show_drag(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.show_drag(False)
        self.desk.workspace.opener.open_paths(accept_files(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.desk.preferences.keep_layout("window", self.saveGeometry())
        self.desk.preferences.keep_layout("panes", self._panes.saveState())

    def _arrange(self) -> None:
        self._middle = QStackedWidget()
        self._middle.addWidget(self.welcome)
        self._middle.addWidget(self.reader)
        self._panes = QSplitter(handleWidth=1, childrenCollapsible=False)
        for pane in (self.sidebar, self._middle, self.panel):
            self._panes.addWidget(pane)
        self._panes.setStretchFactor(1, 1)
        self._panes.setSizes([_SIDEBAR_WIDTH, 600, _CONVERSATION_WIDTH])
        column = controls.column(self.tab_strip, self.notice_bar, self._panes, spacing=0)
        column.setStretchFactor(self._panes, 1)
        whole = QWidget()
        whole.setLayout(column)
        self.collections = CollectionSplit(self.desk, whole)
        self.setCentralWidget(self.collections)
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        if (
            not self.restoreGeometry(self.desk.preferences.layout("window"))
            and self.size() != _SIZE
        ):
            self.resize(self.size() * 0.9)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._panes.restoreState(self.desk.preferences.layout("panes"))

    def _build_menus(self) -> None:
        desk, reader, commands = self.desk, self.reader, self.commands
        self._file_menu = FileMenu(self, desk)
        for title, entries in {
            "&File": self._file_menu.entries(),
            "&Edit": reading_menus.edit_menu(desk, reader),
            "&View": reading_menus.view_menu(desk, reader, self.sidebar, commands),
            "&Go": reading_menus.go_menu(desk, reader),
            "&Ask": ask_menu(desk, reader, self.panel),
            "&Collection": self.collections.menu.entries(),
            "&Tools": tools_menus.tools_menu(self, desk, commands),
            "&Help": tools_menus.help_menu(self),
        }.items():
            self.menuBar().addMenu(commands.menu(title, entries))
        commands.add(Command("escape", "Cancel or Stop", self._escape, ["Esc"]))

    def _escape(self) -> None:
        """Backs out of one thing, the nearest to hand first."""
        pointer, find_bar = self.reader.view.pointer, self.reader.find_bar
        if pointer.picking:
            pointer.reset()
        elif self.desk.conversation.unfinished and not find_bar.field.hasFocus():
            self.desk.conversation.stop()
        elif not find_bar.isHidden():
            find_bar.dismiss()
        else:
            pointer.reset()
            self.reader.view.setFocus()

    def _after_region(self) -> None:
        if self.reader.view.pointer.picking == "limit":
            self.panel.start_question()

    def _show_front(self) -> None:
        tab = self.desk.workspace.current
        # Qt takes "[*]" in a title for its modified mark, and "[*][*]" for the characters.
        self.setWindowTitle(
            f"{tab.name.replace('[*]', '[*][*]')} – Pagelens" if tab else "Pagelens"
        )
        was_empty = self._middle.currentWidget() is self.welcome
        self._middle.setCurrentWidget(self.reader if tab else self.welcome)
        self._apply_appearance()
        if tab and was_empty:
            self.reader.view.setFocus()

    def _apply_appearance(self) -> None:
        appearance = self.desk.preferences.appearance
        theme().choose(appearance.theme)
        self.sidebar.setVisible(appearance.sidebar and self.desk.workspace.current is not None)
        self.panel.setVisible(appearance.conversation)
        self.tab_strip.setVisible(self.desk.workspace.current is not None)
