"""The support check for a small reader: which candidate the evidence supports, if any.

Each candidate's signs are weighed into log odds against "not in the document". An answer stands
when the candidates that spell it have, together, enough of the probability. Where only their
sentence has, the answer is that sentence, which cannot misstate the document as a few words can.
"""

import functools
import json
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from pagelens.answering.candidates import Candidate, is_same
from pagelens.answering.signs import Signs

WEIGHTS_FILE = files("pagelens_resources") / "smolvlm-500m-support.json"
"""Written by tests/benchmarks/support_tuning.py."""
LEAST_PROBABILITY = 0.4

_SENTENCE_ALLOWANCE = 0.1
"""How much less a whole sentence needs."""
_RIVALS = 0.1
"""The probability of other words in the same sentence at which the choice is left to the user."""
_SENTENCE_WORDS = 70


class Support(NamedTuple):
    candidate: Candidate
    needs_its_sentence: bool

    @property
    def answer(self) -> str:
        quote = self.candidate.quote
        return quote.said if self.needs_its_sentence else self.candidate.text + quote.scale


@functools.cache
def shipped_weights() -> Signs:
    return Signs(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def supported(
    found: Sequence[Candidate],
    signs: Sequence[Signs],
    weights: Signs,
    least: float = LEAST_PROBABILITY,
) -> Support | None:
    if not found:
        return None
    odds = [math.exp(sum(w * s for w, s in zip(weights, one, strict=True))) for one in signs]
    chances = [one / (1 + sum(odds)) for one in odds]
    alike = (
        [at for at, other in enumerate(found) if other is one or is_same(one.text, other.text)]
        for one in found
    )
    spellings = max(alike, key=lambda places: sum(chances[at] for at in places))
    probability = sum(chances[at] for at in spellings)
    best = found[max(spellings, key=chances.__getitem__)]
    statement = best.quote.statements[0]
    if statement.row or len(best.quote.said.split()) > _SENTENCE_WORDS:
        return Support(best, False) if probability >= least else None
    rivals = sum(
        chances[at]
        for at, other in enumerate(found)
        if at not in spellings and other.quote.statements[0] is statement
    )
    if probability >= least and rivals < _RIVALS:
        return Support(best, False)
    return Support(best, True) if probability + rivals >= least - _SENTENCE_ALLOWANCE else None
