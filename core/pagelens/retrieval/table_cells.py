"""Looks a cell up by its row's label and its column's header, which small models do badly."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pagelens.index.page_index import PageTerms, term_hash
from pagelens.retrieval.query import ABBREVIATIONS
from pagelens.text.asides import asides_in, without_asides
from pagelens.text.passages import Passage
from pagelens.text.statements import Statement
from pagelens.text.synonyms import with_synonyms
from pagelens.text.tables import Cell, Row
from pagelens.text.terms import YEAR, stem, terms

_AMOUNT = re.compile(r"[$€£¥₹(\s-]*(\d[\d,]*(?:\.\d+)?)\)?")
_MAIN_TABLE = re.compile(
    r"statements? of|balance sheets?|income statements?|selected .{0,20}data|highlights",
    re.IGNORECASE,
)
_TOTAL_ROW = re.compile(r"(grand )?total( company| group)?|consolidated", re.IGNORECASE)
_TOTALS = frozenset(terms("total consolidated overall altogether"))
_UNSAID = _TOTALS | frozenset(terms("mr mrs ms dr net equivalents company"))
"""Words of a label that people leave out."""
_ASKING = _TOTALS | frozenset(
    terms(
        "amount value figure number score get got spend spent cost end year fiscal fy company "
        "percent percentage share report table list accuracy f1 result achieve during say said "
        "people long take make made"
    )
)
_ASKING |= {stem(word) for word in ABBREVIATIONS if len(word) <= 5}
"""Words of a question that need not be in the table. An abbreviation comes spelt out."""
_SHARE_OF_A_PART = 0.6
_NAMES_ANOTHER_ROW = 0.7
_FEWEST_ROWS = 6


class CellMatch(NamedTuple):
    statement: Statement
    cell: Cell
    match: float
    """1 where the question names the whole row and column, and the table has all that it names."""
    held: float
    """The share of the question that the row, the column and the caption hold."""


def best_cell(question: str, passage: Passage, rarity: dict[int, float]) -> CellMatch | None:
    rows = [(statement, statement.row) for statement in passage.statements if statement.row]
    weights = {
        term: rarity.get(term_hash(term), 2.0) * (0.2 if term in _ASKING else 1.0)
        for term in sorted(set(terms(question) if rows else ()))
    }
    matches = (_match(statement, row, weights) for statement, row in rows if weights)
    return max(filter(None, matches), key=lambda one: one.match, default=None)


def may_hold_the_cell(question: str, held: PageTerms) -> bool:
    """A quick test from the index alone. Each row repeats its headers, so a table that has the
    question's year has it many times."""
    asked = set(terms(question)) - _ASKING
    years = [term_hash(term) for term in asked if YEAR.fullmatch(term)]
    if np.isin(held.hashes, years).sum() < _FEWEST_ROWS:
        return False
    spellings = ([term_hash(one) for one in with_synonyms({term})] for term in asked)
    return all(np.isin(hashes, held.hashes).any() for hashes in spellings)


def without_parts(found: Sequence[CellMatch | None]) -> list[CellMatch | None]:
    """Marks down each amount that a larger one, under the same label and year, fits as well.

    "Revenue in 2021" is also a row in every segment's table, and the whole exceeds its parts.
    """
    amounts = [(one, *_amount(one)) for one in found if one]
    parts = {
        id(one)
        for one, name, amount in amounts
        for other, other_name, larger in amounts
        if name and name == other_name and larger > amount
        if other.held >= one.held - 0.05 and other.match >= 0.75 * one.match
        if _standing(other.statement) >= _standing(one.statement)
    }
    return [
        one._replace(match=one.match * _SHARE_OF_A_PART) if one and id(one) in parts else one
        for one in found
    ]


def _amount(found: CellMatch) -> tuple[frozenset[str], float]:
    """What a yearly amount is of, and its size. No name for any other cell."""
    row, figure = found.statement.row, _AMOUNT.fullmatch(found.cell.text)
    years = YEAR.findall(found.cell.header)
    if not (row and figure and years) or re.search(
        r"%|\bper\b", f"{found.cell.header} {row.label.text}"
    ):
        return frozenset(), 0.0
    return frozenset([*_needed(row.label.text), *years]), float(figure[1].replace(",", ""))


