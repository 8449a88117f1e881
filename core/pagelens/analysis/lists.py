"""Complete lists. They go through every page, and say what they looked for."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelens.analysis import things
from pagelens.analysis.list_requests import QUOTED, ListRequest
from pagelens.analysis.results import Citation, Listing
from pagelens.analysis.sources import Sources, cite
from pagelens.errors import check_stop
from pagelens.index.page import Page
from pagelens.text.running_text import RunningText, whole_words
from pagelens.text.statements import Statement
from pagelens.text.terms import FILLER, pieces, stem, terms

_PARAGRAPH_WORDS = 160
"""Of a longer paragraph, only the sentences that bear on the topic are listed."""
_LEAD_IN_LINES = 30
_NAME_WORDS = 3
"""A longer topic is a description, which the document may well word otherwise."""
_LINE_CHARACTERS = 160
_VAGUE = frozenset(
    terms("allow let give permit require say state apply something anything party either any must")
)
_EITHER = re.compile(r",? or |, ", re.IGNORECASE)


class Listed(NamedTuple):
    answer: str | None
    listing: Listing


def listed(request: ListRequest, sources: Sources) -> Listed | None:
    """None where going through the words cannot settle it, as for pictures or unnumbered tables."""
    kind = things.kind_named(request.topic)
    if kind and (request.unit != "mention" or not kind.is_numbered):
        items, criterion = _things(kind, sources), f"Every {kind.name} that was recognised."
        if not items or (kind.is_numbered and request.shape in ("pages", "page count")):
            return None
    elif request.unit == "mention":
        items, criterion = _mentions(request.topic, sources)
        if not items and request.shape != "times":
            return _by_topic(request, sources) or Listed(None, Listing(criterion, ()))
        if (
            not items
            and len(pieces(request.topic)) > _NAME_WORDS
            and not QUOTED.fullmatch(request.topic)
        ):
            return None
    else:
        return None if request.unit == "thing" else _by_topic(request, sources)
    return Listed(_answer(request, items, sources), Listing(criterion, tuple(items)))


def _answer(request: ListRequest, items: Sequence[Citation], sources: Sources) -> str:
    pages = list(dict.fromkeys((item.document_index, item.page) for item in items))
    if request.shape == "items":
        ranks = {page: rank for rank, page in enumerate(pages, 1)}
        return "\n".join(
            f"{_line(one.passage)} [{ranks[one.document_index, one.page]}]" for one in items
        )
    if request.shape != "pages":
        return str(len(pages if request.shape == "page count" else items))
    names = {page.ref.document_index: page.transcript.document.name for page in sources.pages}
    return "; ".join(
        f"{names[index]}: " * (len(names) > 1) + ", ".join(str(number) for _, number in same)
        for index, same in itertools.groupby(pages, key=lambda page: page[0])
    )


def _line(passage: str) -> str:
    text = " ".join(passage.split())
    if len(text) <= _LINE_CHARACTERS:
        return text
    return text[:_LINE_CHARACTERS].rsplit(" ", 1)[0] + " ..."


def _pages(sources: Sources, choices: Sequence[frozenset[str]] = ()) -> Iterator[Page]:
    """Those with all the terms of any choice, as copies that can be let go of."""
    held = sources.held(frozenset().union(*choices)) if choices else {}
    for page in sources.pages:
        check_stop(sources.stop)
        if not choices or any(choice <= held[page] for choice in choices):
            yield page.fresh()


def _statements(page: Page) -> list[Statement]:
    return [statement for passage in page.passages for statement in passage.statements]


def _mentions(topic: str, sources: Sources) -> tuple[list[Citation], str]:
    """Whole words, whatever their case. Without quotation marks, their plurals too."""
    quoted = QUOTED.fullmatch(topic)
    names = [quoted[1] or quoted[2]] if quoted else _EITHER.split(topic)
    names = [name if quoted else re.sub(r"(?i)^(the|an?|any) (term )?", "", name) for name in names]
    wanted = [spelt for name in names if (spelt := pieces(name))]
    items = []
    for page in _pages(sources, [frozenset(terms(" ".join(spelt))) for spelt in wanted]):
        statements = _statements(page)
        starts = [statement.start for statement in statements]
        for place in _places(page, wanted, is_exact=bool(quoted)):
            sentence = statements[bisect.bisect_right(starts, place.start) - 1]
            items.append(cite(page, place, sentence.text))
    looked_for = " or ".join(f"“{name}”" for name in names)
    forms = "as whole words" if quoted else "in the singular or plural"
    return items, f"Every mention of {looked_for}, {forms}. Other wordings are not counted."


def _places(page: Page, wanted: Sequence[list[str]], is_exact: bool) -> Iterator[range]:
    """The words of each mention. One that two names fit, as "pet" and "pets" do, counts once."""
    said = [
        (piece, place)
        for word, place in whole_words(page.words, 0, len(page.words))
        for piece in pieces(word)
    ]
    longest_first = sorted(wanted, key=len, reverse=True)
    taken = 0
    for at, spelt in itertools.product(range(len(said)), longest_first):
        run = said[at : at + len(spelt)] if at >= taken else []
        if len(run) == len(spelt) and all(
            one == other or (not is_exact and _is_a_form(one, other))
            for (one, _), other in zip(run, spelt, strict=True)
        ):
            taken = at + len(spelt)
            yield range(run[0][1].start, run[-1][1].stop)


def _is_a_form(one: str, other: str) -> bool:
    short, long = sorted([one, other], key=len)
    return short not in FILLER and long in (f"{short}s", f"{short}es", f"{short[:-1]}ies")


def _by_topic(request: ListRequest, sources: Sources) -> Listed | None:
    """Paragraphs that have all of the topic's words, in any form and order."""
    choices = [frozenset(terms(part)) for part in _EITHER.split(request.topic)]
    choices = [choice - _VAGUE or choice for choice in choices if choice]
    items = [
        cite(page, range(part[0].start, part[-1].end), " ".join(one.text for one in part))
        for page in (_pages(sources, choices) if choices else ())
        for part in _parts(_statements(page), choices, request.unit == "sentence")
        if request.unit != "any" or not part[0].row
    ]
    if not items:
        return None
    words = [word for word in dict.fromkeys(pieces(request.topic)) if word not in FILLER]
    looked_for = ", or ".join(
        " and ".join(f"“{word}”" for word in words if stem(word) in choice) for choice in choices
    )
    unit = "sentence" if request.unit == "sentence" else "paragraph"
    criterion = f"Every {unit} with {looked_for}, in any form. Other wordings are not listed."
    return Listed(_answer(request, items, sources), Listing(criterion, tuple(items)))


