"""Where a question is typed."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QPlainTextEdit, QToolButton

from pagelens.errors import InputError
from pagelens_app.window.conversation.limit_chips import LimitChips
from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn

_MOST_LINES = 6


class QuestionField(QPlainTextEdit):
    """Grows with its text. Enter asks, and Shift+Enter starts a new line."""

    submitted = Signal()
    recalled = Signal()
    focus_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("Your question")
        # Files dropped here are for the window to open.
        self.setAcceptDrops(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shifted:
            self.submitted.emit()
        elif event.key() == Qt.Key.Key_Up and self.document().isEmpty():
            self.recalled.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit(False)

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()), 1), _MOST_LINES)
        controls.fit_lines(self, lines)


class Composer(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._replacing: Turn | None = None
        self.chips = LimitChips(desk)
        self.problem = controls.label(look="note", wrap=True)
        self.field = QuestionField()
        self.span = QComboBox()
        self.span.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.span.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.span.setMinimumWidth(60)
        controls.set_look(self.span, "quiet")
        controls.name_button(self.span, "Which documents to ask")
        self.limit = controls.icon_button("limit", "Limit the question", lambda: None)
        self.limit.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.stop = controls.button("Stop", desk.conversation.stop, "link")
        self.stop.setIcon(icon("stop", "accent"))
        self.send = controls.icon_button("send", "Ask", self._submit)
        self.send.setIcon(icon("send", "on_accent"))
        self.send.setFixedSize(QSize(27, 27))
        controls.set_look(self.send, "primary")
        tools = controls.row(
            self.limit, self.span, controls.STRETCH, self.stop, 4, self.send, spacing=0
        )
        self._box = controls.frame(
            "card", controls.column(self.field, tools, spacing=2, margins=(6, 6, 7, 6))
        )
        self.setLayout(
            controls.column(self.chips, self.problem, self._box, margins=(14, 10, 14, 10))
        )
        controls.keep_height(self)
        controls.set_look(self, "footer")

        self.field.submitted.connect(self._submit)
        self.field.recalled.connect(self._recall)
        self.field.textChanged.connect(self._typed)
        self.field.focus_changed.connect(self._show_focus)
        self.span.activated.connect(self._choose_span)
        desk.span.changed.connect(self._refresh)
        desk.conversation.busy_changed.connect(self._refresh_buttons)
        self._typed()
        self._refresh()

    def fill(self, actions: Mapping[str, QAction]) -> None:
        menu = QMenu(self)
        menu.addActions([actions[name] for name in ("page_range", "region", "pin", "exclude")])
        menu.addSeparator()
        menu.addAction(actions["clear_limits"])
        self.limit.setMenu(menu)

    def edit(self, turn: Turn) -> None:
        """The new question will take the place of this one, unless that has an answer to keep."""
        self._desk.conversation.stop([turn])
        self.field.setPlainText(turn.exchange.question)
        self.field.moveCursor(QTextCursor.MoveOperation.End)
        self.field.setFocus()
        self._replacing = turn

    def _recall(self) -> None:
        if turns := self._desk.conversation.about(self._desk.workspace.current):
            self.field.setPlainText(turns[-1].exchange.question)
            self.field.moveCursor(QTextCursor.MoveOperation.End)

    def _submit(self) -> None:
        conversation, old = self._desk.conversation, self._replacing
        try:
            conversation.ask(self.field.toPlainText(), self._desk.span.chosen.tabs)
        except InputError as error:
            controls.show_text(self.problem, str(error))
            return
        if old in conversation.about(self._desk.workspace.current) and not old.exchange.answer:
            conversation.delete(old)
        self.field.clear()

    def _typed(self) -> None:
        self.problem.hide()
        if self.field.document().isEmpty():
            self._replacing = None

    def _show_focus(self, focused: bool) -> None:
        controls.set_look(self._box, "current card" if focused else "card")

    def _choose_span(self) -> None:
        self._desk.span.choose(self.span.currentData())

    def _refresh(self) -> None:
        span = self._desk.span
        choices, chosen = span.choices, span.chosen
        self.span.clear()
        for choice in choices:
            self.span.addItem(choice.caption, choice.name)
        self.span.setCurrentIndex(choices.index(chosen))
        self.span.setVisible(len(choices) > 1)
        about = "these documents" if len(chosen.tabs) > 1 else "this document"
        self.field.setPlaceholderText(
            f"Ask about {about}" if chosen.tabs else "Open a document to ask"
        )
        for widget in (self.field, self.limit, self.send):
            widget.setEnabled(bool(chosen.tabs))
        self._refresh_buttons()

    def _refresh_buttons(self) -> None:
        self.stop.setVisible(bool(self._desk.conversation.unfinished))
