"""A page's words as text to search, with the way back from a match to the words."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from pagelens.pdf.words import Word, text_of


class RunningText:
    def __init__(self, parts: Sequence[str]) -> None:
        """A part for each word, with what follows it."""
        self.text = "".join(parts)
        self._ends = list(itertools.accumulate(map(len, parts)))

    def word_at(self, character: int) -> int:
        return bisect.bisect_right(self._ends, character)

    def words_at(self, start: int, end: int) -> range:
        """The words that a range of characters touches."""
        return range(self.word_at(start), self.word_at(end - 1) + 1)


def whole_words(words: Sequence[Word], start: int, end: int) -> Iterator[tuple[str, range]]:
    """Each with its place, which is two of the page's words if it is hyphenated over two lines."""
    for stop in range(start + 1, end + 1):
        if words[stop - 1].after or stop == end:
            yield text_of(words[start:stop]), range(start, stop)
            start = stop
