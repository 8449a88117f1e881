"""What an empty conversation says. For the sample, it suggests questions."""

import functools
from pathlib import Path

from PySide6.QtWidgets import QWidget

import pagelens_resources
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk

_EXPLANATION = (
    "Ask for a figure, a date, a clause or a step. The pages that answer it light up, "
    "and every answer points to the lines that it came from."
)


class Hint(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._suggestions = QWidget()
        buttons = controls.column(margins=(0, 8, 0, 0))
        questions = (pagelens_resources.FOLDER / "sample_questions.txt").read_text("utf-8")
        for question in questions.splitlines():
            button = controls.button(question, functools.partial(self._ask, question), "suggestion")
            button.setMinimumWidth(1)
            buttons.addWidget(button)
        self._suggestions.setLayout(buttons)
        self.setLayout(
            controls.column(
                controls.label("Ask, and see the evidence", "heading", wrap=True),
                controls.label(_EXPLANATION, "muted", wrap=True),
                self._suggestions,
                margins=(6, 10, 6, 0),
            )
        )
        desk.workspace.current_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        tab = self._desk.workspace.current
        sample = tab is not None and Path(tab.source.path) == pagelens_resources.SAMPLE_PDF
        self._suggestions.setVisible(sample)

    def _ask(self, question: str) -> None:
        self._desk.conversation.ask(question, self._desk.span.chosen.tabs)
