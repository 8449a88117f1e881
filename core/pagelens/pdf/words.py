"""The words of a page, in reading order, wherever they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pagelens.pdf.geometry import Box, union

Source = Literal["text layer", "ocr", "mixed", "none"]


class Word(NamedTuple):
    text: str
    box: Box
    line: int
    """The printed line, or table row, that the word is on. Counts up in reading order."""
    after: str
    """What parts it from the next word: nothing (CJK, or a word hyphenated over two lines), a
    space (also where prose wraps), a tab (the next cell of a table row), a newline (a row, list
    item or heading ends) or two newlines (a paragraph or table ends)."""


@dataclass(frozen=True)
class PageWords:
    page_index: int
    words: tuple[Word, ...]
    source: Source
    pictures: tuple[Box, ...] = ()
    """Large pictures and charts. A scan is one picture."""
    problem: str | None = None
    """Why some or all of the page could not be read."""

    @property
    def text(self) -> str:
        return text_of(self.words)


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text + word.after for word in words).strip()


def line_boxes(words: Sequence[Word]) -> tuple[Box, ...]:
    """One tight box for each printed line that the words touch."""
    lines: dict[int, list[Box]] = {}
    for word in words:
        lines.setdefault(word.line, []).append(word.box)
    return tuple(union(boxes) for boxes in lines.values())
