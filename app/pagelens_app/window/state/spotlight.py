"""Whose evidence is lit on the pages, and which piece of it is being looked at."""

from PySide6.QtCore import QObject, Signal

from pagelens.analysis.results import Citation
from pagelens.answering.answer import Evidence
from pagelens_app.window.state.conversation import Conversation
from pagelens_app.window.state.notices import Notices
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.opener import Request
from pagelens_app.window.state.turn import Turn
from pagelens_app.window.state.workspace import Workspace


class Spotlight(QObject):
    changed = Signal()
    revealed = Signal(object)
    """Evidence or a Citation to scroll to. Its document is in front."""

    def __init__(self, workspace: Workspace, conversation: Conversation, notices: Notices) -> None:
        super().__init__()
        self.turn: Turn | None = None
        self.position = 0
        """In the turn's evidence, from 0."""
        self.cited: int | None = None
        """The operand or list item that is being looked at."""
        self.term: int | None = None
        """The one word of the question whose heatmap is shown."""
        self._workspace, self._conversation, self._notices = workspace, conversation, notices
        self._last_lit: dict[OpenDocument, Turn] = {}
        self._following = False
        conversation.asked.connect(self._asked)
        conversation.ranked.connect(self._ranked)
        conversation.turns_changed.connect(self._follow_front)
        workspace.current_changed.connect(self._follow_front)

    @property
    def citation(self) -> Citation | None:
        """It is lit in place of the heat, unless a word's own heatmap was asked for."""
        if self.turn is None or self.cited is None or self.term is not None:
            return None
        return self.turn.citation(self.cited)

    def evidence_in(self, tab: OpenDocument) -> dict[int, tuple[int, Evidence]]:
        return self.turn.evidence_in(tab.source) if self.turn else {}

    def relevance_in(self, tab: OpenDocument) -> tuple[float, ...]:
        if self.turn is not None and self.turn.ranking is not None:
            for source, relevance in zip(
                self.turn.exchange.sources, self.turn.ranking.relevance, strict=False
            ):
                if source.content_hash == tab.source.content_hash:
                    return relevance
        return ()

    def light(
        self,
        turn: Turn | None,
        position: int = 0,
        term: int | None = None,
        cited: int | None = None,
    ) -> None:
        self.turn, self.position, self.term = turn, position, term
        self.cited = _first_item_on(turn, position) if turn and cited is None else cited
        self._following = False
        self.changed.emit()

    def reveal(self, turn: Turn, position: int = 0, cited: int | None = None) -> None:
        """Light it, and go to it, opening its file if need be."""
        term = self.term if turn is self.turn and cited is None else None
        self.light(turn, position, term, cited)
        if not turn.evidence:
            return
        source = turn.source_of(turn.evidence[position])
        documents = self._workspace.documents
        if tab := self._workspace.holding(source):
            self._workspace.show(tab)
            self.revealed.emit(self.citation or turn.evidence[position])
        elif any(other.source.same_document(source) for other in documents):
            self._notices.mention(f"{source.name} has changed since this answer: ask it again.")
        elif not self._workspace.at_path(source.path):
            again = Request(source.path, then=lambda: self.reveal(turn, position, cited))
            self._workspace.opener.open(again)

    def reveal_citation(self, turn: Turn, cited: int) -> None:
        answer, citation = turn.exchange.answer, turn.citation(cited)
        if answer is not None and citation is not None:
            self.reveal(turn, answer.evidence_position(citation), cited)

    def reveal_page(self, tab: OpenDocument, page_index: int) -> bool:
        """Returns whether that page is evidence."""
        lit = self.evidence_in(tab).get(page_index)
        if lit and self.turn:
            self.reveal(self.turn, lit[0])
        return lit is not None

    def step(self, steps: int) -> None:
        """Through the items of a list, or else the evidence pages."""
        if self.turn is not None and self.turn.items:
            self.reveal_citation(self.turn, ((self.cited or 0) + steps) % len(self.turn.items))
        elif self.turn is not None and self.turn.evidence:
            self.reveal(self.turn, (self.position + steps) % len(self.turn.evidence))

    def toggle_term(self, turn: Turn, term: int) -> None:
        if turn is not self.turn:
            self.reveal(turn)
        self.light(turn, self.position, None if term == self.term else term)

    def _asked(self, turn: Turn) -> None:
        if self._conversation.unfinished == [turn]:
            self.light(turn)

    def _ranked(self, turn: Turn) -> None:
        front = self._workspace.current
        if front is None or not turn.concerns(front.source):
            return
        first_sight = turn.stage != "done"
        if first_sight or (turn is self.turn and self._following):
            self.reveal(turn)
            # Until the user picks something, the view follows the best evidence.
            self._following = True
        elif turn is self.turn:
            self.light(turn, min(self.position, max(len(turn.evidence) - 1, 0)))

    def _follow_front(self) -> None:
        documents, front = self._workspace.documents, self._workspace.current
        turns = self._conversation.about(front)
        if self.turn is not None:
            self._last_lit |= {
                tab: self.turn for tab in documents if self.turn.concerns(tab.source)
            }
        self._last_lit = {
            tab: turn
            for tab, turn in self._last_lit.items()
            if tab in documents and turn in self._conversation.turns
        }
        if self.turn not in turns:
            self.light(self._last_lit.get(front) if front else None)


def _first_item_on(turn: Turn, position: int) -> int | None:
    if not turn.items:
        return None
    page = turn.evidence[position].document_index, turn.evidence[position].page
    on_it = (at for at, item in enumerate(turn.items) if (item.document_index, item.page) == page)
    return next(on_it, None)
