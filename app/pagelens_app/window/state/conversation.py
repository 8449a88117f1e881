"""Every turn about the open documents, and the queue of those not yet answered."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from pagelens.answering.answer import Draft, Ranking
from pagelens.answering.question import Question, Scope
from pagelens.conversations.corrections import with_operand
from pagelens.conversations.exchange import Exchange, Source
from pagelens.conversations.store import ConversationStore
from pagelens.errors import InputError
from pagelens_app.window.state.history import history_for
from pagelens_app.window.state.limits import scope_of
from pagelens_app.window.state.model_status import ModelStatus
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.turn import Turn
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.crew import Crew

STOPPED = "Stopped."


class Conversation(QObject):
    """A turn that spans several documents is in the conversation of each.

    From `ask` to `_failed`, the methods stand in the order in which a question meets them.
    """

    turns_changed = Signal()
    asked = Signal(object)
    ranked = Signal(object)
    """The Turn whose evidence has arrived, for the Spotlight to light."""
    corrected = Signal(object)
    busy_changed = Signal()

    def __init__(
        self, workspace: Workspace, model: ModelStatus, crew: Crew, store: ConversationStore
    ) -> None:
        super().__init__()
        self.turns: list[Turn] = []
        self._workspace, self._model, self._crew, self._store = workspace, model, crew, store
        self._request = 0
        self._running: Turn | None = None
        workspace.added.connect(self._load)
        workspace.removed.connect(self._document_closed)
        workspace.forgotten.connect(self._forget)
        workspace.progressed.connect(self._look_again)
        model.changed.connect(self._start_next)
        crew.engine.produced.connect(self._produced)
        crew.engine.ask_failed.connect(self._failed)

    @property
    def unfinished(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.stage != "done"]

    def about(self, tab: OpenDocument | None) -> list[Turn]:
        return [turn for turn in self.turns if tab and turn.concerns(tab.source)]

    def ask(self, text: str, tabs: Sequence[OpenDocument], scope: Scope | None = None) -> Turn:
        """The scope is the documents' present limits unless given. Raises InputError."""
        question = Question(text.strip(), scope or scope_of([tab.limits for tab in tabs]))
        if not tabs:
            raise InputError("Open a document first.")
        for tab in tabs:
            if tab.gone:
                raise InputError(tab.gone)
        exchange = Exchange(question.text, tuple(tab.source for tab in tabs), question.scope)
        turn = Turn(exchange, "queued")
        self.turns.append(turn)
        self.turns_changed.emit()
        self.asked.emit(turn)
        self._start_next()
        return turn

    def _start_next(self) -> None:
        unfinished = self.unfinished
        if self._running not in unfinished:
            self._running = None
        if self._running is None and unfinished:
            if self._model.stage == "failed":
                self.stop(reason=self._model.problem)
            elif self._model.stage == "ready":
                self._start(unfinished[0])
        self.busy_changed.emit()

    def _start(self, turn: Turn) -> None:
        """The engine's thread replies to `_produced` or `_failed`."""
        exchange = turn.exchange
        tabs = self._tabs_of(turn)
        history = history_for(exchange, self.turns[: self.turns.index(turn)])
        question = Question(exchange.question, exchange.scope, history)
        self._running = turn
        self._request += 1
        self._crew.engine.ask(self._request, [tab.transcript for tab in tabs], question, turn.stop)
        turn.start(early=not all(tab.is_read for tab in tabs))

    def _produced(self, request: int, result: Ranking | Draft) -> None:
        """A Ranking, then Drafts, then the Answer, which is a Ranking too."""
        turn = self._running
        if request != self._request or turn is None:
            return
        turn.take(result)
        if isinstance(result, Ranking):
            self.ranked.emit(turn)
        if turn.stage == "done":
            self._save(turn)
            self._start_next()
            self._look_again()

    def _look_again(self) -> None:
        for turn in [turn for turn in self.turns if turn.will_look_again]:
            if all(tab.is_read and tab.indexed == tab.page_count for tab in self._tabs_of(turn)):
                turn.queue_again()
                self._start_next()

    def _failed(self, request: int, problem: str) -> None:
        if request == self._request and self._running is not None:
            self.stop([self._running], problem)

    def ask_again(self, turn: Turn) -> None:
        """Under the present limits. An answer is kept, and a turn without one is replaced."""
        exchange = turn.exchange
        tabs = self._tabs_to_ask_again(turn)
        scope = scope_of([tab.limits for tab in tabs])
        unchanged = tuple(tab.source for tab in tabs) == exchange.sources
        if exchange.answer is None and unchanged and scope == Scope():
            scope = exchange.scope
        self.ask(exchange.question, tabs, scope)
        turn.settle()
        if exchange.answer is None:
            self.delete(turn)

    def correct(self, turn: Turn, index: int, figure: str) -> None:
        """Work a calculation out again with an operand as the user typed it. Raises InputError."""
        assert turn.exchange.answer is not None
        part, operand = turn.operands[index]
        turn.take(with_operand(turn.exchange.answer, part, operand.symbol, figure))
        self._save(turn)
        self.corrected.emit(turn)

    def limits_differ(self, turn: Turn) -> bool:
        """Whether asking a finished turn again would put it under other limits."""
        try:
            scope = scope_of([tab.limits for tab in self._tabs_to_ask_again(turn)])
        except InputError:
            return False
        return turn.stage == "done" and scope != turn.exchange.scope

    def stop(self, turns: Sequence[Turn] | None = None, reason: str = STOPPED) -> None:
        """Takes effect now. The engine follows at its next step, and what it sends is dropped."""
        for turn in self.unfinished if turns is None else turns:
            if turn.stage != "done":
                turn.give_up(reason)
                self._save(turn)
        self._start_next()

    def delete(self, turn: Turn) -> None:
        self._crew.storage.run(functools.partial(self._store.delete, turn.exchange.id))
        self.drop([turn])

    def present(self, exchange: Exchange) -> Turn:
        """Show an answer that is kept elsewhere, such as in a grid. It is not saved here."""
        self.turns.append(turn := Turn(exchange, "done", kept_elsewhere=True))
        self.turns_changed.emit()
        return turn

    def drop(self, turns: list[Turn]) -> None:
        for turn in turns:
            turn.stop.set()
        self.turns = [turn for turn in self.turns if turn not in turns]
        self.turns_changed.emit()
        self._start_next()

    def _tabs_of(self, turn: Turn) -> list[OpenDocument]:
        return [tab for tab in map(self._workspace.holding, turn.exchange.sources) if tab]

    def _tabs_to_ask_again(self, turn: Turn) -> list[OpenDocument]:
        front = self._workspace.current
        if front is not None and front.limits.confine:
            return [front]
        return [self._tab_for(source) for source in turn.exchange.sources]

    def _tab_for(self, source: Source) -> OpenDocument:
        workspace = self._workspace
        versions = (tab for tab in workspace.documents if tab.source.same_document(source))
        tab = workspace.holding(source) or next(versions, None)
        if tab is None:
            raise InputError(f"Open {source.name} to ask this again.")
        return tab

    def _save(self, turn: Turn) -> None:
        sources = turn.exchange.sources
        if not turn.kept_elsewhere and all(source.key is not None for source in sources):
            self._crew.storage.run(functools.partial(self._store.save, turn.exchange))

    def _load(self, tab: OpenDocument) -> None:
        if (key := tab.source.key) is not None:
            self._crew.storage.run(
                lambda: self._store.conversation(key), self._merge, stop=tab.closed
            )

    def _merge(self, exchanges: list[Exchange]) -> None:
        known = {turn.exchange.id for turn in self.turns}
        self.turns += [Turn(each, "done") for each in exchanges if each.id not in known]
        self.turns.sort(key=lambda turn: turn.exchange.asked_at)
        self.turns_changed.emit()

    def _document_closed(self, tab: OpenDocument) -> None:
        affected = self.about(tab)
        for turn in affected:
            turn.settle()
        self.stop(affected, f"Stopped, because {tab.name} was closed or reloaded.")
        still_open = [other.source for other in self._workspace.documents]
        self.drop([turn for turn in self.turns if not any(map(turn.concerns, still_open))])

    def _forget(self, source: Source) -> None:
        self.drop([turn for turn in self.turns if turn.concerns(source)])
