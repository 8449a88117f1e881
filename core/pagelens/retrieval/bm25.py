"""BM25 over passages.

It is computed for each question from the pages' own term arrays, because the collection changes
with every question's scope and with every page that is indexed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagelens.index.page_index import PageTerms, term_hash
from pagelens.text.synonyms import with_synonyms
from pagelens.text.terms import terms

_K1, _B = 1.2, 0.75
_SYNONYM = 0.6
"""What a synonym counts for, beside the word itself."""


class Lexical(NamedTuple):
    rarity: dict[int, float]
    """By hash, the inverse document frequency of each term of the question that a page holds."""
    passages: dict[tuple[int, int], float]
    """By the page's position and the passage's first word, without the zeros. A passage of average
    length that holds each of those terms once scores 1."""


def bm25(question: str, pages: Sequence[PageTerms]) -> Lexical:
    hashes = np.concatenate([page.hashes for page in pages])
    page_of = np.repeat(np.arange(len(pages)), [len(page.hashes) for page in pages])
    keys = page_of << 32 | np.concatenate([page.passage_starts for page in pages])
    is_first = np.diff(keys, prepend=-1) != 0
    passage_of = np.cumsum(is_first) - 1
    lengths = np.bincount(passage_of)

    scores, rarity = np.zeros(len(lengths)), {}
    for word in sorted(set(terms(question))):
        term, counts = term_hash(word), np.zeros(len(lengths))
        for alike in sorted(with_synonyms({word})):
            found = np.bincount(passage_of[hashes == term_hash(alike)], minlength=len(lengths))
            counts += found * (1.0 if alike == word else _SYNONYM)
        if holders := np.count_nonzero(counts):
            rarity[term] = float(np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5)))
            damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
            scores += rarity[term] * counts * (_K1 + 1) / (counts + damping)
    total = sum(rarity.values())
    scored = zip(keys[is_first].tolist(), scores.tolist(), strict=True)
    return Lexical(rarity, {divmod(key, 1 << 32): score / total for key, score in scored if score})
