"""The support check for a larger model, which may count, calculate and read charts."""

import re

from pagelens.answering.instructions import DECLINED
from pagelens.answering.intent import Intent
from pagelens.answering.quotes import closest_quote, occurrences
from pagelens.answering.verdict import NOT_FOUND, UNQUOTED, Verdict
from pagelens.retrieval.ranked import Retrieved
from pagelens.text.terms import terms

_WORKED_OUT = re.compile(r"\d|^(yes|no)\b", re.IGNORECASE)


def reasoned_verdict(answer: str, intent: Intent, retrieved: Retrieved) -> Verdict:
    """Its answer need not be a quote, but may not name what is on none of its pages."""
    if not answer or DECLINED.lower() in answer.lower():
        return NOT_FOUND
    for ranked in retrieved.passages:
        for quote in occurrences(answer, ranked):
            return Verdict(answer, (quote,))
    pages = [ranked.page for ranked in retrieved.kept]
    said, printed = set(terms(answer)), set(terms(" ".join(page.content.text for page in pages)))
    if intent is Intent.EXPLANATION and retrieved.passages and len(said & printed) * 2 > len(said):
        return Verdict(answer, (closest_quote(retrieved.passages[0], retrieved),))
    has_pictures = any(page.content.pictures or not page.words for page in pages)
    if (
        has_pictures
        or said <= printed
        or (intent is not Intent.EXPLANATION and _WORKED_OUT.search(answer))
    ):
        return Verdict(answer, (), UNQUOTED)
    return NOT_FOUND
