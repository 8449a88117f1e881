"""Reading what was really drawn."""

import numpy as np
from PySide6.QtGui import QImage


def rgb(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return pixels[..., :3].astype(int)


def ink(image):
    """Where there is black print."""
    return rgb(image).max(axis=2) < 110


def warm(image):
    """Where there is heat."""
    pixels = rgb(image)
    return pixels[..., 0] - pixels[..., 2] > 40


def blue(image):
    pixels = rgb(image)
    return (pixels[..., 2] - pixels[..., 0] > 90) & (pixels[..., 1] < 160)


def bounds(mask):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()])
