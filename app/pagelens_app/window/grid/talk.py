"""A collection's own conversation: questions that are put to all its files together."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from pagelens.answering.question import Question
from pagelens.conversations.exchange import Exchange
from pagelens.errors import InputError
from pagelens_app.window.conversation import markup
from pagelens_app.window.conversation.composer import QuestionField
from pagelens_app.window.grid.collections import Collections
from pagelens_app.window.grid.preview import Preview
from pagelens_app.window.look import controls
from pagelens_app.window.look.theme import theme

_WIDTH = 760
_HINT = (
    "Ask all the files together, and get the one best answer among them. "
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
        content = QWidget()
        content.setObjectName("scrolled")
        content.setLayout(controls.column(self._turns, controls.STRETCH, margins=(0, 14, 6, 0)))
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(content)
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
            self.problem.setText(str(error))
            self.problem.show()

    def _ask_or_stop(self) -> None:
        (self._ask if self._runner.question is None else self._runner.stop_asking)()

    def _follow_runner(self) -> None:
        asking = self._runner.question is not None
        self.field.setReadOnly(asking)
        self.send.setText("Stop" if asking else "Ask")

    def _show_latest(self, least: int, most: int) -> None:
        self._scroll.verticalScrollBar().setValue(most)

    def _list_turns(self) -> None:
        controls.clear(self._turns)
        for exchange in self._collections.talk:
            self._turns.addWidget(self._turn(exchange))
        if not self._collections.talk:
            self._turns.addWidget(controls.label(_HINT, "muted", wrap=True))

    def _turn(self, exchange: Exchange) -> QWidget:
        deleting = functools.partial(self._collections.delete_exchange, exchange)
        asked = controls.row(
            question := controls.label(exchange.question, wrap=True),
            controls.icon_button("delete", "Delete from the conversation", deleting, 14),
            margins=(11, 5, 6, 5),
        )
        asked.setStretchFactor(question, 1)
        answered = exchange.answer is not None and exchange.answer.answer is not None
        answer = controls.markup_label("" if answered else "muted")
        answer.setAccessibleName("Answer")
        answer.setText(markup.answer(exchange))
        answer.linkActivated.connect(lambda at: self._preview.show_exchange(exchange, int(at)))
        body = controls.column(answer, margins=(11, 0, 6, 0))
        for note in (
            *self._staleness(exchange),
            *(exchange.answer.notes if exchange.answer else ()),
        ):
            body.addWidget(controls.label(note, "note", wrap=True))
        if exchange.answer and exchange.answer.evidence:
            showing = functools.partial(self._preview.show_exchange, exchange)
            caption = "Show evidence" if answered else "Show closest pages"
            body.addLayout(
                controls.row(controls.button(caption, showing, "quiet"), controls.STRETCH)
            )
        return controls.frame("", controls.column(controls.frame("bubble", asked), body))

    def _staleness(self, exchange: Exchange) -> list[str]:
        grid = self._collections.grid
        present = {row.content_hash for row in grid.rows} if grid else set()
        gone = [source.name for source in exchange.sources if source.content_hash not in present]
        return [f"Changed or removed since this was asked: {', '.join(gone)}."] if gone else []