def _parts(
    statements: list[Statement], choices: Sequence[frozenset[str]], as_sentences: bool
) -> Iterator[list[Statement]]:
    def fits(part: Sequence[Statement]) -> bool:
        has = set(terms(" ".join(one.text for one in part)))
        return any(choice <= has for choice in choices)

    for paragraph in [[one] for one in statements] if as_sentences else _paragraphs(statements):
        is_long = paragraph[-1].end - paragraph[0].start > _PARAGRAPH_WORDS
        sentences = [[one] for one in paragraph if is_long and not one.is_heading and fits([one])]
        yield from sentences or [paragraph] * fits(paragraph)


def _paragraphs(statements: list[Statement]) -> Iterator[list[Statement]]:
    """Each with the heading above it, and with the short lines that its colon leads to."""
    paragraph: list[Statement] = []
    for statement, following in zip(statements, [*statements[1:], None], strict=True):
        paragraph.append(statement)
        if following is None or (statement.ends_line and not _goes_on(paragraph, following)):
            yield paragraph
            paragraph = []


def _goes_on(paragraph: list[Statement], following: Statement) -> bool:
    if len(paragraph) > _LEAD_IN_LINES:
        return False
    if all(one.is_heading for one in paragraph) or paragraph[-1].text.endswith(":"):
        return True
    has_lead_in = any(one.text.endswith(":") for one in paragraph)
    return has_lead_in and bool(re.match(r"[•●▪–-]|\(?[a-z]{1,3}\)|\(\d+\)", following.text))


def _things(kind: things.Kind, sources: Sources) -> list[Citation]:
    """Of a numbered thing, its last caption: the first may be in the table of contents."""
    found: dict[object, Citation] = {}
    numbering = []
    for page in _pages(sources):
        running = RunningText([word.text + word.after for word in page.words])
        for match in kind.pattern.finditer(running.text):
            key = (page.ref.document_index, match["number"]) if kind.is_numbered else len(found)
            numbering += [match["number"]] if kind.is_numbered else []
            found.pop(key, None)
            found[key] = cite(page, running.words_at(*match.span()), match[0])
    return list(found.values()) if not numbering or things.is_unbroken(numbering) else []
