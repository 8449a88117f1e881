"""What a collection shows until it has both files and questions."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from pagelens.conversations.wording import counted
from pagelens_app.window.look import controls
from pagelens_app.window.state.collections import Collections

_CARD_WIDTH = 340


class FirstSteps(QWidget):
    def __init__(self, collections: Collections) -> None:
        super().__init__()
        self._collections = collections
        self._files = controls.label(look="heading")
        self._questions = controls.label(look="heading")
        collections.grid_changed.connect(self._refresh)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        def button(caption: str, name: str) -> QPushButton:
            return controls.button(caption, actions[name].trigger)

        choose = button("Choose files…", "add_files")
        self.setFocusProxy(choose)
        files = _card(
            self._files,
            "Drop PDFs, scans or a folder here.\nEach file gets a row.",
            choose,
            button("Choose a folder…", "add_folder"),
        )
        questions = _card(
            self._questions,
            "Drop a text, CSV or Excel list here.\nEach question gets a column.",
            button("Type them…", "add_questions"),
            button("Load a list…", "load_questions"),
        )
        cards = controls.row(controls.STRETCH, files, questions, controls.STRETCH, spacing=16)
        self.setLayout(controls.column(controls.STRETCH, cards, controls.STRETCH))

    def _refresh(self) -> None:
        if grid := self._collections.grid:
            self._files.setText(_heading("file", len(grid.rows)))
            self._questions.setText(_heading("question", len(grid.columns)))


def _heading(kind: str, count: int) -> str:
    return f"{counted(count, kind)} added" if count else f"Add {kind}s"


def _card(heading: QLabel, text: str, *buttons: QPushButton) -> QFrame:
    explanation = controls.label(text, "muted")
    for label in (heading, explanation):
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    choices = controls.row(controls.STRETCH, *buttons, controls.STRETCH, spacing=8)
    card = controls.frame(
        "drop", controls.column(heading, explanation, 4, choices, margins=(16, 20, 16, 22))
    )
    card.setMinimumWidth(_CARD_WIDTH)
    return card
