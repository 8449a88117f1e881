"""The support check for a small reader: which candidate the evidence supports, if any.

Each candidate's signs are weighed into log odds against "not in the document". An answer stands
when the candidates that spell it have, together, enough of the probability.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pagelens.answering import premises
from pagelens.answering.candidates import Candidate
from pagelens.answering.quotes import share_held
from pagelens.answering.reader import Reading
from pagelens.index.page_index import term_hash
from pagelens.retrieval.ranked import Retrieved
from pagelens.text.terms import pieces, stem, terms


class Signs(NamedTuple):
    """Each is scaled to lie within about -1 and 1."""

    bias: float
    margin: float
    relevance: float
    behind_best_passage: float
    statement_relevance: float
    reader_agrees: float
    reader_confidence: float
    cell_match: float
    unmatched_cell: float
    held_by_statement: float
    held_by_passage: float
    absent_from_document: float
    names_missing: float
    another_year: float
    another_kind: float
    share_unasked: float
    repeats_question: float
    length: float
    repeated_cell: float
    column_unnamed: float


WEIGHTS = Signs(0, 4, 1, -2, 1, 1, 1, 4, -1, 1, 1, -1, -1, -3, -3, -1, -1, 0, 0, 0)
"""Tuned with tests/benchmarks/support_tuning.py."""
LEAST_PROBABILITY = 0.45


def signs_of(
    candidate: Candidate, statement_relevance: float, reading: Reading, retrieved: Retrieved
) -> Signs:
    question, quote, text = retrieved.query.text, candidate.quote, candidate.text
    ranked, row = quote.ranked, quote.statements[0].row
    asked, names = set(terms(question)), set(terms(" ".join(premises.names(question))))
    said = " ".join(one.text for one in quote.statements)
    # A row names every year of its table, and only its own column's counts.
    column = [c.header for c in row.cells if c.start in (quote.answer_words or ())] if row else []
    dated = f"{row.label.text} {column[0]}" if row and column else said
    agrees = is_same(text, reading.text)
    own = set(terms(text))
    return Signs(
        bias=1.0,
        margin=max(candidate.margin, -15) / 10,
        relevance=(-11 if ranked.relevance is None else ranked.relevance) / 10,
        behind_best_passage=min(retrieved.passages[0].score - ranked.score, 5) / 3,
        statement_relevance=statement_relevance / 10,
        reader_agrees=float(agrees),
        reader_confidence=reading.confidence * agrees,
        cell_match=candidate.cell_match**2,
        unmatched_cell=float(bool(column) and not candidate.cell_match),
        held_by_statement=share_held(said, retrieved),
        held_by_passage=share_held(ranked.passage.text, retrieved),
        absent_from_document=_share(
            asked, {t for t in asked if term_hash(t) not in retrieved.rarity}
        ),
        names_missing=_share(names, names - set(terms(ranked.page.content.text))),
        another_year=float(premises.is_of_another_year(question, dated)),
        another_kind=float(premises.is_of_another_kind(question, text)),
        share_unasked=float(premises.is_a_share_unasked(question, text)),
        repeats_question=_share(own, own & asked),
        length=math.log(len(text.split())) / 2,
        repeated_cell=math.log(
            max(
                1,
                sum(
                    bool(p.cell and p.cell.match > 0.5 and is_same(p.cell.cell.text, text))
                    for p in retrieved.passages
                ),
            )
        ),
        column_unnamed=float(
            bool(column and len(row.cells) > 1 and not set(terms(column[0])) & asked)
        ),
    )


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


def _share(whole: set[str], part: set[str]) -> float:
    return len(part) / len(whole) if whole else 0.0
