"""A complete list. Only the rows in view are drawn, so its length costs nothing."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from pagelens.analysis.results import Citation
from pagelens.conversations import wording
from pagelens.text.excerpts import excerpt
from pagelens_app.window.look import controls
from pagelens_app.window.look.theme import colour
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn

Index = QModelIndex | QPersistentModelIndex

_ROWS_IN_VIEW = 5
_LINES_OF_TEXT = 2
_PADDING = 5
_MOST_CHARACTERS = 300
_LEAD_IN = 36


class ItemList(QListView):
    def __init__(self, desk: Desk, turn: Turn) -> None:
        super().__init__()
        self._desk, self._turn = desk, turn
        self._following = False
        self._texts = QStringListModel([item.passage for item in turn.items], self)
        self.setModel(self._texts)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Everything that was found")
        controls.set_look(self, "list")
        self.ensurePolished()
        rows = min(len(turn.items), _ROWS_IN_VIEW)
        self.setFixedHeight(rows * self.row_height + 2 * self.frameWidth())
        self.clicked.connect(self._go)
        self.activated.connect(self._go)
        self.refresh()

    @property
    def row_height(self) -> int:
        return (1 + _LINES_OF_TEXT) * self.fontMetrics().lineSpacing() + 2 * _PADDING

    def refresh(self) -> None:
        if (cited := self._desk.spotlight.cited) is not None:
            self._following = True
            self.setCurrentIndex(self._texts.index(cited))
            self._following = False

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._following and previous.isValid():
            self._go(current)

    def paint_row(self, painter: QPainter, cell: QRect, row: int, hovered: bool) -> None:
        item, metrics = self._turn.items[row], self.fontMetrics()
        current = row == self.currentIndex().row()
        painter.save()
        if current or hovered:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("accent_soft" if current else "hover"))
            painter.drawRoundedRect(cell.adjusted(0, 1, 0, -1), 6, 6)
        room = cell.adjusted(7, _PADDING, -7, -_PADDING)
        painter.setPen(colour("text"))
        painter.drawText(
            room.adjusted(0, metrics.lineSpacing(), 0, 0),
            Qt.TextFlag.TextWordWrap,
            self._fitted(_from_near_the_match(item), room.width()),
        )
        small = QFont(self.font())
        small.setPointSizeF(0.9 * small.pointSizeF())
        painter.setFont(small)
        painter.setPen(colour("muted"))
        number = painter.boundingRect(room, Qt.AlignmentFlag.AlignRight, f"{row + 1:,}")
        painter.drawText(room, Qt.AlignmentFlag.AlignRight, f"{row + 1:,}")
        place = wording.citation(self._turn.exchange, item, brief=True)
        width = room.width() - number.width() - 8
        painter.setPen(colour("accent"))
        painter.drawText(
            room, painter.fontMetrics().elidedText(place, Qt.TextElideMode.ElideMiddle, width)
        )
        painter.restore()

    def _fitted(self, passage: str, width: int) -> str:
        """As many words as the row's lines hold."""
        metrics, words = self.fontMetrics(), passage[:_MOST_CHARACTERS].split()
        text = " ".join(words)
        first = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        if first == text:
            return text
        first = first[:-1].rpartition(" ")[0] or first[:-1]
        rest = text[len(first) :].lstrip()
        return f"{first}\n{metrics.elidedText(rest, Qt.TextElideMode.ElideRight, width)}"

    def _go(self, index: Index) -> None:
        if index.isValid():
            self._desk.spotlight.reveal_citation(self._turn, index.row())


def _from_near_the_match(item: Citation) -> str:
    start = item.span[0] - _LEAD_IN if item.span else 0
    return excerpt(item.passage, start, len(item.passage), "…")


class _Delegate(QStyledItemDelegate):
    def __init__(self, items: ItemList) -> None:
        super().__init__(items)
        self._items = items

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self._items.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        self._items.paint_row(painter, option.rect, index.row(), hovered)
