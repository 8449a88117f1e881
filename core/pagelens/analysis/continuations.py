"""The pages on which a page's table, or the section that a question names, goes on."""

import itertools
from collections.abc import Sequence

from pagelens.analysis.tables import Table, tables_on
from pagelens.answering.question import PageRef
from pagelens.index.page import Page
from pagelens.retrieval.references import in_named_section

_MOST_PAGES = 3
_MARGIN_WORDS = 25
"""A running header or footer, and a repeated title."""
_LOW = 0.7


def running_on(page: Page, pages: Sequence[Page], question: str) -> list[PageRef]:
    section = list(itertools.compress(pages, in_named_section(question, pages)))
    if page in section and len(section) <= 1 + _MOST_PAGES:
        return [one.ref for one in section]
    at = pages.index(page)
    pairs = itertools.pairwise(pages[at : at + 1 + _MOST_PAGES])
    return [after.ref for _, after in itertools.takewhile(lambda p: _shares_a_table(*p), pairs)]


def _shares_a_table(page: Page, after: Page) -> bool:
    if after.ref != (page.ref.document_index, page.index + 1):
        return False
    last = _tables(page)[-1:]
    if not last or last[0].box.y1 < _LOW:
        return False
    if sum(word.box.y0 > last[0].box.y1 for word in page.words) > _MARGIN_WORDS:
        return False
    return any(
        len(first.headers) == len(last[0].headers)
        and sum(word.box.y1 < first.box.y0 for word in after.words) <= _MARGIN_WORDS
        for first in _tables(after)[:1]
    )


def _tables(page: Page) -> list[Table]:
    return [table for table in tables_on(page.words) if len(table.rows) > 1]
