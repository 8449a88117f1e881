"""What comes back from a question. Plain values, with no tensors in them."""

from dataclasses import dataclass
from typing import Literal

from pagelens.analysis.results import Calculation, Citation, Listing, Part
from pagelens.pdf.geometry import Box


@dataclass(frozen=True)
class Heatmap:
    """Late interaction's cosines on one page, from 0 to 1 on one scale for all pages."""

    kind: Literal["words", "patches"]
    boxes: tuple[Box, ...]
    heat: tuple[float, ...]
    """For each box, the maximum over the question's terms."""
    term_heat: tuple[tuple[float, ...], ...]
    """A row for each of `Ranking.terms`, with a value for each box."""


@dataclass(frozen=True)
class Evidence:
    document: str
    """The path as given."""
    document_index: int
    page: int
    """Counts from 1."""
    label: str
    """The number printed on the page."""
    score: float
    """From 0 to 1."""
    passage: str
    boxes: tuple[Box, ...]
    """Tight around the supporting lines or region."""
    heatmap: Heatmap
    answer_span: tuple[int, int] | None = None
    """The characters of `passage` that hold the answer."""


@dataclass(frozen=True)
class Timings:
    """Seconds from the start of the question."""

    evidence_s: float
    total_s: float
    first_token_s: float | None = None


@dataclass(frozen=True)
class Ranking:
    question: str
    evidence: tuple[Evidence, ...]
    """Best first, one for each page."""
    terms: tuple[tuple[int, int], ...]
    """Character ranges of the question's words that have a heatmap of their own."""
    relevance: tuple[tuple[float, ...], ...]
    """For each document, every page's relevance from 0 to 1."""
    notes: tuple[str, ...]
    """Sentences for the user: indexing is unfinished, or some pages could not be read."""
    timings: Timings


@dataclass(frozen=True)
class Answer(Ranking):
    status: Literal["answered", "not_found"]
    answer: str | None
    """A summary has a line for each point, ending in [n], the rank of its evidence."""
    calculation: Calculation | None = None
    """Also where an operand is in doubt, and so there is no answer."""
    listing: Listing | None = None
    parts: tuple[Part, ...] = ()
    pages_used: int = 0
    """How many pages the answer rests on: for a complete list, all that could be read."""
    pages_searched: int = 0

    def evidence_position(self, citation: Citation) -> int:
        """Every cited page is among the evidence."""
        pages = [(one.document_index, one.page) for one in self.evidence]
        return pages.index((citation.document_index, citation.page))


@dataclass(frozen=True)
class Draft:
    """The answer so far. It replaces the last draft, and has not passed the support check."""

    text: str
