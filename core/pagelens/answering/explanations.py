"""Answers "how", "why" and yes-or-no questions with the document's own steps or sentences.

A small model retells steps with gaps and guesses yes or no, and no check could catch it.
"""

import re
import threading

from pagelens.answering.extent import extent, whole_sentence
from pagelens.answering.intent import Intent
from pagelens.answering.quotes import Quote, share_held
from pagelens.answering.verdict import NOT_FOUND, Verdict
from pagelens.answering.yes_or_no import yes_or_no
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import RankedPassage, Retrieved
from pagelens.retrieval.references import is_named_caption
from pagelens.retrieval.subjects import relevances, unnamed
from pagelens.text.passages import Passage
from pagelens.text.statements import Statement
from pagelens.text.terms import terms

_ABOUT_A_FIGURE = frozenset(terms("figure fig table chart exhibit title caption shown"))
_UNDECIDED = "This is the closest sentence. It does not say yes or no in the question's own words."
_PASSAGES = 5
_LEAST_RELEVANCE = -1.0
_WHY = re.compile(r"\b(why|reasons?|caused?|drove)\b", re.IGNORECASE)
_REASON = re.compile(
    r"\b(because|due to|owing to|since|driven by|result(s|ed)? (of|from|in)|reflect\w*|reasons?"
    r"|caused?|attribut\w+ to|so that|in order to|therefore|thus)\b",
    re.IGNORECASE,
)
_POINTER = re.compile(r"^\W*(for (more|details|further)\b|see |refer to )|\.{5}", re.IGNORECASE)


def quoted_explanation(
    intent: Intent, retrieved: Retrieved, selector: Selector, stop: threading.Event | None
) -> Verdict:
    question = retrieved.query.text
    if set(terms(question)) <= _ABOUT_A_FIGURE | set(re.findall(r"\d+(?:\.\d+)*", question)):
        for ranked in retrieved.passages:
            for one in ranked.passage.statements:
                if is_named_caption(question, one.text):
                    return Verdict(one.text, (Quote(ranked, (one,)),))
    found = _best_statement(retrieved, selector, stop)
    if found is None:
        return NOT_FOUND
    ranked, best = found
    if intent is Intent.YES_OR_NO and not best.is_heading:
        word = yes_or_no(unnamed(question, ranked.subject), best.text)
        quotes = (Quote(ranked, (best,)),)
        return (
            Verdict(f"{word}. {best.text}", quotes)
            if word
            else Verdict(best.text, quotes, _UNDECIDED)
        )
    chosen = extent(best, ranked.page.passages, is_brief=bool(_WHY.search(question)))
    return Verdict(Passage(chosen, ()).text, (Quote(ranked, chosen),))


def _best_statement(
    retrieved: Retrieved, selector: Selector, stop: threading.Event | None
) -> tuple[RankedPassage, Statement] | None:
    question = retrieved.query.text
    places = [
        (ranked, ranked.relevance, one, whole_sentence(at, ranked.passage.statements))
        for ranked in retrieved.passages[:_PASSAGES]
        if ranked.relevance is not None
        for at, one in enumerate(ranked.passage.statements)
        if ranked is retrieved.passages[0] or share_held(one.text, retrieved)
    ]
    texts = [(ranked.subject, text) for ranked, _, _, text in places]
    scored = []
    for (ranked, of_passage, one, text), own in zip(
        places, relevances(selector, question, texts, stop), strict=True
    ):
        if max(own, of_passage) >= _LEAST_RELEVANCE:
            gives_a_reason = bool(_WHY.search(question) and _REASON.search(text))
            cues = 2 * gives_a_reason - 5 * bool(_POINTER.search(text))
            scored.append((own + of_passage + 4 * share_held(text, retrieved) + cues, ranked, one))
    return max(scored, key=lambda triple: triple[0])[1:] if scored else None
