"""Looks a cell up by its row's label and its column's header, which small models do badly."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pagelens.index.page_index import term_hash
from pagelens.text.passages import Passage
from pagelens.text.statements import Statement
from pagelens.text.tables import Cell, Row
from pagelens.text.terms import YEAR, terms

_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*\]")
_MAIN_TABLE = re.compile(
    r"statements? of|balance sheets?|income statements?|selected .{0,20}data|highlights|summary",
    re.IGNORECASE,
)
"""A report repeats a label in many notes, and a bare question means the main table's."""
_TOTALS = frozenset(terms("total consolidated overall"))
_UNSAID = _TOTALS | frozenset(terms("mr mrs ms dr"))
"""Words of a label that people leave out."""
_ASKING = _TOTALS | frozenset(
    terms(
        "amount value figure number score get got spend spent cost end year fiscal fy company "
        "percent percentage share report table list accuracy f1 result achieve"
    )
)
"""Words of a question that need not be in the table."""


class CellMatch(NamedTuple):
    statement: Statement
    cell: Cell
    match: float
    """1 where the question names the whole row and column, and the table has all that it names."""


def best_cell(question: str, passage: Passage, rarity: dict[int, float]) -> CellMatch | None:
    rows = [(statement, statement.row) for statement in passage.statements if statement.row]
    if not rows:
        return None
    asked = set(terms(question))
    weights = {
        term: rarity.get(term_hash(term), 2.0) * (0.2 if term in _ASKING else 1.0)
        for term in sorted(asked)
    }
    prose = (one.text for one in (*passage.context, *passage.statements) if not one.row)
    around = set(terms(" ".join(prose)))
    caption = " ".join(
        one.text for one in (*passage.context, *passage.statements[:3]) if not one.row
    )
    standing = 1.0 if _MAIN_TABLE.search(caption) else 0.9
    if "forma" in around - asked:
        standing = 0.6
    matches = []
    for statement, row in rows:
        label, cells = _label_and_values(row, asked)
        if named := _share_named(label, asked):
            cell, certainty = _column(cells, weights)
            own = set(terms(f"{row.group} {row.label.text} {label}")) | _hits(cell.header, weights)
            held = sum(w if t in own else 0.7 * w * (t in around) for t, w in weights.items())
            in_group = 0.85 + 0.15 * _share_named(row.group, asked) if row.group else 1.0
            match = standing * named**0.5 * in_group * certainty * held / sum(weights.values())
            matches.append(CellMatch(statement, cell, match))
    return max(matches, key=lambda one: one.match, default=None)


def _label_and_values(row: Row, asked: set[str]) -> tuple[str, tuple[Cell, ...]]:
    """Where the first column holds a code or a category, the second names the row."""
    second, *rest = row.cells
    is_wordy = sum(map(str.isalpha, second.text)) > len(second.text) / 2
    if rest and is_wordy and _share_named(second.text, asked) > _share_named(row.label.text, asked):
        return second.text, tuple(rest)
    return row.label.text, row.cells


def _share_named(label: str, asked: set[str]) -> float:
    every = set(terms(label))
    needed = set(terms(_ASIDE.sub("", label))) - _UNSAID or every
    named = len(needed & asked) / len(needed) if needed else 0.0
    # "Total revenue" over "Revenue", whether or not the question says "total".
    return named * (1.0 if every & _TOTALS or not asked & _TOTALS else 0.9)


def _hits(header: str, asked: Iterable[str]) -> set[str]:
    """The question's terms that a header holds, whole or cut short as in "Dem" and "Sept"."""
    held = terms(header)
    short = tuple(term for term in held if term.isalpha() and 3 <= len(term) <= 4)
    return {term for term in asked if term in held or term.startswith(short)}


def _column(cells: tuple[Cell, ...], weights: dict[str, float]) -> tuple[Cell, float]:
    """The cell whose header the question names, and how sure that choice is."""
    years = {term for term in weights if YEAR.fullmatch(term)}
    headers = [set(terms(cell.header)) for cell in cells]

    def fit(at: int) -> tuple[float, bool, str, int]:
        named = sum(weights[term] for term in sorted(_hits(cells[at].header, weights)))
        latest = max((term for term in headers[at] if YEAR.fullmatch(term)), default="")
        return named, bool(headers[at] & _TOTALS), latest, -len(headers[at] - weights.keys())

    order = sorted(range(len(cells)), key=fit, reverse=True)
    best, cell = fit(order[0]), cells[order[0]]
    if years and best[2] and not years & headers[order[0]]:
        return cell, 0.0
    if len(order) == 1 or best[0] > fit(order[1])[0]:
        return cell, 1.0
    is_unanimous = len({one.text for one in cells}) == 1
    return cell, 0.9 if best[:3] > fit(order[1])[:3] or is_unanimous else 0.6
