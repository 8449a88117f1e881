"""The Tools and Help menus."""

import importlib.metadata

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMainWindow, QWidget

from pagelens import home
from pagelens_app import launcher
from pagelens_app.window.commands.command import SEPARATOR, Command, CommandSet, Entry
from pagelens_app.window.dialogs import prompts
from pagelens_app.window.dialogs.glossary_dialog import edit_glossary
from pagelens_app.window.dialogs.models_dialog import ModelsDialog
from pagelens_app.window.dialogs.settings_dialog import SettingsDialog
from pagelens_app.window.dialogs.shortcuts import show_shortcuts
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk


def tools_menu(window: QWidget, desk: Desk, commands: CommandSet) -> list[Entry]:
    workspace = desk.workspace
    entries: list[Entry] = [
        Command(
            "pause",
            "&Pause Indexing",
            lambda: workspace.set_paused(not workspace.paused),
            icon="pause",
            checked=lambda: workspace.paused,
        ),
        SEPARATOR,
        Command("glossary", "&Glossary…", lambda: edit_glossary(window, desk)),
        Command("models", "&Models…", lambda: ModelsDialog(window, desk).open()),
        Command(
            "settings",
            "&Settings…",
            lambda: SettingsDialog(window, desk).open(),
            ["Ctrl+,"],
            "settings",
        ),
    ]
    return (
        [*entries, SEPARATOR, _launcher_switch(desk, commands)] if launcher.SUPPORTED else entries
    )


def _launcher_switch(desk: Desk, commands: CommandSet) -> Command:
    """Its tick is kept here, since the commands are refreshed at every step of a scroll."""
    listed = launcher.is_installed()

    def switch() -> None:
        desk.crew.storage.run(launcher.remove if listed else launcher.install)
        desk.crew.storage.run(launcher.is_installed, show)

    def show(installed: bool) -> None:
        nonlocal listed
        listed = installed
        commands.refresh()

    return Command("launcher", "Show in &Applications Menu", switch, checked=lambda: listed)


def help_menu(window: QMainWindow) -> list[Entry]:
    return [
        Command("shortcuts", "&Keyboard Shortcuts", lambda: show_shortcuts(window), ["F1"]),
        Command("logs", "Open &Logs", _open_logs),
        Command("about", "&About Pagelens", lambda: _about(window)),
    ]


def _open_logs() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(home.log_folder())))


def _about(window: QWidget) -> None:
    text = (
        "Ask a long PDF a question and see the evidence on its pages, all on your own machine.\n\n"
        "Free software under the GNU Affero General Public License, version 3, with no warranty. "
        "Built on Qt, PyMuPDF, PaddleOCR, PyTorch and Transformers."
    )
    version = importlib.metadata.version("pagelens")
    prompts.tell(window, f"Pagelens {version}", controls.label(text, wrap=True))
