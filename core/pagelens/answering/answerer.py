"""From retrieved pages to drafts, and then a verdict."""

import threading
from collections.abc import Iterator

from pagelens.answering.answer import Draft
from pagelens.answering.intent import Intent
from pagelens.answering.quotes import occurrences
from pagelens.answering.reader import Reader, Reading
from pagelens.answering.support import Verdict
from pagelens.index.page_index import PageIndex
from pagelens.models.checker import Checker
from pagelens.retrieval.ranked import Retrieved
from pagelens.settings import Settings


class Answerer:
    def __init__(self, index: PageIndex, checker: Checker | None) -> None:
        self._reader = Reader(index)
        self._checker = checker

    def answer(
        self, question: str, retrieved: Retrieved, settings: Settings, stop: threading.Event | None
    ) -> Iterator[Draft | Verdict]:
        reading = Reading("", 0.0)
        for reading in self._reader.read(question, Intent.FACT, retrieved, settings, stop):
            yield Draft(reading.text)
        for ranked in self._reader.selected(retrieved, settings):
            if self._checker and self._checker.best_span(question, ranked.passage.text).margin < 0:
                continue
            for quote in occurrences(reading.text, ranked):
                yield Verdict(reading.text.rstrip("."), (quote,))
                return
        yield Verdict(None)
