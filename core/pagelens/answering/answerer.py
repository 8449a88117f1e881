"""From retrieved pages to drafts, and then to a verdict that suits the model."""

import threading
from collections.abc import Iterator

from pagelens.answering import premises, support, working_out
from pagelens.answering.answer import Draft
from pagelens.answering.candidates import Candidate, candidates, worth_checking
from pagelens.answering.explanations import quoted_explanation
from pagelens.answering.intent import Intent, intent_of
from pagelens.answering.reader import Reader, Reading
from pagelens.answering.reasoned_support import reasoned_verdict
from pagelens.answering.signs import Signs, signs_of
from pagelens.answering.verdict import NOT_FOUND, UNQUOTED, Verdict
from pagelens.index.page_index import PageIndex
from pagelens.models.checker import Checker
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import Retrieved
from pagelens.retrieval.subjects import relevances, unnamed
from pagelens.settings import Settings

_LEAST_CONFIDENCE_IN_A_PICTURE = 0.6


class Answerer:
    def __init__(self, index: PageIndex, selector: Selector, checker: Checker | None) -> None:
        """A model that must quote its evidence comes with a checker."""
        self._index = index
        self._reader = Reader(index)
        self._selector = selector
        self._checker = checker

    def answer(
        self, question: str, retrieved: Retrieved, settings: Settings, stop: threading.Event | None
    ) -> Iterator[Draft | Verdict]:
        intent = Intent.FACT if settings.reference else intent_of(question)
        must_quote = self._checker is not None and not settings.reference
        from_picture = must_quote and self._index.is_picture(retrieved.kept[0].page)
        if must_quote and not from_picture:
            if doubt := _doubt(retrieved):
                yield doubt
                return
            if intent is not Intent.FACT:
                yield quoted_explanation(intent, retrieved, self._selector, stop)
                return

        reading = Reading("", 0.0)
        asked = Intent.FACT if must_quote else intent
        if must_quote and retrieved.passages:
            question = retrieved.passages[0].addressed(question)
        for reading in self._reader.read(question, asked, retrieved, settings, stop):
            yield Draft(reading.text)

        if settings.reference:
            yield Verdict(reading.text or None)
        elif not must_quote:
            yield reasoned_verdict(reading.text, intent, retrieved)
        elif from_picture:
            is_sure = reading.text and reading.confidence >= _LEAST_CONFIDENCE_IN_A_PICTURE
            yield Verdict(reading.text.rstrip("."), (), UNQUOTED) if is_sure else NOT_FOUND
        else:
            yield _quoted(retrieved.query.text, *self.weigh(reading, retrieved, settings, stop))

    def weigh(
        self,
        reading: Reading,
        retrieved: Retrieved,
        settings: Settings,
        stop: threading.Event | None,
    ) -> tuple[list[Candidate], list[Signs]]:
        assert self._checker is not None
        question, passages = retrieved.query.text, worth_checking(retrieved.passages)
        only_the_reading = settings.ocr_tokens != "selected"
        found = candidates(question, reading.text, passages, self._checker, only_the_reading, stop)
        said = [(one.quote.ranked.subject, one.quote.said) for one in found]
        logits = relevances(self._selector, question, said, stop)
        pairs = zip(found, logits, strict=True)
        return found, [signs_of(one, logit, reading, retrieved) for one, logit in pairs]


def _quoted(question: str, found: list[Candidate], signs: list[Signs]) -> Verdict:
    best = support.supported(found, signs, support.shipped_weights())
    if working_out.is_left_undone(question, best.candidate.quote.said if best else ""):
        return Verdict(None, (), working_out.NOTE)
    if best is None:
        return NOT_FOUND
    if premises.is_redone(question, best.candidate.quote.said):
        best = best._replace(needs_its_sentence=True)
    return Verdict(best.answer, (best.candidate.quote,))


def _doubt(retrieved: Retrieved) -> Verdict | None:
    """A question about someone or something that no page names has no answer here."""
    pages = [ranked.page for ranked in retrieved.kept]
    nearby = " ".join(f"{page.transcript.document.name} {page.content.text}" for page in pages)
    subject = retrieved.passages[0].subject if retrieved.passages else None
    question = unnamed(retrieved.query.text, subject)
    name = premises.unknown_name(question, retrieved.rarity, nearby)
    if name is None or any(page.content.problem for page in pages):
        return None
    return Verdict(None, (), f"No page that was searched mentions {name}.")
