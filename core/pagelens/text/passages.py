"""Passages: a few statements that are ranked, read and quoted together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pagelens.pdf.words import Word
from pagelens.text.statements import Statement, statements

_PASSAGE_WORDS = 90
_FEWEST_WORDS = 30
_CONTEXT_WORDS = 40


@dataclass(frozen=True)
class Passage:
    statements: tuple[Statement, ...]
    context: tuple[Statement, ...]
    """The heading or table caption above it, where that is not part of the passage."""

    @property
    def start(self) -> int:
        return self.statements[0].start

    @property
    def end(self) -> int:
        return self.statements[-1].end

    @cached_property
    def text(self) -> str:
        return "".join(text for _, text in self._laid_out()).strip()

    def offsets(self) -> Iterator[tuple[Statement, int]]:
        """Each statement, with the character of `text` at which it starts."""
        start = 0
        for statement, text in self._laid_out():
            yield statement, start
            start += len(text)

    def _laid_out(self) -> Iterator[tuple[Statement, str]]:
        for one in (*self.context, *self.statements):
            yield one, one.text + ("\n" if one.ends_line else " ")


def passages(words: Sequence[Word]) -> list[Passage]:
    """In reading order, and together they hold every word."""
    found: list[Passage] = []
    every = statements(words)
    start = size = 0
    for index, statement in enumerate(every):
        length = _length(statement)
        new_section = statement.is_heading and not every[index - 1].is_heading
        if size >= _FEWEST_WORDS and (size + length > _PASSAGE_WORDS or new_section):
            found.append(Passage(tuple(every[start:index]), _context(every, start)))
            start, size = index, 0
        size += length
    if every:
        found.append(Passage(tuple(every[start:]), _context(every, start)))
    return found


def _length(statement: Statement) -> int:
    # Scripts without spaces have about a word to every two or three characters.
    return max(len(statement.text.split()), len(statement.text.encode()) // 8)


def _context(every: list[Statement], start: int) -> tuple[Statement, ...]:
    row = next((one.row for one in every[start : start + 2] if one.row), None)
    if row is None:
        heading = next((one for one in reversed(every[:start]) if one.is_heading), None)
        return (heading,) if heading and not every[start].is_heading else ()
    caption: list[Statement] = []
    for statement in reversed(
        [one for one in every[:start] if one.end <= row.header_words.start][-3:]
    ):
        if statement.row or sum(map(_length, [statement, *caption])) > _CONTEXT_WORDS:
            break
        caption.insert(0, statement)
    return tuple(caption)
