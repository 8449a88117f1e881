"""One question, from the queue to its answer."""

import dataclasses
import threading
from typing import Literal

from PySide6.QtCore import QObject, Signal

from pagelens.analysis.results import Citation, Operand
from pagelens.answering.answer import Answer, Draft, Evidence, Ranking
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange, Source

Stage = Literal["queued", "searching", "reading", "done"]


class Turn(QObject):
    changed = Signal()
    ranked = Signal()
    """The evidence has arrived, or was replaced by the answer's."""

    def __init__(self, exchange: Exchange, stage: Stage, *, kept_elsewhere: bool = False) -> None:
        super().__init__()
        self.kept_elsewhere = kept_elsewhere
        self.exchange = exchange
        self.stage = stage
        self.ranking: Ranking | None = exchange.answer
        self.draft = ""
        """Unchecked words. Empty once the turn is done, however it ended."""
        self.stop = threading.Event()
        self.early = False
        """Asked before every page had been read. If it finds nothing, it is asked again then."""
        # Every paint asks, and a complete list can have evidence on thousands of pages.
        self._by_page: dict[str, dict[int, tuple[int, Evidence]]] = {}

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return self.ranking.evidence if self.ranking else ()

    @property
    def will_look_again(self) -> bool:
        answered = self.exchange.answer is not None
        return self.early and answered and not wording.found_something(self.exchange)

    @property
    def has_heat(self) -> bool:
        """Pages that were found by going through their words have none."""
        return any(evidence.heatmap.boxes for evidence in self.evidence)

    @property
    def operands(self) -> list[tuple[int | None, Operand]]:
        """Each with the part of the question that it belongs to, if that has parts."""
        calculations = wording.calculations(self.exchange).items()
        return [(part, operand) for part, each in calculations for operand in each.operands]

    @property
    def items(self) -> tuple[Citation, ...]:
        """Of a complete list."""
        answer = self.exchange.answer
        return answer.listing.items if answer and answer.listing else ()

    def citation(self, index: int) -> Citation | None:
        """Of an operand or an item."""
        return self.items[index] if self.items else self.operands[index][1].citation

    def source_of(self, evidence: Evidence) -> Source:
        return self.exchange.sources[evidence.document_index]

    def evidence_in(self, source: Source) -> dict[int, tuple[int, Evidence]]:
        """By page index, with its position. Nothing from an earlier version of the file."""
        if source.content_hash not in self._by_page:
            self._by_page[source.content_hash] = {
                evidence.page - 1: (position, evidence)
                for position, evidence in enumerate(self.evidence)
                if self.source_of(evidence).content_hash == source.content_hash
            }
        return self._by_page[source.content_hash]

    def concerns(self, source: Source) -> bool:
        return any(map(source.same_document, self.exchange.sources))

    def start(self, *, early: bool) -> None:
        self.stage, self.early = "searching", early
        self.changed.emit()

    def queue_again(self) -> None:
        self.exchange = dataclasses.replace(self.exchange, answer=None)
        self.stage = "queued"
        self.changed.emit()

    def settle(self) -> None:
        """What it has found so far is final."""
        self.early = False
        self.changed.emit()

    def take(self, result: Ranking | Draft) -> None:
        if isinstance(result, Draft):
            self.draft = result.text
        else:
            self.ranking, self.stage, self._by_page = result, "reading", {}
            if isinstance(result, Answer):
                self.exchange = dataclasses.replace(self.exchange, answer=result)
                self.stage, self.draft = "done", ""
            self.ranked.emit()
        self.changed.emit()

    def give_up(self, problem: str) -> None:
        self.stop.set()
        self.exchange = dataclasses.replace(self.exchange, problem=problem)
        self.stage, self.draft = "done", ""
        self.changed.emit()
