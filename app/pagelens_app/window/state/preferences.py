"""What the user has chosen, in an INI file. A value that makes no sense reads as its default."""

import contextlib
import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, get_args

from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

from pagelens import home
from pagelens.errors import PagelensError
from pagelens.models import stated_use
from pagelens.ocr.scripts import SCRIPTS
from pagelens.settings import Device, ImageDetail, OcrPages, OcrTokens, Settings

THEMES = ("system", "light", "dark")
TOP_K = (1, 20)
OCR_BUDGET = (64, 4096)
CACHE_GB = (0.1, 1000.0)
OPACITY = (0.1, 1.0)


@dataclass(frozen=True)
class Appearance:
    theme: str = "system"
    dark_pages: bool = True
    """Whether pages go dark with the theme."""
    overlay: bool = True
    opacity: float = 0.8
    sidebar: bool = True
    conversation: bool = True


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    return {choice: choice for choice in choices}.__getitem__


def _number(kind: type, bounds: tuple[float, float]) -> Callable[[str], float]:
    return lambda text: kind(max(bounds[0], min(bounds[1], kind(text))))


_flag = {"True": True, "False": False}.__getitem__

_PARSERS: dict[str, Callable[[str], Any]] = {
    "model": str,
    "device": _one_of(get_args(Device)),
    "top_k": _number(int, TOP_K),
    "ocr_tokens": _one_of(get_args(OcrTokens)),
    "ocr_pages": _one_of(get_args(OcrPages)),
    "ocr_budget": _number(int, OCR_BUDGET),
    "image_detail": _one_of(get_args(ImageDetail)),
    "ocr_script": _one_of(SCRIPTS),
    "cache_gb": _number(float, CACHE_GB),
    "theme": _one_of(THEMES),
    "dark_pages": _flag,
    "overlay": _flag,
    "opacity": _number(float, OPACITY),
    "sidebar": _flag,
    "conversation": _flag,
}


class Preferences(QObject):
    settings_changed = Signal(object)
    """The Settings before the change."""
    appearance_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        path = home.data_folder() / "settings.ini"
        # Made here so that it is private. QSettings keeps the mode when it rewrites the file.
        with contextlib.suppress(OSError):
            path.touch(mode=0o600)
        self._file = QSettings(str(path), QSettings.Format.IniFormat)
        self.settings = Settings(**self._read(Settings))
        self.appearance = Appearance(**self._read(Appearance))
        self.commercial = stated_use.is_commercial()
        """Whether the use is. None until the user has said, here or on the command line."""

    def set_settings(self, **changes: Any) -> None:
        before, self.settings = self.settings, dataclasses.replace(self.settings, **changes)
        if self.settings != before:
            self._write(changes)
            self.settings_changed.emit(before)

    def set_commercial(self, commercial: bool) -> None:
        self.commercial = commercial
        # Like any other setting, on a full disk it holds until the window is closed.
        with contextlib.suppress(PagelensError):
            stated_use.state(commercial)
        self.settings_changed.emit(self.settings)

    def set_appearance(self, **changes: Any) -> None:
        before, self.appearance = self.appearance, dataclasses.replace(self.appearance, **changes)
        if self.appearance != before:
            self._write(changes)
            self.appearance_changed.emit()

    def layout(self, name: str) -> QByteArray:
        """A window's or a splitter's saved state."""
        state = self._file.value(f"layout/{name}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def keep_layout(self, name: str, state: QByteArray) -> None:
        self._file.setValue(f"layout/{name}", state)

    def flush(self) -> None:
        self._file.sync()

    def _read(self, kind: type) -> dict[str, Any]:
        values = {}
        for field in dataclasses.fields(kind):
            if self._file.contains(field.name):
                with contextlib.suppress(KeyError, ValueError):
                    values[field.name] = _PARSERS[field.name](str(self._file.value(field.name)))
        return values

    def _write(self, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            if value is None:
                self._file.remove(name)
            else:
                self._file.setValue(name, str(value))
