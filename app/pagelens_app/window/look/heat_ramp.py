"""The colours of evidence.

Heat runs from pale yellow to orange and changes steadily in lightness, so it reads the same under
every kind of colour blindness. Supporting lines are blue, which none of them confuses with it.
"""

import numpy as np
from PySide6.QtGui import QColor

_STOPS = (0.0, 0.35, 0.7, 1.0)
# Multiplied into a white page, where white changes nothing and black text stays black.
_ON_LIGHT = ((255, 255, 255), (255, 243, 176), (255, 205, 92), (250, 150, 50))
# Screened onto a dark page, where black changes nothing and light text stays light.
_ON_DARK = ((0, 0, 0), (56, 48, 0), (100, 68, 0), (138, 62, 0))


def heat_colour(heat: float, dark: bool) -> QColor:
    channels = zip(*(_ON_DARK if dark else _ON_LIGHT), strict=True)
    red, green, blue = (round(np.interp(heat, _STOPS, channel)) for channel in channels)
    return QColor(red, green, blue)


def support_colour(dark: bool) -> QColor:
    return QColor("#86adff" if dark else "#1b54d6")
