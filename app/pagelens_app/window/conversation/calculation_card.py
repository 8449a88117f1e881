"""How a result was reached: the formula, and operands that can be looked up and put right."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from pagelens.analysis.results import Operand
from pagelens.conversations import wording
from pagelens.errors import InputError
from pagelens_app.window.conversation import markup
from pagelens_app.window.look import controls
from pagelens_app.window.look.markup_label import MarkupLabel
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn


class CalculationCard(QFrame):
    def __init__(self, desk: Desk, turn: Turn, part: int | None) -> None:
        super().__init__()
        formula = wording.formula(wording.calculations(turn.exchange)[part])
        self.formula = controls.label(formula, "strong", wrap=True)
        self.formula.setContentsMargins(7, 3, 7, 4)
        self.rows = [
            OperandRow(desk, turn, at) for at, (of, _) in enumerate(turn.operands) if of == part
        ]
        self.setLayout(controls.column(self.formula, *self.rows, spacing=1, margins=(4, 5, 4, 4)))
        self.setAccessibleName("Calculation")
        controls.set_look(self, "card")

    def refresh(self) -> None:
        for row in self.rows:
            row.refresh()


class _FigureField(QLineEdit):
    cancelled = Signal()

    def event(self, event: QEvent) -> bool:
        # Or the window's own Esc would stop a question that is under way.
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.cancelled.emit()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        # A field passes Enter on, and to its row that is a click.
        event.accept()


class OperandRow(controls.Pressable):
    def __init__(self, desk: Desk, turn: Turn, index: int) -> None:
        super().__init__()
        self._desk, self._turn, self._index = desk, turn, index
        symbol = self.operand.symbol
        self.name = MarkupLabel(links=False)
        self.name.setText(markup.plain(self.operand.name))
        self.value = controls.label(look="strong")
        self.source = controls.label(look="caption", wrap=True)
        self.note = controls.label(look="note", wrap=True)
        self.edit = controls.icon_button("edit", f"Correct {symbol}", self._start_editing, 15)
        self.confirm = controls.button("It is right", self._confirm, "link")
        self.confirm.setAccessibleName(f"Confirm {symbol}")
        self.field = _FigureField(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setAccessibleName(f"The value of {symbol}")
        self.unit = controls.label(look="muted")
        self._editor = controls.frame(
            "",
            controls.row(
                self.field,
                self.unit,
                controls.icon_button("check", "Use this figure", self._submit, 15),
                controls.icon_button("close", "Keep the figure", self._stop_editing, 15),
                spacing=4,
                margins=(0, 3, 0, 0),
            ),
        )
        head = controls.row(self.name, self.value, self.edit, spacing=4)
        head.setStretchFactor(self.name, 1)
        doubt = controls.row(self.note, self.confirm)
        doubt.setStretchFactor(self.note, 1)
        self.setLayout(
            controls.row(
                controls.column(3, controls.label(symbol, "symbol"), controls.STRETCH, spacing=0),
                controls.column(head, self.source, self._editor, doubt, spacing=0),
                spacing=8,
                margins=(6, 2, 2, 5),
            )
        )
        self._editor.hide()
        self.pressed.connect(self._light)
        self.field.returnPressed.connect(self._submit)
        self.field.cancelled.connect(self._stop_editing)
        self.refresh()

    @property
    def operand(self) -> Operand:
        return self._turn.operands[self._index][1]

    def refresh(self) -> None:
        operand, spotlight = self.operand, self._desk.spotlight
        current = spotlight.turn is self._turn and spotlight.cited == self._index
        controls.set_look(self, "current row" if current else "row")
        self.value.setText(operand.shown)
        controls.set_look(self.value, "problem" if operand.doubt else "strong")
        self.unit.setText(wording.unit_of(operand))
        origin = wording.origin(self._turn.exchange, operand, brief=True)
        controls.show_text(self.source, " · ".join(origin))
        controls.show_text(self.note, operand.doubt or "")
        self.confirm.setVisible(bool(operand.doubt and operand.value and self._editor.isHidden()))
        self.setAccessibleName(wording.operand_line(self._turn.exchange, operand))
        self.setToolTip(controls.as_tooltip(operand.citation.passage if operand.citation else ""))

    def _light(self) -> None:
        if self.operand.citation is None:
            self._start_editing()
        else:
            self._desk.spotlight.reveal_citation(self._turn, self._index)

    def _start_editing(self) -> None:
        if self.operand.citation is not None:
            self._light()
        self._editor.show()
        self.field.setText(self.operand.value or "")
        self.field.selectAll()
        self.field.setFocus()
        self.refresh()

    def _stop_editing(self) -> None:
        self.setFocus()
        self._editor.hide()
        self.refresh()

    def _confirm(self) -> None:
        self._correct(self.operand.value or "")

    def _submit(self) -> None:
        self._correct(self.field.text())

    def _correct(self, figure: str) -> None:
        try:
            self._desk.conversation.correct(self._turn, self._index, figure)
        except InputError as error:
            controls.show_text(self.note, str(error))
        else:
            self._stop_editing()
