"""A collection as a grid: a row for each file, a column for each question. Plain values."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePath
from typing import NamedTuple, Self

from pagelens.analysis.results import Citation
from pagelens.answering.answer import Answer, Evidence
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange
from pagelens.text.excerpts import excerpt

_QUOTED_EACH_SIDE, _QUOTATIONS = 200, 3


class Status(StrEnum):
    ANSWERED = "Answered"
    NOT_FOUND = "Not found"
    IN_DOUBT = "In doubt"
    WAITING = "Not asked yet"
    FAILED = "Failed"
    OUTDATED = "Out of date"
    MISSING = "File missing"
    LOCKED = "Needs a password"
    UNUSABLE = "File unusable"

    @property
    def is_settled(self) -> bool:
        """Whether it is the present question's result for the present file."""
        return self in (Status.ANSWERED, Status.NOT_FOUND, Status.IN_DOUBT)


class Column(NamedTuple):
    id: int
    question: str


@dataclass(frozen=True)
class Cell:
    """What came of one question about one version of a file. The evidence is stored apart."""

    id: str
    """That of its Exchange."""
    question: str
    content_hash: str
    answer: str | None = None
    pages: str = ""
    support: str = ""
    """The words around the answer, or a calculation's formula and operands."""
    basis: str = ""
    """How many pages it rests on."""
    notes: str = ""
    problem: str | None = None
    in_doubt: bool = False
    lacked_ocr: bool = False
    checked: bool = False

    def holding(self, exchange: Exchange) -> Self:
        answer = exchange.answer
        assert answer is not None
        cited, in_parts = _cited(answer), wording.shows_parts(answer)
        doubt = answer.calculation.problem if answer.calculation else None
        quoted = [_quotation(item) for item in cited[:_QUOTATIONS]]
        return replace(
            self,
            answer=_words(exchange, answer) if answer.answer or in_parts else None,
            pages=", ".join(dict.fromkeys(_page(item) for item in cited)),
            support="\n".join(wording.workings(exchange) or quoted),
            basis=wording.basis(exchange),
            notes="\n".join(filter(None, [doubt, *answer.notes])),
            in_doubt=bool(doubt),
        )


@dataclass(frozen=True)
class Row:
    id: int
    path: str
    content_hash: str | None = None
    """None until the file has been read."""
    stamp: tuple[int, ...] = ()
    """The file's size and times when it had that content."""
    trouble: Status | None = None
    problem: str | None = None
    """The trouble, as a sentence."""
    cells: Mapping[int, Cell] = field(default_factory=dict)
    """By the id of their column."""

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    def status(self, column: Column) -> Status:
        cell = self.cells.get(column.id)
        if self.trouble is Status.MISSING:
            return Status.MISSING
        if cell is None:
            return self.trouble or Status.WAITING
        if (cell.question, cell.content_hash) != (column.question, self.content_hash):
            return self.trouble or Status.OUTDATED
        if cell.problem:
            return Status.FAILED
        if cell.in_doubt:
            return Status.IN_DOUBT
        return Status.NOT_FOUND if cell.answer is None else Status.ANSWERED

    def settled(self, column: Column) -> Cell | None:
        return self.cells[column.id] if self.status(column).is_settled else None

    def is_checked(self, column: Column) -> bool:
        cell = self.settled(column)
        return cell is not None and cell.checked

    def marked(self, cell_ids: Set[str], checked: bool) -> Self:
        """Itself, if it has none of these cells."""
        cells = {
            at: replace(c, checked=checked) for at, c in self.cells.items() if c.id in cell_ids
        }
        return replace(self, cells={**self.cells, **cells}) if cells else self

    def text(self, column: Column) -> str:
        """The answer, or what stands in its place. An earlier answer is never shown alone."""
        status, cell = self.status(column), self.cells.get(column.id)
        if cell is None or cell.answer is None:
            return str(status)
        return cell.answer if status.is_settled else f"{status} (was: {cell.answer})"

    def remarks(self, column: Column) -> str:
        """Why there is no answer, or what must be known about the one that there is."""
        status, cell = self.status(column), self.cells.get(column.id)
        if cell is None or status is self.trouble:
            return self.problem or ""
        if status is not Status.OUTDATED:
            return cell.problem or cell.notes
        if cell.content_hash != self.content_hash:
            return "The file has changed since this was asked."
        return f"The question was: {cell.question}"


class Tally(NamedTuple):
    cells: int = 0
    settled: int = 0
    checked: int = 0
    waiting: int = 0
    """Cells that a run would be expected to fill."""


@dataclass(frozen=True)
class Grid:
    id: int
    name: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]


def tally(rows: Sequence[Row], columns: Sequence[Column]) -> Tally:
    counts = Counter(row.status(column) for row in rows for column in columns)
    return Tally(
        len(rows) * len(columns),
        sum(count for status, count in counts.items() if status.is_settled),
        sum(row.is_checked(column) for row in rows for column in columns),
        counts[Status.WAITING] + counts[Status.OUTDATED],
    )


def row_titles(rows: Sequence[Row]) -> list[str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    paths = [PurePath(row.path).parts for row in rows]
    endings = Counter(parts[start:] for parts in paths for start in range(len(parts)))
    titles = []
    for parts in paths:
        shortest_first = (parts[start:] for start in reversed(range(len(parts))))
        titles.append(str(PurePath(*min(shortest_first, key=endings.__getitem__))))
    return titles


def _page(cited: Evidence | Citation) -> str:
    return wording.page_name(cited.page, cited.label)


def _words(exchange: Exchange, answer: Answer) -> str:
    """A long list comes after its count, and a rank of evidence becomes its page."""
    pages = {str(rank): f"({_page(item)})" for rank, item in enumerate(answer.evidence, 1)}
    text = "\n".join(dict.fromkeys([wording.headline(exchange), wording.outcome(exchange)]))
    return wording.RANK_AT_LINE_END.sub(lambda mark: pages.get(mark[1], mark[0]), text)


def _cited(answer: Answer) -> Sequence[Evidence | Citation]:
    if answer.calculation:
        return [operand.citation for operand in answer.calculation.operands if operand.citation]
    if answer.listing:
        return answer.listing.items
    if wording.shows_parts(answer):
        return [citation for part in answer.parts for citation in part.citations]
    if answer.answer is None:
        return []
    ranks = {int(rank) for rank in wording.RANK_AT_LINE_END.findall(answer.answer)}
    holders = [e for rank, e in enumerate(answer.evidence, 1) if e.answer_span or rank in ranks]
    return holders or answer.evidence[:1]


def _quotation(cited: Evidence | Citation) -> str:
    span = cited.answer_span if isinstance(cited, Evidence) else cited.span
    start, end = span or (0, _QUOTED_EACH_SIDE)
    words = excerpt(cited.passage, start - _QUOTED_EACH_SIDE, end + _QUOTED_EACH_SIDE, "…")
    return f"{_page(cited)}: {words}"
