"""A collection's own conversation: questions that are put to all its files together."""

import functools

from PySide6.QtWidgets import QFrame, QWidget

from pagelens.answering.question import Question
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange
from pagelens.errors import InputError
from pagelens_app.window.conversation import markup
from pagelens_app.window.conversation.composer import QuestionField
from pagelens_app.window.grid.preview import Preview
from pagelens_app.window.look import controls
from pagelens_app.window.look.markup_label import MarkupLabel
from pagelens_app.window.look.scrolling import Scrolled
from pagelens_app.window.look.theme import theme
from pagelens_app.window.state.collections import Collections

_WIDTH, _INDENT, _BUBBLE_LINE = 760, 11, 24
_HINT = (
    "You get the one best answer among them. "
    "For an answer from each file, add the question to the grid."
)


class Talk(QFrame):
    def __init__(self, collections: Collections, preview: Preview) -> None:
        super().__init__()
        self._collections, self._runner, self._preview = collections, collections.runner, preview
        self._turns = controls.column(spacing=14)
        self.problem = controls.label(look="note", wrap=True)
        self.field = QuestionField()
        self.field.setPlaceholderText("Ask about the whole collection")
        self.field.setAccessibleName("Your question to the collection")
        self.send = controls.button("Ask", self._ask_or_stop, "primary")
        turns = controls.column(self._turns, controls.STRETCH, margins=(0, 14, 0, 0))
        self._scroll = Scrolled(turns)
        box = controls.frame("card", controls.row(self.field, self.send, margins=(6, 5, 6, 5)))
        controls.keep_height(box)
        middle = QWidget()
        middle.setMaximumWidth(_WIDTH)
        middle.setLayout(controls.column(self._scroll, self.problem, box, margins=(14, 0, 14, 10)))
        across = controls.row(controls.STRETCH, middle, controls.STRETCH)
        across.setStretchFactor(middle, 100)
        self.setLayout(across)
        self.problem.hide()
        controls.set_look(self, "panel")

        self.field.submitted.connect(self._ask)
        self.field.textChanged.connect(self.problem.hide)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._show_latest)
        self._runner.changed.connect(self._follow_runner)
        # Only now, so that a question that is stopped or fails need not be typed again.
        self._runner.answered.connect(self.field.clear)
        collections.talk_changed.connect(self._list_turns)
        collections.grid_changed.connect(self._list_turns)
        theme().changed.connect(self._list_turns)

    def _ask(self) -> None:
        if self._collections.grid is None or self._runner.question is not None:
            return
        try:
            self._runner.ask(self._collections.grid.id, Question(self.field.toPlainText()).text)
        except InputError as error:
            controls.show_text(self.problem, str(error))

    def _ask_or_stop(self) -> None:
        (self._ask if self._runner.question is None else self._runner.stop_asking)()

    def _follow_runner(self) -> None:
        asking = self._runner.question is not None
        if asking != self.field.isReadOnly():
            self.field.setReadOnly(asking)
            self.send.setText("Stop" if asking else "Ask")
            self._list_turns()

    def _show_latest(self, least: int, most: int) -> None:
        self._scroll.verticalScrollBar().setValue(most)

    def _list_turns(self) -> None:
        controls.clear(self._turns)
        for exchange in self._collections.talk:
            self._turns.addWidget(self._turn(exchange))
        if (question := self._runner.question) is not None:
            waiting = controls.label("Going through the files…", "caption")
            self._turns.addWidget(_block(_bubble(question), waiting))
        elif not self._collections.talk:
            heading = controls.label("Ask all the files together", "heading")
            self._turns.addWidget(_block(None, heading, controls.label(_HINT, "muted", wrap=True)))

    def _turn(self, exchange: Exchange) -> QWidget:
        deleting = functools.partial(self._collections.delete_exchange, exchange)
        delete = controls.icon_button("delete", "Delete from the conversation", deleting, 14)
        found, answered = exchange.answer, wording.found_something(exchange)
        answer = MarkupLabel("" if answered else "muted")
        answer.setAccessibleName("Answer")
        answer.setText(markup.answer(exchange))
        answer.linkActivated.connect(lambda at: self._preview.show_exchange(exchange, int(at)))
        notes = (*self._staleness(exchange), *(found.notes if found else ()))
        remarks = [(wording.basis(exchange), "caption"), *((note, "note") for note in notes)]
        labels = (controls.label(text, look, wrap=True) for text, look in remarks if text)
        block = _block(_bubble(exchange.question, delete), answer, *labels)
        if found and found.evidence and (layout := block.layout()):
            showing = functools.partial(self._preview.show_exchange, exchange)
            caption = "Show evidence" if answered else "Show closest pages"
            button = controls.button(caption, showing, "quiet")
            layout.addWidget(controls.frame("", controls.row(4, button, controls.STRETCH)))
        return block

    def _staleness(self, exchange: Exchange) -> list[str]:
        grid = self._collections.grid
        present = {row.content_hash for row in grid.rows} if grid else set()
        gone = [source.name for source in exchange.sources if source.content_hash not in present]
        return [f"Changed or removed since this was asked: {', '.join(gone)}."] if gone else []


def _bubble(question: str, *buttons: QWidget) -> QFrame:
    label = controls.label(question, wrap=True)
    label.setMinimumHeight(_BUBBLE_LINE)
    line = controls.row(label, *buttons, margins=(_INDENT, 5, 6, 5))
    line.setStretchFactor(label, 1)
    return controls.frame("bubble", line)


def _block(bubble: QFrame | None, *lines: QWidget) -> QFrame:
    body = controls.column(*lines, margins=(_INDENT, 0, 6, 0))
    return controls.frame("", controls.column(*filter(None, [bubble]), body))
