"""From retrieved pages to drafts, and then to a verdict that suits the model."""

import re
import threading
from collections.abc import Iterator

from pagelens.answering import premises, support
from pagelens.answering.answer import Draft
from pagelens.answering.candidates import Candidate, candidates, worth_checking
from pagelens.answering.explanations import quoted_explanation
from pagelens.answering.intent import Intent, intent_of
from pagelens.answering.quotes import Quote, closest_quote, occurrences
from pagelens.answering.reader import DECLINED, Reader, Reading
from pagelens.answering.verdict import NOT_FOUND, Verdict
from pagelens.errors import check_stop
from pagelens.index.page_index import PageIndex
from pagelens.models.checker import Checker
from pagelens.models.selector import Selector
from pagelens.retrieval.ranked import Retrieved
from pagelens.settings import Settings
from pagelens.text.terms import terms

_LEAST_CONFIDENCE_IN_A_PICTURE = 0.6
_SCALE = re.compile(r"\bin (thousands|millions|billions)\b", re.IGNORECASE)
_WORKED_OUT = re.compile(r"\d|^(yes|no)\b", re.IGNORECASE)
_UNQUOTED = "The pages do not say this in so many words, so check it against what is lit up."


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
            yield _reasoned(reading.text, intent, retrieved)
        elif from_picture:
            is_sure = reading.text and reading.confidence >= _LEAST_CONFIDENCE_IN_A_PICTURE
            yield Verdict(reading.text.rstrip("."), (), _UNQUOTED) if is_sure else NOT_FOUND
        else:
            yield self._quoted(*self.weigh(reading, retrieved, settings, stop))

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

    @staticmethod
    def _quoted(found: list[Candidate], signs: list[support.Signs]) -> Verdict:
        best = support.supported([candidate.text for candidate in found], signs)
        if best is None or best[1] < support.LEAST_PROBABILITY:
            return NOT_FOUND
        chosen = found[best[0]]
        return Verdict(chosen.text + _scale(chosen.quote), (chosen.quote,))


def _doubt(retrieved: Retrieved) -> Verdict | None:
    """A question about someone or something that no page names has no answer here."""
    files = " ".join(ranked.page.transcript.document.name for ranked in retrieved.kept)
    name = premises.unknown_name(retrieved.query.text, retrieved.rarity, files)
    if name is None or any(ranked.page.content.problem for ranked in retrieved.kept):
        return None
    return Verdict(None, (), f"No page that was searched mentions {name}.")


def _scale(quote: Quote) -> str:
    """A table's figure means little without the "in millions" above it."""
    row = quote.statements[0].row
    if row is None or not re.fullmatch(r"[$€£¥(\s-]*[\d,]+\)?", quote.answer):
        return ""
    above = quote.text_of(range(max(0, row.header_words.start - 40), row.header_words.stop))
    scales = _SCALE.findall(above)
    is_exempt = re.search(
        r"\bper\b|number of|employees", f"{row.group} {row.label.text}", re.IGNORECASE
    )
    return f" (in {scales[-1].lower()})" if scales and not is_exempt else ""


def _reasoned(answer: str, intent: Intent, retrieved: Retrieved) -> Verdict:
    """A larger model may count, calculate and read charts, so its answer need not be a quote.
    It may not name something that is on none of its pages."""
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
        return Verdict(answer, (), _UNQUOTED)
    return NOT_FOUND
