"""The light and the dark theme: one set of named colours each, and one style sheet for both."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

import pagelens_resources

ICON_FOLDER = pagelens_resources.FOLDER / "icons"


@dataclass(frozen=True)
class Colours:
    chrome: str
    surface: str
    raised: str
    canvas: str
    """Behind the pages."""
    paper: str
    line: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    accent_soft: str
    on_accent: str
    mark: str
    """Behind the answer in a quoted passage."""
    warning: str
    warning_soft: str


LIGHT = Colours(
    chrome="#f5f6f8",
    surface="#ffffff",
    raised="#ffffff",
    canvas="#e7e9ed",
    paper="#ffffff",
    line="#dcdfe5",
    hover="#e8eaee",
    text="#1c2027",
    muted="#5c6470",
    faint="#a3a9b3",
    accent="#2459d0",
    accent_hover="#1b49b0",
    accent_soft="#e8effd",
    on_accent="#ffffff",
    mark="#ffe49a",
    warning="#8a5300",
    warning_soft="#fff4dc",
)
DARK = Colours(
    chrome="#1b1d22",
    surface="#202329",
    raised="#282c33",
    canvas="#121317",
    paper="#282828",
    line="#363a43",
    hover="#31353d",
    text="#e6e8ec",
    muted="#a2a9b5",
    faint="#656c78",
    accent="#86adff",
    accent_hover="#a5c2ff",
    accent_soft="#27354f",
    on_accent="#0f1b33",
    mark="#6b5210",
    warning="#f2c063",
    warning_soft="#3a3019",
)


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._choice = "system"
        self._applied = False
        hints = QGuiApplication.styleHints()
        self._system = hints.colorScheme()
        hints.colorSchemeChanged.connect(self._follow_system)

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def choose(self, choice: str) -> None:
        """`choice` is "system", "light" or "dark"."""
        self._choice = choice
        dark = self._system == Qt.ColorScheme.Dark if choice == "system" else choice == "dark"
        if self._applied and dark == self.dark:
            return
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if not self._applied:
            application.setStyle("Fusion")
        self._applied = True
        application.setPalette(_palette(self.colours))
        application.setStyleSheet(_style_sheet(self.colours))
        self.changed.emit()

    def _follow_system(self, scheme: Qt.ColorScheme) -> None:
        self._system = scheme
        self.choose(self._choice)


@functools.cache
def theme() -> Theme:
    """Like the style and the palette that it sets, the theme belongs to the whole application."""
    return Theme()


def colour(name: str, alpha: float = 1.0) -> QColor:
    value = QColor(getattr(theme().colours, name))
    value.setAlphaF(alpha)
    return value


def _style_sheet(colours: Colours) -> str:
    points = QApplication.font().pointSizeF()
    sizes = {"small": 0.9, "large": 1.15, "huge": 1.9}
    return Template(Path(__file__).with_name("style.qss").read_text("utf-8")).substitute(
        dataclasses.asdict(colours),
        icons=ICON_FOLDER.as_posix(),
        **{name: f"{points * factor:.1f}pt" for name, factor in sizes.items()},
    )


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.chrome))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for roles, value in [
        (texts, colours.text),
        ((role.Base,), colours.surface),
        ((role.AlternateBase,), colours.chrome),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Link, role.LinkVisited, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ]:
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
