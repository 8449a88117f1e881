"""Words with a glyph that their font does not name, most often a ligature: "of\\ufffdce"."""

import re
from collections.abc import Sequence

from pagelens.pdf.characters import HOLE
from pagelens.pdf.reading import Token

_FEWEST_WORTH_OCR = 2


def worth_filling(tokens: Sequence[Token]) -> list[Token]:
    """The Latin words that have holes, unless there is only one."""
    holed = [t for t in tokens if HOLE in t.text and t.text.replace(HOLE, "").isascii()]
    return holed if len(holed) >= _FEWEST_WORTH_OCR else []


def fill(token: Token, recognised: Sequence[Token]) -> Token:
    """Take OCR's spelling of the word, where it agrees with the letters that are known."""
    if HOLE not in token.text:
        return token
    pattern = re.compile(r"\w{1,3}".join(map(re.escape, token.text.split(HOLE, 6))))
    x0, y0, x1, y1 = token.rect
    for other in recognised:
        if x0 < other.x < x1 and y0 < other.y < y1 and (match := pattern.search(other.text)):
            return token._replace(text=match[0])
    return token
