"""The smallest things worth quoting: sentences, list items, headings and table rows."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagelens.pdf.words import Word, text_of
from pagelens.text.tables import Row, tables

_LONGEST_SENTENCE = 80
_HEADING_WORDS = 12
_RUN_IN_WORDS = 3
_LEAD_IN = 6
_CAPTION = re.compile(r"table [\dIVX]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")
_ABBREVIATION = re.compile(
    r"\(?((\w\.)+|\d\d\.|(mr|mrs|ms|dr|prof|st|no|nos|fig|vs|inc|ltd|co|corp|al|approx|sec|art|rs"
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
    topic: str = ""
    """The heading that it stands under and, for a row, its table's caption."""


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
    return list(_with_topics(found))


def _with_topics(every: list[Statement]) -> Iterator[Statement]:
    heading, topics = "", dict[int, str]()
    for at, one in enumerate(every):
        if one.row:
            table = one.row.header_words.start
            if table not in topics:
                topics[table] = _table_topic(every, at, table)
            yield replace(one, topic=topics[table])
        else:
            yield replace(one, topic=heading)
            heading = one.text if one.is_heading else heading


def _table_topic(every: list[Statement], first_row: int, table: int) -> str:
    """The last few sentences above the table, and a numbered caption right below it."""
    above = (every[at] for at in reversed(range(first_row)) if every[at].end <= table)
    lead = list(itertools.islice(itertools.takewhile(lambda one: not one.row, above), _LEAD_IN))
    # Of the prose above it, only the last paragraph introduces the table.
    ends = [at for at, one in enumerate(lead) if one.ends_line and one.text[-1] in ".:"]
    paragraph = ends[1] if len(ends) > 1 else len(lead)
    kept = [one.text for at, one in enumerate(lead) if at < paragraph or one.is_heading]
    rest = (every[at] for at in range(first_row, len(every)))
    below = next((one for one in rest if not one.row and not one.is_heading), None)
    if below and _CAPTION.match(below.text) and not any(map(_CAPTION.match, kept)):
        kept.insert(0, below.text)
    return " ".join(reversed(kept))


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
