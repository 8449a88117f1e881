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
from pagelens.answering.verdict import NOT_FOUND, UNQUOTED, Verdict
from pagelens.errors import check_stop
from pagelens.index.page_index import PageIndex
from pagelens.models.checker import Checker
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import Retrieved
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
                yield quoted_explanation(intent, retrieved, self._selector)
                return

        reading = Reading("", 0.0)
        asked = Intent.FACT if must_quote else intent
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
    ) -> tuple[list[Candidate], list[support.Signs]]:
        assert self._checker is not None
        question, passages = retrieved.query.text, worth_checking(retrieved.passages)
        only_the_reading = settings.ocr_tokens != "selected"
        found = candidates(question, reading.text, passages, self._checker, only_the_reading, stop)
        relevance: dict[str, float] = {}
        signs = []
        for candidate in found:
            check_stop(stop)
            said = " ".join(one.text for one in candidate.quote.statements)
            if said not in relevance:
                relevance[said] = self._selector.relevance(question, said)
            signs.append(support.signs_of(candidate, relevance[said], reading, retrieved))
        return found, signs


def _quoted(question: str, found: list[Candidate], signs: list[support.Signs]) -> Verdict:
    best = support.supported([candidate.text for candidate in found], signs)
    chosen = found[best[0]] if best and best[1] >= support.LEAST_PROBABILITY else None
    stated = " ".join(one.text for one in chosen.quote.statements) if chosen else ""
    if working_out.is_left_undone(question, stated):
        return Verdict(None, (), working_out.NOTE)
    return Verdict(chosen.text + chosen.quote.scale, (chosen.quote,)) if chosen else NOT_FOUND


def _doubt(retrieved: Retrieved) -> Verdict | None:
    """A question about someone or something that no page names has no answer here."""
    pages = [ranked.page for ranked in retrieved.kept]
    nearby = " ".join(f"{page.transcript.document.name} {page.content.text}" for page in pages)
    name = premises.unknown_name(retrieved.query.text, retrieved.rarity, nearby)
    if name is None or any(page.content.problem for page in pages):
        return None
    return Verdict(None, (), f"No page that was searched mentions {name}.")
