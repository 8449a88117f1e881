"""The icon in the forms that Windows and macOS want."""

import io
import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from pagelens_app import launcher

_SIDE = 1024


def write(folder: Path, platform: str = sys.platform) -> str | None:
    """Linux takes the SVG as it is, from the desktop entry."""
    suffix = {"win32": ".ico", "darwin": ".icns"}.get(platform)
    if suffix is None:
        return None
    image = QImage(_SIDE, _SIDE, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(launcher.ICON)).render(painter)
    png = QBuffer()
    image.save(png, "PNG")  # type: ignore[call-overload]
    path = folder / f"pagelens{suffix}"
    Image.open(io.BytesIO(png.data().data())).save(path)
    return str(path)
