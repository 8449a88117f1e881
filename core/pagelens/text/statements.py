"""The smallest things worth quoting: sentences, list items, headings and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagelens.pdf.words import Word, text_of
from pagelens.text.tables import Row, tables

_LONGEST_SENTENCE = 80
_HEADING_WORDS = 12
_RUN_IN_WORDS = 3
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")
_ABBREVIATION = re.compile(
    r"\(?((\w\.)+|\d\d\.|(mr|mrs|ms|dr|prof|st|no|nos|fig|vs|inc|ltd|co|corp|al|approx|sec|art"
    r"|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec)\.)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    """A range of the page's words."""
    text: str
    """As a reader needs it: a table row names its columns."""
    ends_line: bool
    is_heading: bool = False
    row: Row | None = None


def statements(words: Sequence[Word]) -> list[Statement]:
    """In reading order, and together they hold every word."""
    lines = list(_lines(words))
    rows = {row.start: row for row in tables(words, lines)}
    found = []
    for start, end in lines:
        if row := rows.get(start):
            found.append(Statement(start, end, row.text, ends_line=True, row=row))
            continue
        for first, last in _sentences(words, start, end):
            text = text_of(words[first:last]).replace("\t", " | ")
            is_heading = (first, last) == (start, end) and _looks_like_heading(text)
            found.append(Statement(first, last, text, last == end, is_heading))
    return found


def _lines(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Ranges between hard line breaks, so a wrapped paragraph is one."""
    start = 0
    for end, word in enumerate(words, 1):
        if "\n" in word.after or end == len(words):
            yield start, end
            start = end


def _sentences(words: Sequence[Word], start: int, end: int) -> Iterator[tuple[int, int]]:
    # A paragraph's first few words, such as "Termination.", are the title of its first sentence.
    for index in range(start + _RUN_IN_WORDS, end - 1):
        text, following = words[index].text, words[index + 1].text
        ends = _SENTENCE_END.search(text) and not _ABBREVIATION.fullmatch(text)
        if (ends and not following[:1].islower()) or index - start >= _LONGEST_SENTENCE:
            yield start, index + 1
            start = index + 1
    yield start, end


def _looks_like_heading(text: str) -> bool:
    return (
        len(text.split()) <= _HEADING_WORDS
        and sum(map(str.isalpha, text)) > len(text) / 2
        and " | " not in text
        and text[0].isalnum()
        and not text[0].islower()
        and not text.endswith((".", ",", ";", "。"))
    )
