"""The right of the window."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from pagelens_app.window.conversation.composer import Composer
from pagelens_app.window.conversation.model_card import ModelCard
from pagelens_app.window.conversation.turn_list import TurnList
from pagelens_app.window.dialogs.models_dialog import ModelsDialog
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer import view_toolbar


class ConversationPanel(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._bar = controls.frame("toolbar")
        self._bar.setFixedHeight(view_toolbar.HEIGHT)
        self.model_card = ModelCard(desk, lambda: ModelsDialog(self, desk).open())
        self.turns = TurnList(desk)
        self.composer = Composer(desk)
        layout = controls.column(self._bar, self.model_card, self.turns, self.composer, spacing=0)
        layout.setStretchFactor(self.turns, 1)
        self.setLayout(layout)
        self.setMinimumWidth(300)
        controls.set_look(self, "panel")
        self.turns.edit_wanted.connect(self.composer.edit)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self.composer.fill(actions)
        self._bar.setLayout(
            controls.row(
                controls.label("Conversation", "strong"),
                controls.STRETCH,
                *(controls.action_button(actions[name]) for name in ("export", "settings")),
                spacing=2,
                margins=(20, 0, 10, 0),
            )
        )

    def start_question(self) -> None:
        self._desk.preferences.set_appearance(conversation=True)
        self.composer.field.setFocus()
