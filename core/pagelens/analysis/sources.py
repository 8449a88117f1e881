"""The pages that a question may use, searched by their stored terms and read only when needed."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from pathlib import PurePath

from rapidfuzz.distance import OSA

from pagelens.analysis import phrases
from pagelens.analysis.figures import Figure, table_figures
from pagelens.analysis.results import Citation
from pagelens.errors import check_stop
from pagelens.index.page import Page
from pagelens.index.transcript import Transcript
from pagelens.pdf.words import line_boxes, text_of

Holds = Callable[[Page, Sequence[str]], Sequence[bool]]
"""Whether the page has each of some search terms."""

_COMPANY = re.compile(
    r"^(?!.*\b(?:reporting|growth|shell|our)\b|.+\bthe\b)(?P<name>(?:\S+ ){1,5}?)"
    r"(?:inc|incorporated|corp|corporation|company|co|limited|ltd|llc|plc|group|ag|se|s\.?a|n\.?v"
    r"|ab|gmbh)\b\.?(?: and subsidiaries| \(.*| annual report.*)?$",
    re.IGNORECASE | re.MULTILINE,
)
_COVER_PAGES = 3
_LETTERS_FOR_A_SLIP = 6


class Sources:
    """Lives for one question."""

    def __init__(self, pages: Sequence[Page], holds: Holds, stop: threading.Event | None) -> None:
        self.pages = pages
        self.stop = stop
        self._holds = holds
        self._figures: dict[Page, list[Figure]] = {}

    def held(self, keys: Collection[str]) -> dict[Page, frozenset[str]]:
        """Which of the keys each page has."""
        spelt = [(key, term) for key in keys for term in phrases.spellings(key)]
        terms, held = [term for _, term in spelt], {}
        for page in self.pages:
            check_stop(self.stop)
            found = zip(spelt, self._holds(page, terms), strict=True)
            held[page] = frozenset(key for (key, _), is_there in found if is_there)
        return held

    def table_figures(self, page: Page) -> list[Figure]:
        check_stop(self.stop)
        if page not in self._figures:
            self._figures[page] = table_figures(page)
        return self._figures[page]

    @cached_property
    def names(self) -> dict[int, frozenset[str]]:
        """What a question may call each document: its file's name, and the company on its cover."""
        return {
            index: frozenset(phrases.keys(f"{_file_words(transcript)} , {company_of(transcript)}"))
            for index, transcript in {
                p.ref.document_index: p.transcript for p in self.pages
            }.items()
        }

    @property
    def own_names(self) -> frozenset[str]:
        return frozenset().union(*self.names.values())

    def beyond_names(self, keys: frozenset[str]) -> frozenset[str]:
        """The keys that are not a document's name, even with one slip of the fingers."""
        long_names = [name for name in self.own_names if len(name) >= _LETTERS_FOR_A_SLIP]
        return frozenset(
            key
            for key in keys - self.own_names
            if all(OSA.distance(key, name) > 1 for name in long_names)
        )

    def documents_named(self, keys: Iterable[str]) -> frozenset[int]:
        """Those that the keys name best, which is all of them if they name none."""
        wanted = set(keys) - phrases.ASKING
        hits = {index: len(name & wanted) for index, name in self.names.items()}
        return frozenset(index for index, count in hits.items() if count == max(hits.values()))


def _file_words(transcript: Transcript) -> str:
    """Without the numbers and stray letters of a date or a hash."""
    parts = re.split(r"[\W_]+", PurePath(transcript.document.name).stem)
    return " ".join(part for part in parts if re.fullmatch(r"\d?[^\W\d]{2,}\d*|\d[A-Z]", part))


def company_of(transcript: Transcript) -> str:
    """The first line of the first pages that is a company's name, or nothing."""
    covers = range(min(_COVER_PAGES, transcript.document.page_count))
    matches = (_COMPANY.search(transcript.layer(index).text) for index in covers)
    return next((match["name"].strip(" ,").casefold() for match in matches if match), "")


def cite(page: Page, words: Iterable[int], passage: str) -> Citation:
    lit = [page.words[at] for at in words]
    printed = text_of(lit)
    match = re.search(rf"(?<![\w,.]){re.escape(printed)}(?![,.]?\d)", passage)
    span = match.span() if match and printed != passage else None
    label = page.transcript.label(page.index)
    return Citation(page.ref.document_index, page.index + 1, label, line_boxes(lit), passage, span)
