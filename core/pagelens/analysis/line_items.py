"""Looks a glossary item up in the financial statements, and says when it is in doubt."""

import functools
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.figures import Figure, header_keys
from pagelens.analysis.financial_statements import FinancialStatement, statements_of
from pagelens.analysis.glossary import Glossary, Item, StatementKind
from pagelens.analysis.phrases import keys
from pagelens.analysis.sources import Sources, company_of
from pagelens.text.asides import without_asides

_FEWEST_ITEMS_WITHOUT_A_TITLE = 3
_ITEMS_OF_A_WHOLE: dict[StatementKind, int] = {"income": 4, "balance": 7, "cash flow": 3}
"""A table with fewer of the glossary's items is an extract, such as selected figures."""
_RIVAL_SHARE = 0.8
"""Another statement is a rival if it has this share of the best one's items."""
_QUALIFICATION = re.compile(
    r"(?<=\bnet)\s+of\b.*|(?<=\w)[,—–-]?\s+(less|at cost|excluding|exclusive of)\b.*", re.IGNORECASE
)
INTERIM = re.compile(
    r"\b(three|six|nine|3|6|9|13|26|39|thirteen)[ -](months?|weeks)\b|\bquarter\b|\b[QH][1-4]\b"
    r"|\bhalf.year\b",
    re.IGNORECASE,
)
_GAIN = r"\b(benefit|income|credit|recovery)\b(?! tax)"
_COST = r"\b(expense|provision|charge|costs?)\b"


class Found(NamedTuple):
    figure: Figure
    doubt: str | None = None


class LineItems:
    def __init__(self, sources: Sources, glossary: Glossary) -> None:
        self._sources = sources
        self._items = [entry for entry in glossary.values() if isinstance(entry, Item)]
        self._ranked: dict[StatementKind, dict[FinancialStatement, tuple[bool, int, int]]] = {}

    def statements(
        self, kind: StatementKind, documents: Collection[int]
    ) -> list[FinancialStatement]:
        """The main one first."""
        if kind not in self._ranked:
            found = statements_of(kind, self._sources, lambda one: self._rank(kind, one)[0])
            ranks = {one: self._rank(kind, one) for one in found}
            best = sorted(ranks.items(), key=lambda pair: pair[1], reverse=True)
            self._ranked[kind] = {
                one: rank
                for one, rank in best
                if rank[2] >= (1 if one.standing else _FEWEST_ITEMS_WITHOUT_A_TITLE)
            }
        return [one for one in self._ranked[kind] if one.page.ref.document_index in documents]

    def find(self, item: Item, year: int | None, documents: Collection[int]) -> list[Found]:
        """The line, or the lines to add up. None means the latest year."""
        statements = self.statements(item.statement, documents)
        if statements and year is None:
            year = max(statements[0].years, default=None)
        dated = [one for one in statements if year in one.years or not (year or one.years)]
        if not dated:
            return []
        best, ranks = dated[0], self._ranked[item.statement]
        found = _lines(item, best, year)
        companies = {company_of(one) for one in {other.page.transcript for other in statements}}
        if len(companies - {""}) > 1:
            return [Found(one.figure, "Several companies are open: name one.") for one in found]
        for other in dated[1:]:
            is_elsewhere = other.page.transcript is not best.page.transcript
            is_as_good = ranks[other][1] == ranks[best][1] and (
                ranks[other][2] >= _RIVAL_SHARE * ranks[best][2]
            )
            theirs = _lines(item, other, year) if is_elsewhere or is_as_good else []
            if theirs and found and _total(theirs) != _total(found):
                place = f"{other.page.transcript.document.name}, PDF page {other.page.index + 1}"
                return [Found(one.figure, f"Another statement ({place}) differs.") for one in found]
        return found

    def lacks(self, item: Item, year: int | None, documents: Collection[int]) -> bool:
        """Whether a whole statement has that year, so that a missing line means none."""
        statements = self.statements(item.statement, documents)
        is_whole = bool(statements) and self._ranked[item.statement][statements[0]][0]
        return is_whole and (year is None or year in statements[0].years)

    def _rank(self, kind: StatementKind, statement: FinancialStatement) -> tuple[bool, int, int]:
        labels = {_label_keys(figure.label) for figure in statement.figures}
        count = sum(
            any(_pattern(wanted).fullmatch(label) for wanted in item.labels for label in labels)
            for item in self._items
            if item.statement == kind
        )
        return count >= _ITEMS_OF_A_WHOLE[kind], statement.standing, count


