"""Finds the figure that a phrase names, in any table or sentence.

A figure is sure only if its labels have every word of the phrase, the phrase has every word of its
row's label, and no other figure fits about as well.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.figures import Figure, header_keys
from pagelens.analysis.line_items import INTERIM, Found
from pagelens.analysis.phrases import keys
from pagelens.analysis.prose_figures import prose_figures
from pagelens.analysis.sources import Sources

_MOST_PAGES = 40
_MARGIN = 1.0
_TOGETHER = 2.5
_UNSAID = phrases.TOTALS | frozenset(keys("net expense cost fee segment less mr mrs ms dr"))
"""Words of a label that people leave out."""
_UNPRINTED = phrases.ASKING | frozenset(
    keys("accuracy score performance result percent percentage point times people cost expense")
)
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
    return Found(best.figure, best.doubt)


def agree(one: Figure, other: Figure) -> bool:
    """Apart from sign and rounding: "$8.8 billion" agrees with (8,831) in millions."""
    steps = (10 ** float(f.value.as_tuple().exponent) * (f.scale or 1) for f in (one, other))
    return float(abs(abs(one.size) - abs(other.size))) <= max(steps) / 2


def _fits(wanted: Wanted, sources: Sources) -> list[_Fit]:
    needed = wanted.own - _UNPRINTED - sources.own_names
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
    setting, asked = figure.setting, wanted.own | wanted.borrowed
    whole_label = frozenset(keys(phrases.without_dates(figure.label)))
    label = frozenset(keys(phrases.without_dates(phrases.without_asides(figure.label))))
    group = frozenset(keys(figure.group))
    header = header_keys(figure.header) - setting.common
    named = whole_label | header | group
    if named.isdisjoint(needed or wanted.own):
        return None
    around = frozenset(keys(setting.around)) | setting.common
    # A word that names another row or column is not accounted for by the caption.
    missing = needed - named - (around - setting.distinctive)
    score = 2.0 * len(wanted.own & named - _UNSAID) + 0.5 * len(wanted.own & named & _UNSAID)
    score += 0.5 * len(asked & around - named - phrases.ASKING) - 3 * len(missing)
    score -= figure.unit == "%"
    for part in (label, header, group - label):
        borrowed = len(part & wanted.borrowed - wanted.own - _UNSAID)
        score += -1.0 * borrowed if part & wanted.own - _UNSAID else borrowed
    doubt = None
    if setting.table:
        unnamed, is_total = label - asked - _UNSAID, bool(header & phrases.TOTALS)
        score += 1.5 * bool(_MAIN_TABLE.search(setting.around)) + is_total - 2 * len(unnamed)
        score -= min(1.5, 0.5 * len(group - asked - _UNSAID)) + bool(header - asked - _UNSAID)
        score += 0.5 * bool(label & phrases.TOTALS)
        if unnamed or (label.isdisjoint(asked) and not label & phrases.TOTALS and not figure.year):
            doubt = "Its row's label says more than the question does."
        elif header - _UNPRINTED and header.isdisjoint(asked) and not is_total:
            doubt = "The question does not name its column."
    else:
        score -= 1.0 + min(1.5, 0.15 * len(label - asked))
        if label.isdisjoint(needed or wanted.own):
            doubt = "Its part of the sentence may be about something else."
    if period := _period_doubt(figure, wanted):
        score, doubt = score - 2, period
    if missing:
        doubt = "Its labels lack some of the question's words."
    return (
        _Fit(score, figure, doubt) if len(missing) <= bool(figure.row) * len(needed) / 2 else None
    )


def _period_doubt(figure: Figure, wanted: Wanted) -> str | None:
    interim = INTERIM.search(f"{figure.header} {figure.group} {figure.label}")
    if interim and figure.year and not set(keys(interim[0])) <= wanted.own | wanted.borrowed:
        return "This is not for a whole year."
    stated = set(phrases.years_in(f"{figure.setting.around} {figure.header}"))
    if wanted.year and not figure.year and (stated != {wanted.year} or not figure.setting.table):
        return f"The page does not say that this is for {wanted.year}."
    return None