def _match(statement: Statement, row: Row, weights: dict[str, float]) -> CellMatch | None:
    asked = with_synonyms(set(weights))
    label, cells = _label_and_values(row, asked)
    named = _share_named(label, asked, row.shared)
    if not named and not _TOTAL_ROW.fullmatch(label):
        return None
    cell, certainty = _column(cells, weights)
    of_row = f"{row.group} {row.label.header} {row.label.text} {label}"
    years = {term for term in weights if YEAR.fullmatch(term)}
    stated = set(YEAR.findall(f"{of_row} {cell.header}"))
    if years and stated and not years & stated:
        return None
    of_column = _hits(cell.header, weights, short=True)
    if not named:
        # A question that names a column and no row means its total.
        named = 0.8 * bool(of_column - years - _ASKING)
    elif not _share_named(label, set(weights)):
        named *= 0.9  # only by a synonym

    own = _hits(of_row, weights) | of_column
    credit = dict.fromkeys(_hits(" ".join(one.header for one in cells), weights) - years, 0.4)
    credit |= dict.fromkeys(_hits(statement.topic, weights), 0.8) | dict.fromkeys(own, 1.0)
    held = sum(weights[term] * credit[term] for term in sorted(credit)) / sum(weights.values())
    match = named**0.5 * certainty * held * (1.0 if "forma" in asked else _standing(statement))
    if row.group:
        match *= 0.9 + 0.1 * _share_named(row.group, asked)
    if row.labelling & weights.keys() - own - row.shared - _ASKING:
        match *= _NAMES_ANOTHER_ROW
    return CellMatch(statement, cell, match, held)


def _standing(row: Statement) -> float:
    """A report repeats a label in many notes, and a bare question means the main table's."""
    if re.search("pro.?forma", row.topic, re.IGNORECASE):
        return 0.6
    return 1.0 if _MAIN_TABLE.search(row.topic) else 0.9


def _label_and_values(row: Row, asked: set[str]) -> tuple[str, tuple[Cell, ...]]:
    """Where the first column holds a code or a category, the second names the row."""
    second, *rest = row.cells
    is_wordy = sum(map(str.isalpha, second.text)) > len(second.text) / 2
    if rest and is_wordy and _share_named(second.text, asked) > _share_named(row.label.text, asked):
        return second.text, tuple(rest)
    return row.label.text, row.cells


def _needed(label: str) -> set[str]:
    return set(terms(without_asides(label))) - _UNSAID or set(terms(label))


def _share_named(label: str, asked: set[str], shared: frozenset[str] = frozenset()) -> float:
    """A label may be named by its aside, as in "Doctor in Education (EdD)", and need not be by the
    words that most of its table's labels share."""
    needed = _needed(label) - (shared - asked) or _needed(label)
    named = len(needed & asked) / len(needed) if needed else 0.0
    # A word in front changes the meaning most: accumulated depreciation is not depreciation.
    if next((term for term in terms(label) if term in needed), None) not in asked:
        named *= 0.6
    aside = set(terms(asides_in(label)))
    if aside and aside <= asked and not any(map(str.isdigit, aside)):
        named = max(named, 0.8)
    # "Total revenue" over "Revenue", whether or not the question says "total".
    return named * (1.0 if set(terms(label)) & _TOTALS or not asked & _TOTALS else 0.9)


def _hits(text: str, asked: Iterable[str], short: bool = False) -> set[str]:
    """The question's terms that a text holds or has a synonym of. A header may also have them cut
    `short`, as in "Dem" and "Sept"."""
    held = set(terms(text))
    starts = tuple(term for term in held if short and term.isalpha() and 3 <= len(term) <= 4)
    held = with_synonyms(held)
    return {term for term in asked if term in held or term.startswith(starts)}


def _column(cells: tuple[Cell, ...], weights: dict[str, float]) -> tuple[Cell, float]:
    """The cell whose header the question names, and how sure that choice is."""
    headers = [set(terms(cell.header)) for cell in cells]

    def fit(at: int) -> tuple[float, bool, str, int]:
        named = sum(weights[term] for term in sorted(_hits(cells[at].header, weights, short=True)))
        latest = max((term for term in headers[at] if YEAR.fullmatch(term)), default="")
        return named, bool(headers[at] & _TOTALS), latest, -len(headers[at] - weights.keys())

    order = sorted(range(len(cells)), key=fit, reverse=True)
    best, cell = fit(order[0]), cells[order[0]]
    if len(order) == 1 or best[0] > fit(order[1])[0]:
        return cell, 1.0
    is_unanimous = len({one.text for one in cells}) == 1
    return cell, 0.9 if best[:3] > fit(order[1])[:3] or is_unanimous else 0.6
