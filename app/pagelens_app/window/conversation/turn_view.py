"""A question, its answer, and while it is lit, its evidence cards or its list."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from pagelens.conversations import wording
from pagelens.errors import InputError
from pagelens_app.window.conversation import markup
from pagelens_app.window.conversation.calculation_card import CalculationCard
from pagelens_app.window.conversation.evidence_card import EvidenceCard
from pagelens_app.window.conversation.item_list import ItemList
from pagelens_app.window.look import controls
from pagelens_app.window.look.markup_label import MarkupLabel
from pagelens_app.window.look.theme import theme
from pagelens_app.window.state.conversation import STOPPED
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn

_SHORT_ANSWER = 120
_WAITING = {
    "choosing": "Waiting for the model…",
    "asking": "Waiting for a model to be chosen…",
    "missing": "Waiting for the model to be downloaded…",
    "loading": "Loading the model…",
}


def copy_answer(desk: Desk, turn: Turn) -> None:
    QGuiApplication.clipboard().setText(wording.with_citations(turn.exchange))
    desk.notices.mention("The answer was copied with its citations.")


def ask_again(desk: Desk, turn: Turn) -> None:
    try:
        desk.conversation.ask_again(turn)
    except InputError as error:
        desk.notices.warn(str(error))


class TurnView(QWidget):
    edit_wanted = Signal(object)
    citation_followed = Signal()
    """From an answer that was lit already, and is being read."""

    def __init__(self, desk: Desk, turn: Turn) -> None:
        super().__init__()
        self._desk, self.turn = desk, turn
        self.cards: list[EvidenceCard] = []
        self.calculations: list[CalculationCard] = []
        self.items: ItemList | None = None
        self._cards_show: object = None
        self.question = MarkupLabel()
        self.question.setAccessibleName("Question")
        self.limits = controls.label(wording.limits(turn.exchange), "caption", wrap=True)
        self._bubble = controls.frame(
            "bubble", controls.column(self.question, self.limits, spacing=2, margins=(11, 8, 11, 8))
        )
        self.limits.setVisible(bool(self.limits.text()))
        self.answer = MarkupLabel()
        self.answer.setAccessibleName("Answer")
        self.status = controls.label(look="caption", wrap=True)
        self.notes = controls.label(look="note", wrap=True)
        self.disclosure = controls.button("", self._toggle_evidence, "quiet")
        conversation = desk.conversation
        self.copy = controls.icon_button(
            "copy", "Copy with citations", lambda: copy_answer(desk, turn)
        )
        self.retry = controls.icon_button("retry", "Ask again", lambda: ask_again(desk, turn))
        edit = controls.icon_button(
            "edit", "Edit the question", lambda: self.edit_wanted.emit(turn)
        )
        delete = controls.icon_button("delete", "Delete", lambda: conversation.delete(turn))
        self._workings = controls.column(margins=(0, 4, 0, 0))
        self._card_column = controls.column(spacing=8)
        self.setLayout(
            controls.column(
                self._bubble,
                controls.column(self.answer, self.status, self.notes, margins=(6, 6, 6, 0)),
                self._workings,
                controls.row(
                    self.disclosure,
                    controls.STRETCH,
                    self.copy,
                    self.retry,
                    edit,
                    delete,
                    spacing=0,
                ),
                self._card_column,
                spacing=5,
            )
        )
        # A card is built in one pass of the event loop and shown in another, so no pass is long.
        self._dealing = QTimer(self, singleShot=True, interval=8)
        self._dealing.timeout.connect(self._deal_card)

        self.question.linkActivated.connect(self._show_term)
        self.answer.linkActivated.connect(self._show_citation)
        turn.changed.connect(self._refresh_answer)
        desk.model.changed.connect(self._refresh_answer)
        for signal in (
            turn.ranked,
            desk.spotlight.changed,
            desk.workspace.documents_changed,
            desk.workspace.rotated,
            desk.preferences.appearance_changed,
        ):
            signal.connect(self._refresh_evidence)
        theme().changed.connect(self._refresh_evidence)
        self._refresh_evidence()

    @property
    def lit(self) -> bool:
        return self._desk.spotlight.turn is self.turn

    def _refresh_answer(self) -> None:
        turn, exchange = self.turn, self.turn.exchange
        done, found = turn.stage == "done", wording.found_something(exchange)
        if not done:
            look, text = "draft", markup.plain(turn.draft)
        elif turn.will_look_again:
            look, text = "muted", "Nothing has been found yet."
        elif exchange.answer is not None and exchange.answer.calculation is not None:
            look, text = "result" if exchange.answer.answer else "problem", markup.answer(exchange)
        elif exchange.answer is not None:
            look, text = "answer" if found else "muted", markup.answer(exchange)
        else:
            look, text = (
                "muted" if exchange.problem == STOPPED else "problem",
                markup.answer(exchange),
            )
        if look == "answer" and len(wording.headline(exchange)) > _SHORT_ANSWER:
            look = ""
        controls.set_look(self.answer, look)
        notes = "\n".join(turn.ranking.notes if turn.ranking else ())
        controls.show_text(self.answer, text)
        controls.show_text(self.status, self._status())
        controls.show_text(self.notes, notes)
        self.copy.setVisible(found)
        self.retry.setVisible(done)
        self.disclosure.setVisible(bool(turn.evidence))
        kind = "closest pages" if exchange.answer and not found else "evidence"
        kind, count = ("list", len(turn.items)) if turn.items else (kind, len(turn.evidence))
        self.disclosure.setText(f"{'Hide' if self.lit else 'Show'} {kind} ({count:,})")

    def _status(self) -> str:
        if self.turn.stage == "queued":
            return _WAITING.get(self._desk.model.stage, "Queued")
        if self.turn.stage == "searching":
            return "Finding the evidence…"
        if self.turn.stage == "reading":
            return "Draft, not yet checked against the evidence" if self.turn.draft else "Reading…"
        if self.turn.will_look_again:
            return "The question will be asked again once every page has been read."
        return wording.basis(self.turn.exchange)

    def _refresh_evidence(self) -> None:
        turn, desk = self.turn, self._desk
        term = desk.spotlight.term if self.lit else None
        ranking = turn.ranking if turn.has_heat else None
        self.question.setText(markup.question(turn.exchange.question, ranking, term))
        hint = "Click a word to see its own heatmap" if ranking and ranking.terms else ""
        self.question.setToolTip(hint)
        controls.set_look(self._bubble, "current bubble" if self.lit else "bubble")
        self._refresh_answer()
        for part in list(wording.calculations(turn.exchange))[len(self.calculations) :]:
            self.calculations.append(CalculationCard(desk, turn, part))
            self._workings.addWidget(self.calculations[-1])

        tabs = [desk.workspace.holding(source) for source in turn.exchange.sources]
        rotations = [tab and tab.place.rotation for tab in tabs]
        wanted = (turn.evidence, turn.items, tabs, rotations) if self.lit else None
        if wanted != self._cards_show:
            self._cards_show, self.cards, self.items = wanted, [], None
            controls.clear(self._card_column)
            self._dealing.start()
        for card in (*self.calculations, self.items, *self.cards):
            if card is not None:
                card.refresh()

    def _deal_card(self) -> None:
        if self.lit and self.turn.items:
            self.items = ItemList(self._desk, self.turn)
            self._card_column.addWidget(self.items)
            return
        if self.cards and self.cards[-1].isHidden():
            self.cards[-1].show()
        elif self.lit and len(self.cards) < len(self.turn.evidence):
            card = EvidenceCard(self._desk, self.turn, len(self.cards))
            self.cards.append(card)
            card.hide()
            self._card_column.addWidget(card)
            card.ensurePolished()
        else:
            return
        self._dealing.start()

    def _toggle_evidence(self) -> None:
        if self.lit:
            self._desk.spotlight.light(None)
        else:
            self._desk.spotlight.reveal(self.turn)

    def _show_term(self, target: str) -> None:
        self._desk.spotlight.toggle_term(self.turn, int(target))

    def _show_citation(self, target: str) -> None:
        was_lit = self.lit
        self._desk.spotlight.reveal(self.turn, int(target))
        if was_lit:
            self.citation_followed.emit()
