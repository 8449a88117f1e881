"""Answers "how", "why" and yes-or-no questions with the document's own steps or sentences.

A small model retells steps with gaps and guesses yes or no, and no check could catch it.
"""

import re

from pagelens.answering.intent import Intent
from pagelens.answering.quotes import Quote, share_held
from pagelens.answering.verdict import NOT_FOUND, Verdict
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import RankedPassage, Retrieved
from pagelens.retrieval.references import is_named_caption
from pagelens.text.statements import Statement
from pagelens.text.terms import terms

_ABOUT_A_FIGURE = frozenset(terms("figure fig table chart exhibit title caption shown"))
_LEAST_RELEVANCE = -1.0
_STEP = re.compile(r"(\d{1,2}[.)]?|[a-z][.)]|[•●▪■◦*–-]|step \d+)\s", re.IGNORECASE)
_NUMBERED = re.compile(r"(step )?\d{1,2}[.):]?\s", re.IGNORECASE)
_FEWEST_WORDS, _LEADING_WORDS, _SENTENCE_WORDS, _STEP_WORDS = 20, 35, 55, 180


def quoted_explanation(intent: Intent, retrieved: Retrieved, selector: Selector) -> Verdict:
    question = retrieved.query.text
    if set(terms(question)) <= _ABOUT_A_FIGURE | set(re.findall(r"\d+(?:\.\d+)*", question)):
        for ranked in retrieved.passages:
            for one in ranked.passage.statements:
                if is_named_caption(question, one.text):
                    return Verdict(one.text, (Quote(ranked, (one,)),))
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
    """The statement with what leads up to it, and on to the end of its steps or a few sentences."""
    if best.row and len(best.text.split()) > _FEWEST_WORDS / 2:
        return (best,)
    every = [one for passage in ranked.page.passages for one in passage.statements]
    first = last = every.index(best)
    while first and _NUMBERED.match(every[first].text) and _NUMBERED.match(every[first - 1].text):
        first -= 1
    while first and not every[first].is_heading and _leads_up(every[first - 1], best, ranked):
        first -= 1
    while last + 1 < len(every):
        following, so_far = every[last + 1], every[first : last + 1]
        in_steps = any(_STEP.match(one.text) for one in so_far) and not every[last].ends_line
        is_a_step = in_steps or bool(_STEP.match(following.text))
        size = every[last].end - best.start
        is_complete = not (every[last].is_heading or every[last].text.endswith(":"))
        new_topic = following.is_heading and is_complete and size > _FEWEST_WORDS and not is_a_step
        if new_topic or size > (_STEP_WORDS if is_a_step else _SENTENCE_WORDS):
            break
        last += 1
    return tuple(every[first : last + 1])


def _leads_up(earlier: Statement, best: Statement, ranked: RankedPassage) -> bool:
    is_near = ranked.passage.start <= earlier.start and best.start - earlier.start <= _LEADING_WORDS
    return is_near and earlier.row is None
