"""The conversation about the document in front."""

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer, Signal

from pagelens_app.window.conversation.hint import Hint
from pagelens_app.window.conversation.turn_view import TurnView
from pagelens_app.window.look import controls
from pagelens_app.window.look.scrolling import Scrolled
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn

_TURNS_AT_A_TIME = 12
_MARGIN = 14


class TurnList(Scrolled):
    edit_wanted = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        # The model's card comes first when there is little room.
        self.setMinimumHeight(1)
        self._desk = desk
        self.views: dict[Turn, TurnView] = {}
        self._shown = _TURNS_AT_A_TIME
        # What stays at the top while the list grows and shrinks, until the user scrolls.
        self._held: Turn | None = None
        self._turn_seen: Turn | None = None
        self._position_seen = 0
        self.earlier = controls.button("Show earlier questions", self._show_earlier, "link")
        self.hint = Hint(desk)
        self._column = controls.column(spacing=18)
        self._keeping = QTimer(self, singleShot=True, interval=0)
        self._keeping.timeout.connect(self._keep_held_in_view)
        self.set_content(
            controls.column(
                self.hint,
                self.earlier,
                self._column,
                controls.STRETCH,
                margins=(_MARGIN, _MARGIN, 2, _MARGIN),
            )
        )
        self.setAccessibleName("Conversation")
        controls.reserve_scroll_bar(self)
        self.verticalScrollBar().actionTriggered.connect(self._let_go)
        desk.conversation.turns_changed.connect(self._sync)
        desk.conversation.asked.connect(self._hold)
        desk.workspace.current_changed.connect(self._front_changed)
        desk.spotlight.changed.connect(self._follow_spotlight)
        self._sync()

    def eventFilter(self, content: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._keeping.start()
        return super().eventFilter(content, event)

    def _front_changed(self) -> None:
        self._shown = _TURNS_AT_A_TIME
        self._sync()

    def _show_earlier(self) -> None:
        self._held = next(iter(self.views), None)
        self._shown += _TURNS_AT_A_TIME
        self._sync()

    def _sync(self) -> None:
        turns = self._desk.conversation.about(self._desk.workspace.current)
        lit = self._desk.spotlight.turn
        start = max(0, len(turns) - self._shown)
        start = min(start, turns.index(lit)) if lit in turns else start
        views = {turn: self.views.get(turn) or self._view(turn) for turn in turns[start:]}
        for old in set(self.views.values()) - set(views.values()):
            self._column.removeWidget(old)
            controls.discard(old)
        all_new = all(view.parent() is None for view in views.values())
        self.views = views
        for position, view in enumerate(views.values()):
            if self._column.indexOf(view) != position:
                self._column.insertWidget(position, view)
        self.earlier.setVisible(start > 0)
        self.hint.setVisible(not turns)
        if turns and all_new:
            self._hold(lit if lit in views else turns[-1])

    def _view(self, turn: Turn) -> TurnView:
        view = TurnView(self._desk, turn)
        view.edit_wanted.connect(self.edit_wanted)
        view.citation_followed.connect(self._let_go)
        return view

    def _follow_spotlight(self) -> None:
        spotlight = self._desk.spotlight
        moved, self._position_seen = spotlight.position != self._position_seen, spotlight.position
        same_turn, self._turn_seen = spotlight.turn is self._turn_seen, spotlight.turn
        if same_turn and spotlight.cited is not None:
            # An operand or an item must stay under the pointer that chose it.
            self._let_go()
            QTimer.singleShot(0, self, self._show_current_item)
        elif spotlight.turn is not None and (moved or spotlight.turn is not self._held):
            self._hold(spotlight.turn)

    def _show_current_item(self) -> None:
        """In a small window, a list's last rows are out of sight."""
        turn = self._desk.spotlight.turn
        if turn in self.views and (items := self.views[turn].items):
            row = items.visualRect(items.currentIndex())
            self._bring_into_view(items.viewport().mapTo(self.content, row.topLeft()), row.height())

    def _bring_into_view(self, corner: QPoint, height: int, margin: int = 0) -> None:
        self.ensureVisible(0, corner.y() + height, 0, margin)
        self.ensureVisible(0, corner.y(), 0, margin)

    def _hold(self, turn: Turn | None) -> None:
        self._held = turn
        self._keeping.start()

    def _let_go(self) -> None:
        self._held = None

    def _keep_held_in_view(self) -> None:
        view = self.views.get(self._held) if self._held else None
        if view is None:
            return
        position = self._desk.spotlight.position
        if view.lit and self._desk.spotlight.cited is None and 0 < position < len(view.cards):
            card = view.cards[position]
            self._bring_into_view(card.mapTo(self.content, QPoint()), card.height(), _MARGIN)
        else:
            self.verticalScrollBar().setValue(view.y() - _MARGIN)
