"""The support check for a small reader: which candidate the evidence supports, if any.

Each candidate's signs are weighed into log odds against "not in the document". An answer stands
when the candidates that spell it have, together, enough of the probability.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pagelens.answering import premises
from pagelens.answering.candidates import Candidate
from pagelens.answering.quotes import Quote
from pagelens.answering.reader import Reading
from pagelens.retrieval.ranked import Retrieved
from pagelens.text.terms import pieces, stem, terms


class Signs(NamedTuple):
    """Each is scaled to lie within about -1 and 1."""

    bias: float
    margin: float
    """The checker's, for the candidate over "no answer"."""
    margin_in_a_table: float
    """The same again for a table row, where the checker is less to be trusted."""
    statement_relevance: float
    """The selector's logit for the sentence or row alone."""
    reader_confidence: float
    """0 unless the reader gave this answer."""
    cell_match: float
    other_cell_match: float
    """How well the question names another cell of the same table."""
    weakest_word: float
    """Late interaction's cosine for the question's word that the passage matches worst."""
    names_missing: float
    """The share of the question's names that are not on the page."""
    another_year: float
    another_kind: float
    length: float


WEIGHTS = Signs(
    bias=-1.1,
    margin=3.1,
    margin_in_a_table=-0.9,
    statement_relevance=1.3,
    reader_confidence=3.6,
    cell_match=4.5,
    other_cell_match=-2.0,
    weakest_word=1.7,
    names_missing=-2.5,
    another_year=-2.9,
    another_kind=-2.3,
    length=0.6,
)
"""For SmolVLM-500M. tests/benchmarks/support_tuning.py shows how they and the threshold fare."""
LEAST_PROBABILITY = 0.5


def signs_of(
    candidate: Candidate, statement_relevance: float, reading: Reading, retrieved: Retrieved
) -> Signs:
    question, quote, text = retrieved.query.text, candidate.quote, candidate.text
    page_text = quote.ranked.page.content.text
    names = set(terms(" ".join(premises.names(question))))
    named, in_table = quote.ranked.cell, bool(quote.statements[0].row)
    margin = max(candidate.margin, -15) / 10
    return Signs(
        bias=1.0,
        margin=margin,
        margin_in_a_table=margin * in_table,
        statement_relevance=statement_relevance / 10,
        reader_confidence=reading.confidence * is_same(text, reading.text),
        cell_match=candidate.cell_match**2,
        other_cell_match=named.match if named and in_table and not candidate.cell_match else 0.0,
        weakest_word=_weakest_word(quote, retrieved),
        names_missing=len(names - set(terms(page_text))) / len(names) if names else 0.0,
        another_year=float(premises.is_of_another_year(question, page_text)),
        another_kind=float(premises.is_of_another_kind(question, text)),
        length=math.log(len(text.split())) / 2,
    )


def _weakest_word(quote: Quote, retrieved: Retrieved) -> float:
    page, passage = retrieved.page_of(quote.ranked), quote.ranked.passage
    if len(page.patch_boxes) or not page.cosines.numel():
        return 0.0
    row = quote.statements[0].row
    words = [
        at for one in (*passage.context, *passage.statements) for at in range(one.start, one.end)
    ]
    cosines = page.cosines[retrieved.query.weights > 0][
        :, [*words, *(row.header_words if row else ())]
    ]
    return float(cosines.amax(dim=1).min())


def supported(
    texts: Sequence[str], signs: Sequence[Signs], weights: Sequence[float] = WEIGHTS
) -> tuple[int, float] | None:
    """The best candidate's position, and the probability of its answer."""
    odds = [math.exp(sum(w * s for w, s in zip(weights, one, strict=True))) for one in signs]
    together = [
        sum(other for said, other in zip(texts, odds, strict=True) if is_same(text, said))
        for text in texts
    ]
    if not texts:
        return None
    likeliest = texts[together.index(max(together))]
    spellings = [at for at, text in enumerate(texts) if is_same(text, likeliest)]
    return max(spellings, key=odds.__getitem__), max(together) / (1 + sum(odds))


def is_same(one: str, other: str) -> bool:
    """Whether one answer is the other, or the other with a few more words."""
    short, long = sorted((_stems(one), _stems(other)), key=len)
    return bool(short) and short <= long and len(long) <= 2 * len(short) + 2


def _stems(text: str) -> set[str]:
    return set(terms(text)) or set(map(stem, pieces(text)))
