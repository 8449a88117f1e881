"""Answers "how", "why" and yes-or-no questions with the document's own steps or sentences.

A small model retells steps with gaps and guesses yes or no, and no check could catch it.
"""

import re

from pagelens.answering.intent import Intent
from pagelens.answering.quotes import Quote, share_held
from pagelens.answering.verdict import NOT_FOUND, Verdict
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import RankedPassage, Retrieved
from pagelens.text.statements import Statement

_LEAST_RELEVANCE = -1.0
_STEP = re.compile(r"(\d{1,2}[.)]?|[a-z][.)]|[•●▪■◦*–-]|step \d+)\s", re.IGNORECASE)
_SENTENCE_WORDS = 70
_STEP_WORDS = 200


def quoted_explanation(intent: Intent, retrieved: Retrieved, selector: Selector) -> Verdict:
    question = retrieved.query.text
    scored = [
        (relevance + ranked.relevance + 4 * share_held(one.text, retrieved), ranked, one)
        for ranked in retrieved.passages[:3]
        if ranked.relevance is not None
        for one in ranked.passage.statements
        for relevance in [selector.relevance(question, one.text)]
        if max(relevance, ranked.relevance) >= _LEAST_RELEVANCE
    ]
    if not scored:
        return NOT_FOUND
    _, ranked, best = max(scored, key=lambda triple: triple[0])
    chosen = (
        (best,) if intent is Intent.YES_OR_NO and not best.is_heading else _around(best, ranked)
    )
    text = "".join(one.text + ("\n" if one.ends_line else " ") for one in chosen).strip()
    return Verdict(text, (Quote(ranked, chosen),))


def _around(best: Statement, ranked: RankedPassage) -> tuple[Statement, ...]:
    """From the start of the list that it is in, to the end of the list or of a few sentences."""
    if best.row and len(best.text.split()) > 12:
        return (best,)
    every = [one for passage in ranked.page.passages for one in passage.statements]
    first = last = every.index(best)
    while first and _STEP.match(every[first].text) and _STEP.match(every[first - 1].text):
        first -= 1
    while last + 1 < len(every):
        following = every[last + 1]
        in_a_step = bool(_STEP.match(following.text)) or (
            not every[last].ends_line
            and any(_STEP.match(one.text) for one in every[first : last + 1])
        )
        size = following.end - every[first].start
        has_body = not all(one.is_heading for one in every[first : last + 1])
        ends = following.is_heading and not every[last].text.endswith(":") and size > 12
        if has_body and (
            (ends and not in_a_step) or size > (_STEP_WORDS if in_a_step else _SENTENCE_WORDS)
        ):
            break
        last += 1
    return tuple(every[first : last + 1])
