"""Documents as analysis sees them, without a model or its index."""

import functools

from pagelens.analysis.sources import Sources
from pagelens.answering.question import PageRef
from pagelens.index.page import Page
from pagelens.text.terms import terms


def sources_of(*transcripts, page_indices=None):
    pages = [
        Page(transcript, PageRef(at, index))
        for at, transcript in enumerate(transcripts)
        for index in page_indices or range(transcript.document.page_count)
    ]
    return Sources(pages, _holds, None)


def _holds(page, wanted):
    held = _terms(page.transcript, page.index)
    return [term in held for term in wanted]


@functools.lru_cache(1000)
def _terms(transcript, page_index):
    return frozenset(terms(transcript.layer(page_index).text))
