"""What speaks for and against a candidate answer."""

import math
import re
from typing import NamedTuple

from pagelens.answering import premises
from pagelens.answering.candidates import Candidate, is_same
from pagelens.answering.kinds import is_of_another_kind
from pagelens.answering.quotes import Quote
from pagelens.answering.reader import Reading
from pagelens.retrieval.ranked import Retrieved
from pagelens.retrieval.references import is_about_the_document
from pagelens.retrieval.subjects import unnamed
from pagelens.text.terms import terms

_FIGURE_WORDS = 5


class Signs(NamedTuple):
    """Each is scaled to lie within about -1 and 1."""

    bias: float
    margin: float
    """The checker's, for the candidate over "no answer"."""
    margin_in_a_table: float
    """The same again for a table row, where the checker is less to be trusted."""
    statement_relevance: float
    """The selector's logit for the sentence or row alone."""
    in_the_best_passage: float
    on_the_cover: float
    """0 unless the question is about the document itself."""
    reader_confidence: float
    """0 unless the reader gave this answer."""
    cell_match: float
    figure_match: float
    """The same again for a figure. A cell of words is less often the whole answer."""
    other_cell_match: float
    """How well the question names another cell of the same table."""
    weakest_word: float
    """Late interaction's cosine for the question's word that the passage matches worst."""
    names_missing: float
    another_year: float
    another_kind: float
    length: float


def signs_of(
    candidate: Candidate, statement_relevance: float, reading: Reading, retrieved: Retrieved
) -> Signs:
    question, quote, text = retrieved.query.text, candidate.quote, candidate.text
    page, named, in_table = quote.ranked.page, quote.ranked.cell, bool(quote.statements[0].row)
    margin = max(candidate.margin, -15) / 10
    is_a_figure = bool(re.search(r"\d", text)) and len(text.split()) <= _FIGURE_WORDS
    return Signs(
        bias=1.0,
        margin=margin,
        margin_in_a_table=margin * in_table,
        statement_relevance=statement_relevance / 10,
        in_the_best_passage=float(quote.ranked is retrieved.passages[0]),
        on_the_cover=float(page.index == 0 and is_about_the_document(question)),
        reader_confidence=reading.confidence * is_same(text, reading.text),
        cell_match=candidate.cell_match**2,
        figure_match=candidate.cell_match * is_a_figure,
        other_cell_match=named.match if named and in_table and not candidate.cell_match else 0.0,
        weakest_word=_weakest_word(quote, retrieved),
        names_missing=_names_missing(unnamed(question, quote.ranked.subject), quote),
        another_year=float(premises.is_of_another_year(question, page.content.text)),
        another_kind=float(is_of_another_kind(question, text)),
        length=math.log(len(text.split())) / 2,
    )


def _names_missing(question: str, quote: Quote) -> float:
    """The share of the question's names that are not on the page or, for a table row, in the row
    and its caption."""
    statement = quote.statements[0]
    scope, weight = quote.ranked.page.content.text, 1
    if row := statement.row:
        scope = f"{statement.topic} {row.label.header} {statement.text}"
        # If the question has no word of this row's label, the missing name was the row's.
        weight += set(terms(row.label.text)).isdisjoint(terms(question))
    names = set(terms(" ".join(premises.names(question))))
    return weight * len(names - set(terms(scope))) / len(names) if names else 0.0


def _weakest_word(quote: Quote, retrieved: Retrieved) -> float:
    page, passage = retrieved.page_of(quote.ranked), quote.ranked.passage
    if len(page.patch_boxes) or not page.cosines.numel():
        return 0.0
    row = quote.statements[0].row
    words = [
        at for one in (*passage.context, *passage.statements) for at in range(one.start, one.end)
    ]
    query = retrieved.query
    best = page.cosines[:, [*words, *(row.header_words if row else ())]].amax(dim=1)
    # A passage that says "we" need not match the company's name.
    asked = set(quote.ranked.addressed(query.text).split())
    is_sought = [
        weight > 0 and query.words[word] in asked
        for weight, word in zip(query.weights.tolist(), query.row_words, strict=True)
    ]
    return float(best[is_sought].min()) if any(is_sought) else 0.0
