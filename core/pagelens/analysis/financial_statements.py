"""Finds the income statement, balance sheet and cash flow statement among a report's tables."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from pagelens.analysis.figures import Figure
from pagelens.analysis.glossary import Section, StatementKind
from pagelens.analysis.phrases import keys
from pagelens.analysis.sources import Sources
from pagelens.index.page import Page
from pagelens.index.transcript import Transcript
from pagelens.pdf.words import text_of

# Titles are matched without spaces, since files break them anywhere: "Balance Shee t".
_OF = "statements?of(?:consolidated)?"
_TITLES: dict[StatementKind, re.Pattern[str]] = {
    "income": re.compile(
        rf"{_OF}(?:income|operations|earnings|profit|loss|comprehensive)"
        "|(?:income|earnings|comprehensiveincome)statement|profit(?:and|or)?loss(?:account|statement)"
    ),
    "balance": re.compile(rf"balancesheet|{_OF}financial(?:position|condition)"),
    "cash flow": re.compile(rf"{_OF}cashflow|cashflows?statement"),
}
_WORDS: dict[StatementKind, tuple[str, ...]] = {
    "income": ("revenue income", "revenue loss", "turnover income", "revenue cost"),
    "balance": ("assets total", "liabilities total", "assets liabilities"),
    "cash flow": ("cash operating",),
}
"""A statement's page has all the words of one of these."""
_NOT_THE_GROUPS = re.compile(
    r"\b(parent|guarantor|consolidating|pro forma|standalone|unconsolidated"
    r"|company (balance|statement|income|only))",
    re.IGNORECASE,
)
_TITLE_WORDS = 24
_LETTERS_BEFORE_A_TITLE = 50
_SECTIONS: list[tuple[str, Section | None]] = [
    (r"total current asset|(non current|fix|long term) asset$|total liabil|\w* ?equiti$", None),
    (r"current asset$", "current assets"),
    (r"total asset|current liabil$|creditor .*within", "current liabilities"),
    (
        r"total current liabil|(non current|long term) liabil$|creditor .*after",
        "non-current liabilities",
    ),
]
_KNOWN_TITLES: WeakKeyDictionary[Transcript, dict[object, list[tuple[int, StatementKind, int]]]] = (
    WeakKeyDictionary()
)
"""So that a later question reads only the statements' own pages."""


@dataclass(frozen=True, eq=False)
class FinancialStatement:
    figures: tuple[Figure, ...]
    standing: int
    """2 with a title that says it is the group's, 1 with another title, else 0."""

    @property
    def page(self) -> Page:
        return self.figures[0].page

    @cached_property
    def years(self) -> frozenset[int]:
        return frozenset(figure.year for figure in self.figures if figure.year)

    @cached_property
    def sections(self) -> dict[Figure, Section | None]:
        """The part of a balance sheet that each figure is in."""
        section: Section | None = "current assets"
        of_row = {}
        for table in dict.fromkeys(figure.setting.table for figure in self.figures):
            for row in table.rows if table else ():
                of_row[row], said = section, " ".join(keys(row.label))
                if row.is_heading or said.startswith("total"):
                    starts = (new for pattern, new in _SECTIONS if re.match(pattern, said))
                    section = next(starts, section)
        return {figure: of_row[figure.row] for figure in self.figures if figure.row}


def statements_of(
    kind: StatementKind, sources: Sources, is_whole: Callable[[FinancialStatement], bool]
) -> list[FinancialStatement]:
    """Those with titles. In a document where none of them is whole, any table may be one."""
    needs = [frozenset(keys(words)) for words in _WORDS[kind]]
    held = sources.held(frozenset().union(*needs))
    likely = [page for page in sources.pages if any(need <= held[page] for need in needs)]
    found: list[FinancialStatement] = []
    for _, same_document in itertools.groupby(likely, key=lambda page: page.ref.document_index):
        pages = list(same_document)
        titled: list[FinancialStatement] = []
        for page in pages:
            titled += _titled(kind, page, titled, sources)
        found += titled
        found += [
            FinancialStatement(tuple(figures), 0)
            for page in (() if any(map(is_whole, titled)) else pages)
            for _, figures in itertools.groupby(sources.table_figures(page), lambda f: f.setting)
        ]
    return found


def _titled(
    kind: StatementKind, page: Page, earlier: list[FinancialStatement], sources: Sources
) -> list[FinancialStatement]:
    """A statement that runs over two pages takes the place of its first half in `earlier`."""
    known = _KNOWN_TITLES.setdefault(page.transcript, {})
    if (page.place, page.version) not in known:
        known[page.place, page.version] = list(_titles(page))
    titles = known[page.place, page.version]
    is_open = bool(earlier) and _runs_on(kind, earlier[-1], page)
    if not is_open and all(other != kind for _, other, _ in titles):
        return []
    found: list[FinancialStatement] = []
    starts = [start for start, _, _ in titles]
    for under, figures in itertools.groupby(
        sources.table_figures(page), lambda figure: bisect.bisect(starts, figure.words[0]) - 1
    ):
        if is_open and not found and (under < 0 or titles[under][1] == kind):
            half = earlier.pop()
            first = half.figures[0]
            rest = (
                one if one.scale or one.unit == "%" else replace(one, scale=first.scale)
                for one in figures
            )
            found.append(FinancialStatement((*half.figures, *rest), half.standing))
        elif under >= 0 and titles[under][1] == kind:
            found.append(FinancialStatement(tuple(figures), titles[under][2]))
    return found


def _runs_on(kind: StatementKind, statement: FinancialStatement, page: Page) -> bool:
    said = " ".join(f"{figure.group} {figure.label}" for figure in statement.figures).lower()
    closing = {"income": "", "balance": "liabilities", "cash flow": "financing"}[kind]
    return statement.page.index + 1 == page.index and closing not in said


def _titles(page: Page) -> Iterator[tuple[int, StatementKind, int]]:
    """The first word of each line that is a statement's title, with its kind and standing."""
    words, start = page.words, 0
    for end, word in enumerate(words, 1):
        if "\n" not in word.after and word.after != "\t" and end < len(words):
            continue
        line = text_of(words[start:end]) if end - start <= _TITLE_WORDS else ""
        letters = re.sub("[^a-z]", "", line.lower())
        for kind, title in _TITLES.items():
            match = title.search(letters)
            is_prose = line.endswith(".") or re.search(r"\b(in|on|to|from) (the|our)\b", line)
            if match and match.start() <= _LETTERS_BEFORE_A_TITLE and not is_prose:
                is_the_groups = bool(re.search("consolidated|group", letters))
                above = text_of(words[max(0, start - _TITLE_WORDS) : end])
                yield start, kind, 0 if _NOT_THE_GROUPS.search(above) else 1 + is_the_groups
        start = end
