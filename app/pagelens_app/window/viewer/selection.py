"""A run of selected words, which may cross pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pagelens.index.transcript import Transcript
from pagelens.pdf.words import Word, text_of

# Pointing between two lines should pick the nearer line before the nearer column.
_VERTICAL_WEIGHT = 4


class WordRef(NamedTuple):
    page_index: int
    position: int


@dataclass(frozen=True)
class Selection:
    anchor: WordRef
    focus: WordRef

    @property
    def pages(self) -> range:
        first, last = sorted((self.anchor.page_index, self.focus.page_index))
        return range(first, last + 1)

    def among(self, page_index: int, words: Sequence[Word]) -> Sequence[Word]:
        """Those of this page's words that are selected."""
        if page_index not in self.pages:
            return ()
        first, last = sorted((self.anchor, self.focus))
        start = first.position if page_index == first.page_index else 0
        return words[start : last.position + 1 if page_index == last.page_index else None]

    def text(self, transcript: Transcript) -> str:
        """May read pages, so it belongs in the background."""
        pages = (text_of(self.among(index, transcript.layer(index).words)) for index in self.pages)
        return "\n\n".join(filter(None, pages))


def nearest_word(words: Sequence[Word], x: float, y: float) -> int | None:
    def distance(position: int) -> float:
        x0, y0, x1, y1 = words[position].box
        return max(x0 - x, x - x1, 0) + _VERTICAL_WEIGHT * max(y0 - y, y - y1, 0)

    return min(range(len(words)), key=distance, default=None)
