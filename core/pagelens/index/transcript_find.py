"""Finding typed text among a page's words."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from pagelens.pdf.characters import IS_UNSPACED
from pagelens.pdf.geometry import Box
from pagelens.pdf.words import Word, line_boxes
from pagelens.text.running_text import RunningText

_TYPED_AS = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’‚ʼ", "'")
    | dict.fromkeys("“”„", '"')
    | {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "\xad": "", "ـ": ""}
)
# Accents, and the optional vowel marks of Hebrew and Arabic. Other scripts' marks are letters.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]")


def occurrences(text: str, words: Sequence[Word]) -> Iterator[tuple[Box, ...]]:
    """For each occurrence, a box for each line that it touches."""
    pattern = _pattern(text)
    if pattern is None:
        return
    running = RunningText([_fold(word.text) + (" " if word.after else "") for word in words])
    for match in pattern.finditer(running.text):
        yield line_boxes([words[at] for at in running.words_at(*match.span())])


@functools.lru_cache(8)
def _pattern(text: str) -> re.Pattern[str] | None:
    """A hyphen at a line's end may or may not belong to the word, so either spelling finds it."""
    typed = " ".join(_fold(text).split())
    parts = []
    for before, character, after in zip(f" {typed}", typed, f"{typed[1:]} ", strict=False):
        if character == " ":
            parts.append("[ -]*")
        elif character == "-" and before.isalpha() and after.isalpha():
            parts.append("-? ?")
        elif after != " " and IS_UNSPACED.search(character + after):
            parts.append(re.escape(character) + " ?")
        else:
            parts.append(re.escape(character) + ("-?" if (character + after).isalpha() else ""))
    return re.compile("".join(parts)) if parts else None


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).casefold().translate(_TYPED_AS)
