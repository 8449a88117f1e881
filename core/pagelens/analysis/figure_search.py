"""Finds the figure that a phrase names, in any table or sentence.

A figure is sure only if its labels have every word of the phrase, the phrase has every word of its
row's label, and no other figure fits about as well.
"""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.figures import Figure, header_keys
from pagelens.analysis.line_items import INTERIM, Found
from pagelens.analysis.phrases import keys
from pagelens.analysis.prose_figures import prose_figures
from pagelens.analysis.sources import Sources
from pagelens.text.asides import without_asides

_MOST_PAGES = 40
_MARGIN = 1.0
_TOGETHER = 2.5
_UNSAID = phrases.TOTALS | frozenset(keys("net expense cost fee less mr mrs ms dr"))
"""Words of a label that people leave out."""
_UNPRINTED = phrases.ASKING | frozenset(
    keys("accuracy score performance result percent percentage point times people")
)
_COSTS = frozenset(keys("cost expense expenditure spending"))
_BROAD = _COSTS | frozenset(keys("revenue income assets liabilities"))
_PERCENT = frozenset(keys("percent percentage"))
_NOT_ACTUAL = frozenset(keys("budget forecast forma estimate target plan change adjustment growth"))
_OUTFLOW = re.compile(r"(?i)\b(paid|(re)?(payment|purchase)s?|expenses?|costs?|expenditures?)\b")
_TWO_WAY = re.compile(r"(?i)\b(income|benefit|gains?|proceeds|net)\b")
_MAIN_TABLE = re.compile(r"(?i)consolidated (statements?|balance)|income statement|balance sheet")


class Wanted(NamedTuple):
    own: frozenset[str]
    borrowed: frozenset[str] = frozenset()
    """The words of the other operands, which this one may have left out."""
    year: int | None = None
    documents: Collection[int] = ()


class _Fit(NamedTuple):
    score: float
    figure: Figure
    doubt: str | None


def find_together(wanted: Sequence[Wanted], sources: Sources) -> list[Found | None]:
    """One for each. A table or sentence that has them all is likelier than several."""
    fits = [_fits(one, sources) for one in wanted]
    settings = Counter(
        setting for each in fits for setting in {f.figure.setting for f in each if not f.doubt}
    )
    found: list[Found | None] = []
    for each in fits:
        raised = [
            fit._replace(
                score=fit.score + _TOGETHER * (settings[fit.figure.setting] == len(fits) > 1)
            )
            for fit in each
        ]
        found.append(_best(raised) if raised else None)
    return found


def _best(fits: list[_Fit]) -> Found:
    def order(fit: _Fit) -> tuple[float, int]:
        return round(fit.score, 2), fit.figure.year or 0

    best = max(fits, key=order)
    for fit in fits:
        is_earlier = 0 < (fit.figure.year or 0) < (best.figure.year or 0)
        is_close = fit.score > best.score - _MARGIN and not is_earlier
        if is_close and not best.doubt and not agree(fit.figure, best.figure):
            page = fit.figure.page.index + 1
            return Found(best.figure, f"Another figure, on PDF page {page}, fits about as well.")
    return Found(_as_a_size(best.figure), best.doubt)


def _as_a_size(figure: Figure) -> Figure:
    """What was paid out is printed in brackets, yet more of it is "higher"."""
    is_paid_out = _OUTFLOW.search(figure.label) and not _TWO_WAY.search(figure.label)
    cells = [cell.text for cell in figure.row.cells[1:] if cell] if figure.row else []
    is_always_so = all(re.search("[-−–—(]", text) for text in cells)
    return replace(figure, value=abs(figure.value)) if is_paid_out and is_always_so else figure


def agree(one: Figure, other: Figure) -> bool:
    """Apart from sign and rounding: "$8.8 billion" agrees with (8,831) in millions."""
    steps = (10 ** float(f.value.as_tuple().exponent) * (f.scale or 1) for f in (one, other))
    return float(abs(abs(one.size) - abs(other.size))) <= max(steps) / 2


def _fits(wanted: Wanted, sources: Sources) -> list[_Fit]:
    needed = sources.beyond_names(wanted.own - _UNPRINTED)
    sought = needed or wanted.own
    held = {
        page: (len(has & sought), len(has))
        for page, has in sources.held(wanted.own | wanted.borrowed).items()
        if page.ref.document_index in wanted.documents
    }
    # A key such as that of "R&D" is no search term, and then every page holds one fewer.
    most = max((count for count, _ in held.values()), default=0)
    pages = sorted((p for p in held if held[p][0] == most), key=lambda p: -held[p][1])
    fits = []
    for page in pages[:_MOST_PAGES] if 2 * most >= len(sought) - 2 else ():
        for figure in [*sources.table_figures(page), *prose_figures(page, sought)]:
            is_of_the_year = wanted.year is None or figure.year in (None, wanted.year)
            if is_of_the_year and (fit := _fit(figure, wanted, needed)):
                fits.append(fit)
    return fits