def _total(found: Sequence[Found]) -> object:
    return sum(one.figure.size for one in found)


def _lines(item: Item, statement: FinancialStatement, year: int | None) -> list[Found]:
    barred = {key for word in item.without for key in keys(word)}
    figures = [
        figure
        for figure in statement.figures
        if figure.year == year
        and figure.unit != "%"
        and item.section in (None, statement.sections.get(figure))
        and barred.isdisjoint(_label_keys(figure.label).split())
        and not re.search(r"(?i)\bper\b", without_asides(f"{figure.label} {figure.group}"))
    ]
    matches = [_matching(label, figures) for label in item.labels]
    if item.add_up and any(matches):
        every = [figure for figure in figures if any(figure in match for match in matches)]
        every = [one for one in every if one.label.lower().startswith("total")][:1] or every
        rows = dict.fromkeys(figure.row for figure in every)
        return [_one_of([f for f in every if f.row is row], item, statement) for row in rows]
    if best := next(filter(None, matches), None):
        return [_one_of(best, item, statement)]
    if near := next(filter(None, (_matching(label, figures) for label in item.unsure)), None):
        doubt = f"This line may hold more or less than {item.names[0]}."
        return [Found(_signed(near[0], item, statement).figure, doubt)]
    return []


def _matching(label: str, figures: Sequence[Figure]) -> list[Figure]:
    return [figure for figure in figures if _pattern(label).fullmatch(_label_keys(figure.label))]


@functools.lru_cache(4096)
def _label_keys(label: str) -> str:
    bare = _QUALIFICATION.sub("", without_asides(label))
    return "".join(f"{key} " for key in keys(bare) if not key[0].isdigit())


@functools.lru_cache(1024)
def _pattern(label: str) -> re.Pattern[str]:
    """A closing "net" may be there or not, unless the label has it."""
    parts = (re.escape(_label_keys(part)) for part in label.split("*"))
    return re.compile(r"(?:\S+ )*".join(parts) + "(?:net )?")


def _one_of(figures: Sequence[Figure], item: Item, statement: FinancialStatement) -> Found:
    """A year may have several columns: the group's and the company's, or a quarter's too."""
    whole = [figure for figure in figures if not INTERIM.search(figure.header)] or figures
    plain = [one for one in whole if header_keys(one.header) & phrases.TOTALS] or whole
    found = _signed(plain[0], item, statement)
    if other := next((one for one in plain if abs(one.size) != abs(plain[0].size)), None):
        rival = other.header if other.row is plain[0].row else other.label
        return found._replace(doubt=f'"{rival}" fits as well, and has another figure.')
    if INTERIM.search(plain[0].header):
        return found._replace(doubt="This is not for a whole year.")
    return found


def _signed(figure: Figure, item: Item, statement: FinancialStatement) -> Found:
    """Costs are positive and losses negative, however the statement prints them."""
    label = figure.label.lower()
    asides, rest = " ".join(re.findall(r"\(.*?\)", label)), without_asides(label)
    value, doubt = figure.value, None
    if not item.is_cost:
        is_a_loss = re.search(r"\b(loss|deficit)\b", rest) and not re.search(
            r"\b(income|profit|earnings|equity)\b(?! tax)", rest
        )
        value = -abs(value) if is_a_loss else value
    elif re.search(_COST, asides) and re.search(_GAIN, rest):
        value = -value
    elif not re.search(_GAIN, asides):
        is_a_gain = re.search(_GAIN, rest) and not re.search(f"{_COST}|taxes on", rest)
        value = -abs(value) if is_a_gain else abs(value)
        row = [one for one in statement.figures if one.row is figure.row and one.year and one.value]
        if len({one.value > 0 for one in row if one.unit != "%"}) > 1:
            doubt = "Its sign differs from year to year, so it may be a cost or a gain."
    return Found(replace(figure, value=value), doubt)
