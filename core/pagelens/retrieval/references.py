"""Places that a question names: "page 14", "the last slide", "Figure 3", or a section."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from pagelens.index.page import Page
from pagelens.index.page_index import PageTerms, term_hashes
from pagelens.index.transcript import Transcript
from pagelens.text.terms import terms

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMBERED = re.compile(
    r"\b(?P<pdf>pdf )?(?:pages?|slides?|pp?\.|pg\.?) ?#?(?P<first>\d{1,5})"
    r"(?: ?(?P<link>-|–|to|and|,) ?(?P<last>\d{1,5}))?\b",
    re.IGNORECASE,
)
_ORDERED = re.compile(
    rf"\b(?P<which>{'|'.join(_ORDINALS)}|\d+(?:st|nd|rd|th)|last|final|front|title|cover)"
    r" (?:cover )?(?:page|slide)\b|\b(?:on|in) the (?:front )?cover\b(?! [a-z]{4})",
    re.IGNORECASE,
)
_CAPTIONED = re.compile(
    r"\b(?P<kind>(?i:fig(?:ure|\.)?|table|chart|exhibit|appendix|annex|schedule|section|chapter"
    r"|article|clause|item|note|unit|part))[ -]?"
    r"(?P<number>(?:\d+[A-Za-z]?|(?<=[ -])(?:[A-Z]|[IVX]+))(?:[.-]\d+)*)(?!\w)"
)
_ABOUT_THE_DOCUMENT = re.compile(
    r"\b(authors?|who (wrote|made|prepared|published|created|presented|produced|issued)"
    r"|published|last (revised|updated)|presenter|speaker"
    r"|(title|date) of th(e|is) (document|report|paper|book|presentation|deck|manual))\b",
    re.IGNORECASE,
)
_OF_A_CONTACT = re.compile(r"\b(e-?mail( address|\W*$)|(tele)?phone number|contact)", re.IGNORECASE)
_FRONT_PAGES = 3
_HINTED, BY_POSITION = 0.2, 0.8
_SECTION_WORD = re.compile(r"\b(section|chapter|part|under|heading)\b", re.IGNORECASE)


def named_pages(question: str, pages: Sequence[Page]) -> np.ndarray:
    """For each page, how surely it is meant. A printed number wins over the
    position in the file, unless the question says "PDF page"."""
    named = np.array([_HINTED * _is_hinted(question, page) for page in pages])
    for match in _NUMBERED.finditer(question):
        first, last = int(match["first"]), int(match["last"] or match["first"])
        numbers = {first, last} if match["link"] in ("and", ",") else range(first, last + 1)
        for at, page in enumerate(pages):
            label = page.transcript.label(page.index)
            if page.index + 1 in numbers:
                named[at] = max(named[at], BY_POSITION)
            if not match["pdf"] and label.isdecimal() and int(label) in numbers:
                named[at] = 1.0
    for match in _ORDERED.finditer(question):
        for at, page in enumerate(pages):
            if page.index == _page_index((match["which"] or "cover").lower(), page.transcript):
                named[at] = 1.0
    return named


def is_about_the_document(question: str) -> bool:
    return bool(_ABOUT_THE_DOCUMENT.search(question))


def _is_hinted(question: str, page: Page) -> bool:
    """A cover gives the title and authors, and contact details are at the front or the back."""
    if page.index < _FRONT_PAGES or page.index == page.transcript.document.page_count - 1:
        is_on_the_cover = page.index == 0 and is_about_the_document(question)
        return is_on_the_cover or bool(_OF_A_CONTACT.search(question))
    return False


def surely_named(named: np.ndarray) -> list[int]:
    """The positions that are meant best, and not just hinted at."""
    return np.flatnonzero(named >= max(named.max(), BY_POSITION)).tolist()


def _page_index(which: str, transcript: Transcript) -> int:
    if which in ("last", "final"):
        return transcript.document.page_count - 1
    if which in _ORDINALS:
        return _ORDINALS.index(which)
    return int(which[:-2]) - 1 if which[0].isdigit() else 0


def _captions(question: str) -> Iterator[tuple[np.ndarray, re.Pattern[str]]]:
    """For each name such as "Table 2": terms of which its page holds one, and how it starts."""
    for match in _CAPTIONED.finditer(question):
        is_figure = match["kind"].lower().startswith("fig")
        kind, number = r"fig(ure|\.)?" if is_figure else match["kind"], re.escape(match["number"])
        caption = re.compile(rf"(?i:{kind}[ -]?{number})(?![.-]?\w| [a-z])")
        yield term_hashes("figure fig" if is_figure else kind), caption


def is_named_caption(question: str, text: str) -> bool:
    return any(caption.match(text) for _, caption in _captions(question))


def captioned(
    question: str, pages: Sequence[Page], page_terms: Sequence[PageTerms]
) -> Iterator[tuple[int, int]]:
    """Where a line starts with a name such as "Table 2": the page's position, and the word."""
    for spellings, caption in _captions(question):
        for at, page in enumerate(pages):
            if np.isin(spellings, page_terms[at].hashes).any():
                for passage in page.fresh().passages:
                    if any(caption.match(statement.text) for statement in passage.statements):
                        yield at, passage.start


def in_named_section(question: str, pages: Sequence[Page]) -> np.ndarray:
    """1 for each page of the section that the question names, and 0 for the others."""
    transcripts = {page.transcript for page in pages}
    sections = {one: _named_section(question, one) or () for one in transcripts}
    return np.array([page.index in sections[page.transcript] for page in pages], dtype=float)


def _named_section(question: str, transcript: Transcript) -> range | None:
    """The pages of the outline entry whose whole title is in the question, if there is one."""
    asked, outline = set(terms(question)), transcript.outline()
    numbered = {match[0].lower() for match in _CAPTIONED.finditer(question)}
    numbered |= {name.split()[-1] for name in numbered}
    best, best_size = None, 0
    for at, entry in enumerate(outline):
        title = {term for term in terms(entry.title) if not term[0].isdigit()} - {"item"}
        size = len(title) if title <= asked else 0
        if any(
            re.match(rf"{re.escape(name)}(?![.-]?\w)", entry.title.lower()) for name in numbered
        ):
            size = len(asked) + 1
        if size > best_size:
            following = (e for e in outline[at + 1 :] if e.level <= entry.level)
            end = next(following, None)
            # The next section shares its first page with this one unless it starts at the top.
            stop = end.page_index + (end.y > 0.25) if end else transcript.document.page_count
            best, best_size = range(entry.page_index, max(stop, entry.page_index + 1)), size
    return best


def names_an_absent_page(question: str, pages: Sequence[Page]) -> bool:
    return bool(_NUMBERED.search(question)) and not surely_named(named_pages(question, pages))


def speaks_of_a_section(question: str) -> bool:
    return bool(_SECTION_WORD.search(question))
