"""How the grid's cells and headers are drawn."""

import bisect

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen, QTextOption
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from pagelens.grids.grid import Status
from pagelens_app.window.grid.table_model import GridModel, Index
from pagelens_app.window.look.icons import icon
from pagelens_app.window.look.theme import colour

PADDING = 9

_MARK, _ICON = 18, 14
_FILE_WIDTH, _HEADER_LINES = 200, 3
_MOST_CHARACTERS = 600
_TONES = {
    Status.ANSWERED: "text",
    Status.NOT_FOUND: "muted",
    Status.WAITING: "faint",
    Status.OUTDATED: "muted",
}


def mark_area(cell: QRect) -> QRect:
    """The corner in which a click checks the cell."""
    side = _MARK + 2 * (PADDING - 3)
    return QRect(cell.right() - side, cell.bottom() - side, side, side)


class CellDelegate(QStyledItemDelegate):
    def __init__(self, model: GridModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column = self._model.at(index)
        status, cell, area = row.status(column), row.settled(column), QRect(option.rect)
        text, tone = row.text(column), _TONES.get(status, "warning")
        if self._model.is_being_asked(index) and cell is None:
            text, tone = "Asking…", "accent"
        painter.save()
        selected = option.state & QStyle.StateFlag.State_Selected
        _ground(painter, area, "accent_soft" if selected else "surface")
        inside = area.adjusted(PADDING, PADDING - 2, -PADDING, -PADDING + 2)
        foot = QRect(inside.left(), inside.bottom() - _MARK + 1, inside.width() - _MARK - 6, _MARK)
        painter.setFont(option.font)
        _wrapped(painter, inside.adjusted(0, 0, 0, -_MARK if cell else 0), text, tone)
        if cell is not None:
            if cell.notes:
                icon("info", "warning").paint(painter, _icon_at_end(foot))
                foot.adjust(0, 0, -_ICON - 4, 0)
            _caption(painter, foot, cell.pages, "accent")
            _mark(painter, mark_area(area), cell.checked)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(colour("accent"), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(area).adjusted(1, 1, -2, -2))
        painter.restore()

    def editorEvent(self, *_: object) -> bool:
        """The table handles the mark, which is not where Qt would look for it."""
        return False


class Header(QHeaderView):
    """The questions along the top, or the files down the side. Both stay in view."""

    def __init__(self, orientation: Qt.Orientation, model: GridModel) -> None:
        super().__init__(orientation)
        self._model = model
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def sizeHint(self) -> QSize:
        """As high as the longest question needs, up to a few lines."""
        metrics = QFontMetrics(self._font())
        heights = (
            metrics.boundingRect(
                QRect(0, 0, self.sectionSize(at) - 2 * PADDING, 0),
                Qt.TextFlag.TextWordWrap,
                column.question[:_MOST_CHARACTERS],
            ).height()
            for at, column in enumerate(self._model.columns if self._is_on_top() else ())
        )
        height = min(max(heights, default=0), _HEADER_LINES * metrics.lineSpacing())
        return QSize(_FILE_WIDTH, height + 2 * PADDING)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        painter.save()
        _ground(painter, area, "chrome")
        inside = area.adjusted(PADDING, PADDING - 2, -PADDING, -PADDING + 4)
        title = self._model.headerData(section, self.orientation())
        if not self._is_on_top() and self._model.rows[section].trouble:
            top = QRect(inside.left(), inside.top(), inside.width(), _MARK)
            icon("warning", "warning").paint(painter, _icon_at_end(top))
            inside.adjust(0, 0, -_ICON - 4, 0)
        painter.setFont(self._font())
        _wrapped(painter, inside, title, "text")
        painter.restore()

    def _is_on_top(self) -> bool:
        return self.orientation() == Qt.Orientation.Horizontal

    def _font(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold if self._is_on_top() else QFont.Weight.Normal)
        return font


def _ground(painter: QPainter, area: QRect, tone: str) -> None:
    painter.fillRect(area, colour("line"))
    painter.fillRect(area.adjusted(0, 0, -1, -1), colour(tone))


def _wrapped(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    """As many lines as fit, ending in an ellipsis if there is more."""
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    room, text = QRectF(area), " ".join(text[: _MOST_CHARACTERS + 1].split())

    def overflows(words: str) -> bool:
        return painter.boundingRect(room, words, option).height() > room.height()

    if len(text) > _MOST_CHARACTERS or overflows(text):
        end = bisect.bisect(range(len(text)), False, key=lambda at: overflows(text[:at] + "…"))
        text = text[: max(0, end - 1)].rstrip() + "…"
    painter.setPen(colour(tone))
    painter.drawText(room, text, option)


def _caption(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    font = QFont(painter.font())
    font.setPointSizeF(font.pointSizeF() * 0.9)
    painter.setFont(font)
    painter.setPen(colour(tone))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, fitted)


def _mark(painter: QPainter, area: QRect, checked: bool) -> None:
    box = QRectF(0, 0, _MARK - 2, _MARK - 2)
    box.moveCenter(QRectF(area).center())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour("accent" if checked else "faint"))
    painter.setBrush(colour("accent" if checked else "raised"))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    if checked:
        icon("check", "on_accent").paint(painter, box.toRect().adjusted(1, 1, -1, -1))


def _icon_at_end(line: QRect) -> QRect:
    return QRect(line.right() - _ICON, line.center().y() - _ICON // 2 + 1, _ICON, _ICON)
