"""Which company a document is about. People ask about "Nike", and its annual report says "we"."""

import re
import threading
from collections.abc import Sequence

from pagelens.index.page import Page
from pagelens.models.selector import Selector

_COMPANY = re.compile(
    r"\b(?!(?i:the|our|this|an?) )((?:[A-Z\d][\w&'’-]+(?:\.(?i:com))?,? ){1,4}?)"
    r"(?=[A-Z]|plc)(?i:inc|incorporated|corp|corporation|company|co|ltd|limited|plc|llc|gmbh|ag)\b"
)
_COVER_PAGES = 2
_SELF = [
    (re.compile(r"\b([Ww]e|[Oo]ur)\b"), "we", "our"),
    (re.compile(r"\b[Tt]he (Company|Group)\b"), "the company", "the company's"),
]


def subjects(pages: Sequence[Page]) -> dict[int, re.Pattern[str]]:
    """By document, a pattern for the first company that its cover names."""
    found = {}
    for page in pages:
        document = page.ref.document_index
        is_cover = page.index < _COVER_PAGES and document not in found
        if is_cover and (company := _COMPANY.search(page.content.text)):
            found[document] = _pattern(re.findall(r"(?<![.\w])[\w&'’-]+", company[1]))
    return found


def as_addressed(question: str, subject: re.Pattern[str] | None, text: str) -> str:
    """The question with the subject called what the text calls it."""
    spoken = next((names for speaks, *names in _SELF if speaks.search(text)), None)
    if subject is None or spoken is None or subject.search(text):
        return question
    return subject.sub(lambda name: spoken[bool(name[1])], question)


def relevances(
    selector: Selector,
    question: str,
    texts: Sequence[tuple[re.Pattern[str] | None, str]],
    stop: threading.Event | None,
) -> list[float]:
    """The selector's logit for each text, given with its document's subject."""
    pairs = [(as_addressed(question, subject, text), text) for subject, text in texts]
    scores: dict[tuple[str, str], float] = {}
    for wording in dict.fromkeys(asked for asked, _ in pairs):
        alike = list(dict.fromkeys(pair for pair in pairs if pair[0] == wording))
        logits = selector.relevances(wording, [text for _, text in alike], stop)
        scores |= dict(zip(alike, logits, strict=True))
    return [scores[pair] for pair in pairs]


def unnamed(question: str, subject: re.Pattern[str] | None) -> str:
    """Every table of a document is about its subject, so none needs to name it."""
    return subject.sub("", question) if subject else question


def _pattern(words: list[str]) -> re.Pattern[str]:
    """The whole name in any case, or its start with a capital: "General" is also a plain word."""
    first, *others = map(re.escape, words)
    start = f"(?<= )(?=[A-Z])(?i:{first}{''.join(f'(?: {word})?' for word in others)})"
    return re.compile(rf"\b(?:(?i:{' '.join([first, *others])})|{start})\b(['’]s)?(?! [A-Z][a-z])")
