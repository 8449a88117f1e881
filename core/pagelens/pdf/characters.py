"""What a character's script means for splitting, ordering and comparing words."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

Item = TypeVar("Item")

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
"""Chinese and Japanese, where each character is a word of its own."""
WORD = re.compile(f"[{UNSPACED}](?<!\\s)|[^\\s{UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNMAPPED = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]"
)
"""What a font without a Unicode map gives."""

HOLE = "\ufffd"
MIDDLE_ABOVE_BASELINE = 0.28
"""In ems. A word's box is one em high, about this middle."""

_SYMBOLS_AT_ENDS = re.compile("^[\ue000-\uf8ff]+|[\ue000-\uf8ff]+$")
_LEADER = re.compile(r"(?:[.·…_] ?){4,}")
# Ligatures, Arabic letter shapes and Kangxi radicals. NFKC on everything would make 10² into 102.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]|\xad(?!$)")
# TeX's older fonts draw an accent as a character of its own, before its letter.
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyıcnrzAEIOUCZ]|(?<=ˇ)[sS])")


def without_leaders(line: str) -> str:
    """Spaces in place of the dots that lead from a title to its page, or a label to its figure."""
    return _LEADER.sub(lambda leader: " " * len(leader[0]), line)


def clean(word: str) -> str:
    """The word as someone would type it."""
    if word.isascii() and word.isprintable():
        return word
    # Among letters, an unmapped glyph is a letter or a ligature, and leaving it out would misspell.
    hole = HOLE if sum(map(str.isalpha, word)) > 1 else ""
    word = _ZERO_WIDTH.sub("", UNMAPPED.sub(hole, _SYMBOLS_AT_ENDS.sub("", word)))
    word = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
    word = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], word)
    return unicodedata.normalize("NFC", word).strip()


def reversed_for_reading(
    items: Sequence[Item], runs_forwards: Callable[[Item], bool]
) -> list[Item]:
    """From printed order to right-to-left reading, in which numbers and Latin run forwards."""
    runs = [
        list(run) if forwards else list(run)[::-1]
        for forwards, run in groupby(items, runs_forwards)
    ]
    return [item for run in reversed(runs) for item in run]


def spelt_as_read(glyphs: Sequence[str]) -> str:
    """A word, given the text of its glyphs from left to right."""
    if not any(map(RIGHT_TO_LEFT.search, glyphs)):
        return "".join(glyphs)

    def runs_forwards(index: int) -> bool:
        if RIGHT_TO_LEFT.search(glyphs[index]):
            return False
        around = "".join(glyphs[max(0, index - 1) : index + 2 : 2])
        return glyphs[index].isalnum() or (len(around) == 2 and around.isdigit())

    return "".join(
        glyphs[index] for index in reversed_for_reading(range(len(glyphs)), runs_forwards)
    )
