"""A summary that covers all of its pages, in the document's own sentences.

Each point is the most typical sentence of one stretch of pages, so every point has a citation and
none can be invented.
"""

import math
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from pagelens.answering.quotes import Quote
from pagelens.answering.verdict import Verdict
from pagelens.errors import check_stop
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.retrieval import references
from pagelens.retrieval.query import encode_alone
from pagelens.retrieval.ranked import RankedPage, RankedPassage, Retrieved
from pagelens.retrieval.retriever import Request
from pagelens.text.passages import Passage
from pagelens.text.statements import Statement
from pagelens.text.terms import terms

_REQUEST_WORDS = re.compile(
    r"\b(summar\w+|overview|(main|key) \w+|document|report|paper|pdf|file|deck|book|manual)\b",
    re.IGNORECASE,
)
_POINTS = 7
_PAGES_READ_A_POINT = 40
"""Longer stretches are sampled evenly."""


class Point(NamedTuple):
    page: Page
    passage: Passage
    statement: Statement


def summarise(request: Request, index: PageIndex) -> tuple[Retrieved, Verdict]:
    """The summary, with its pages in the place of retrieved ones."""
    points = _points(_chosen_pages(request), request.stop)
    query = encode_alone(request.text, index, request.stop)
    quotes: dict[Page, Quote] = {}
    lines = []
    for page, passage, statement in points:
        quotes.setdefault(page, Quote(RankedPassage(page, passage, 0.0, None), (statement,)))
        quotes[page] = replace(quotes[page], others=(*quotes[page].others, statement))
        lines.append(f"{statement.text} [{list(quotes).index(page) + 1}]")
    # The words of "summarise this" match nothing in particular, so these pages have no heat.
    no_cosines, no_patches = query.vectors[:, :0], torch.empty(0, 4)
    kept = tuple(RankedPage(page, 1.0, no_cosines, no_patches, ()) for page in quotes)
    scores = {page.ref: float(page in quotes) for page in request.pages}
    retrieved = Retrieved(query, kept, scores, {}, 0)
    if references.names_an_absent_page(request.text, request.pages):
        return retrieved, Verdict(None, tuple(quotes.values()), "No page searched has that number.")
    return retrieved, Verdict("\n".join(lines) or None, tuple(quotes.values()))


def _chosen_pages(request: Request) -> Sequence[Page]:
    """The pages or the section that the request names, else all."""
    if named := references.surely_named(references.named_pages(request.text, request.pages)):
        return [request.pages[at] for at in named]
    topic = _REQUEST_WORDS.sub(" ", request.text)
    sections = references.in_named_section(topic, request.pages)
    if sections.any():
        return [page for page, inside in zip(request.pages, sections, strict=True) if inside]
    return request.pages


def _points(pages: Sequence[Page], stop: threading.Event | None) -> list[Point]:
    """In document order."""
    step = math.ceil(len(pages) / (_POINTS * _PAGES_READ_A_POINT))
    every = []
    for page in pages[::step]:
        check_stop(stop)
        every += [Point(page, part, one) for part in page.passages for one in part.statements]
    # What recurs word for word is a running header or a disclaimer.
    repeats = Counter(point.statement.text for point in every)
    every = [point for point in every if repeats[point.statement.text] <= 2] or every
    sentences = [point for point in every if _is_prose(point.statement)]
    if len(sentences) < _POINTS:
        sentences = [point for point in every if len(terms(point.statement.text)) >= 3] or every
    if not sentences:
        return []

    bags = [set(terms(point.statement.text)) for point in sentences]
    overall = Counter(term for bag in bags for term in bag)
    chosen: list[Point] = []
    covered: set[str] = set()
    count = min(_POINTS, math.ceil(len(sentences) / 2))
    for stretch in np.array_split(np.arange(len(sentences)), count):
        local = Counter(term for at in stretch for term in bags[at])
        weights = {
            term: math.log(seen) * math.log(len(bags) / overall[term] + 1) / (1 + (term in covered))
            for term, seen in local.items()
            if not term[0].isdigit()
        }
        scores = [
            sum(weights.get(term, 0) for term in sorted(bags[at])) / (len(bags[at]) + 6)
            for at in stretch
        ]
        best = stretch[int(np.argmax(scores))]
        chosen.append(sentences[best])
        covered |= bags[best]
    return chosen


def _is_prose(statement: Statement) -> bool:
    text = statement.text
    return (
        statement.row is None
        and 8 <= len(text.split()) <= 50
        and text[0].isupper()
        and text.endswith(".")
        and sum(map(str.islower, text)) > 0.6 * len(text)
    )