def _fit(figure: Figure, wanted: Wanted, needed: frozenset[str]) -> _Fit | None:
    setting, own, asked = figure.setting, wanted.own, wanted.own | wanted.borrowed
    label = _keys(without_asides(figure.label))
    group, header = _keys(figure.group), header_keys(figure.header) - setting.common
    named = _keys(figure.label) | header | group
    if named.isdisjoint(needed or own):
        return None
    around = _keys(setting.around) | setting.common
    # A word that names another row or column is not accounted for by the caption.
    missing = needed - named - (around - setting.distinctive)
    if missing <= _COSTS and not _COSTS.isdisjoint(named):
        missing = frozenset()
    missing |= needed - named & _narrowed(setting.around, asked)
    if len(missing) > bool(setting.table) * len(needed) / 2:
        return None
    score = 2.0 * len(own & named - _UNSAID) + 0.5 * len(own & named & _UNSAID) - 3 * len(missing)
    score += 0.5 * len(asked & around - named - phrases.ASKING - _UNSAID)
    score += (figure.unit == "%") * (1 if _PERCENT & own else -1)
    for part in (label, header, group - label):
        borrowed = len(part & wanted.borrowed - own - _UNSAID)
        score += -borrowed if figure.row and part & own - _UNSAID else 1.5 * borrowed
    if setting.table:
        score += 1.5 * bool(_MAIN_TABLE.search(setting.around))
        score += bool(header & phrases.TOTALS) + 0.5 * bool(label & phrases.TOTALS)
        score -= 2 * len(label - asked - _UNSAID) + bool(header - asked - _UNSAID)
        score -= min(1.5, 0.5 * len(group - asked - _UNSAID))
    else:
        score -= 1.0 + min(1.5, 0.15 * len(label - asked))
    period = _period_doubt(figure, wanted)
    doubt = "Its labels lack some of the question's words." if missing else period
    return _Fit(score - 2 * bool(period), figure, doubt or _label_doubt(figure, wanted, needed))


def _narrowed(caption: str, asked: frozenset[str]) -> set[str]:
    """Words that a caption has only as part of something else, as in "unearned revenue"."""
    words = ["", *re.findall(r"\w+|[^\w ]", re.sub(r"(?i)\bcosts? of\b", "cost", caption))]
    uses = [
        (key, set(keys(before)) - asked - _UNSAID - phrases.ASKING)
        for before, word in itertools.pairwise(words)
        for key in keys(word)
        if key in _BROAD
    ]
    return {key for key, _ in uses} - {key for key, narrowing in uses if not narrowing}


def _keys(text: str) -> frozenset[str]:
    return frozenset(keys(phrases.without_dates(text)))


def _label_doubt(figure: Figure, wanted: Wanted, needed: frozenset[str]) -> str | None:
    asked, label = wanted.own | wanted.borrowed, _keys(without_asides(figure.label))
    if figure.unit != "%" and _PERCENT & wanted.own - label:
        return "The question speaks of a percentage, and this is none."
    if figure.row is None:
        is_about_it = not label.isdisjoint(needed or wanted.own)
        return None if is_about_it else "Its part of the sentence may be about something else."
    is_unnamed = label.isdisjoint(asked) and not label & phrases.TOTALS and not figure.year
    if label - asked - _UNSAID or is_unnamed:
        return "Its row's label says more than the question does."
    header = header_keys(figure.header) - figure.setting.common - _UNPRINTED
    is_dated = phrases.years_in(figure.header) and not header & _NOT_ACTUAL
    is_total = header_keys(figure.header) & phrases.TOTALS
    if header and header.isdisjoint(asked) and not is_dated and not is_total:
        return "The question does not name its column."
    return None


def _period_doubt(figure: Figure, wanted: Wanted) -> str | None:
    interim = INTERIM.search(f"{figure.header} {figure.group} {figure.label}")
    if interim and figure.year and not set(keys(interim[0])) <= wanted.own | wanted.borrowed:
        return "This is not for a whole year."
    stated = set(phrases.years_in(f"{figure.setting.around} {figure.header}"))
    if wanted.year and not figure.year and (stated != {wanted.year} or not figure.setting.table):
        return f"The page does not say that this is for {wanted.year}."
    return None
