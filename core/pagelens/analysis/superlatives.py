"""Which row or column of a table has the highest or lowest figure."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagelens.analysis import formulas, phrases
from pagelens.analysis.calculating import worked_out
from pagelens.analysis.figures import Figure, header_keys
from pagelens.analysis.line_items import Found
from pagelens.analysis.operands import Operands
from pagelens.analysis.phrases import keys
from pagelens.analysis.results import Calculation, Form
from pagelens.analysis.sources import Sources
from pagelens.text.asides import without_asides

_QUESTION = re.compile(
    r"(?:in )?(?:which|what) (?P<noun>[\w -]+?) (?:(?:has|had|have|got|gets|shows?|\w+ed|\w+s) "
    r"the (?P<most>\w+) (?P<of>.+)|(?:was|were) (?P<subject>.+?) (?:the )?(?P<end>\w+est))",
    re.IGNORECASE,
)
_HIGHEST = ("highest", "largest", "biggest", "greatest", "most")
_LOWEST = ("lowest", "smallest", "least", "fewest")
_MOST_PAGES, _MOST_FIGURES = 40, 52
_FOOT = 0.85
_UNSAID = phrases.ASKING | frozenset(keys("net loss accuracy score"))


def superlative(question: str, sources: Sources) -> Calculation | None:
    """None unless a whole table holds the comparison, and all that do have the same winner."""
    match = _QUESTION.fullmatch(question)
    word = (match["most"] or match["end"]).lower() if match else ""
    years = phrases.years_in(question)
    if match is None or word not in (*_HIGHEST, *_LOWEST) or len(years) > 1:
        return None
    noun = frozenset(keys(match["noun"]))
    of = frozenset(keys(phrases.without_dates(match["of"] or match["subject"])))
    of -= _UNSAID | sources.own_names
    held = sources.held(of) if of else {}
    pages = [page for page in held if len(held[page]) == len(of)][:_MOST_PAGES]
    found = [
        _calculation(series, names, word in _HIGHEST)
        for page in pages
        for series, names in _series(sources.table_figures(page), noun, of, years)
    ]
    latest = max((one.operands[0].period for one in found), default="")
    if "year" not in noun:
        found = [one for one in found if one.operands[0].period == latest]
    winners = {keys(without_asides(one.result or "")) for one in found}
    return max(found, key=lambda one: len(one.operands)) if len(winners) == 1 else None


def _series(
    figures: Sequence[Figure], noun: frozenset[str], of: frozenset[str], years: list[int]
) -> Iterator[tuple[list[Figure], list[str]]]:
    """Down a column, or along a row where the question asks which year."""
    is_along = "year" in noun
    lines: dict[object, list[Figure]] = {}
    for one in figures:
        if (one.year and is_along) or (not is_along and (not years or one.year == years[0])):
            lines.setdefault(
                (one.setting, one.group, one.row if is_along else one.header), []
            ).append(one)
    for line in lines.values():
        first, table = line[0], line[0].setting.table
        own = frozenset(keys(without_asides(f"{first.group} {first.label * is_along}")))
        own |= header_keys(first.header) - first.setting.common
        around = frozenset(keys(first.setting.around)) | first.setting.common
        # The caption counts only where the column and its group have no name of their own.
        described = own if own - _UNSAID - noun else own | around
        is_it = of <= described and own - _UNSAID <= of | noun
        if not table or not is_it or not (is_along or noun <= own | around) or table.box.y1 > _FOOT:
            continue
        rows = line if is_along else list(itertools.takewhile(_is_no_total, line))
        names = [str(one.year) if is_along else one.label for one in rows]
        is_whole = not any(map(_is_no_total, line[len(rows) :]))
        if is_whole and 2 <= len(set(names)) == len(rows) <= _MOST_FIGURES:
            yield rows, names


def _is_no_total(figure: Figure) -> bool:
    return phrases.TOTALS.isdisjoint(keys(figure.label)[:2])


def _calculation(series: Sequence[Figure], names: Sequence[str], is_highest: bool) -> Calculation:
    gathered = Operands()
    terms = [gathered.add(Found(figure)) for figure in series]
    term = gathered.combined("highest" if is_highest else "lowest", terms)
    operands = tuple(
        replace(one, name=name) for one, name in zip(gathered.checked(), names, strict=True)
    )
    title = "Highest" if is_highest else "Lowest"
    return worked_out(Calculation(title, formulas.tidy(term.formula), operands, Form(term.kind)))
