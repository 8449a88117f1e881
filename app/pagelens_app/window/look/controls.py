"""Labels, buttons and rows in the house style.

Qt guesses that text is markup, and reads "&" as a shortcut. Whatever comes from a user or a
document goes through here, so that it stays text.
"""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from pagelens_app.window.look.icons import icon

STRETCH = None
Part = QWidget | QLayout | int | None
Margins = tuple[int, int, int, int]


def as_markup(text: str) -> str:
    """Rich text that shows exactly `text`."""
    return html.escape(text).replace("\n", "<br>")


def as_tooltip(text: str) -> str:
    return f"<qt>{as_markup(text)}</qt>" if text else ""


def as_caption(text: str) -> str:
    """For a button, tab or menu item."""
    return " ".join(text.split()).replace("&", "&&")


def set_look(widget: QWidget, look: str) -> None:
    """Choose the widget's rules in style.qss."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
            widget.update()


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if wrap:
        # Or one long word would push the whole panel wider.
        widget.setMinimumWidth(1)
    set_look(widget, look)
    return widget


def show_text(widget: QLabel | QPushButton, text: str) -> None:
    """With nothing to say, it takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


class ElidedLabel(QLabel):
    """One line that gives way when there is no room."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        set_look(self, look)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Pressable(QFrame):
    """A frame that acts as a whole on a click, Enter or Space."""

    pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.pressed.emit()
        else:
            super().keyPressEvent(event)


def picture(name: str, tone: str = "muted") -> QToolButton:
    """An icon that is only looked at. A button draws it, since a label's would miss the theme."""
    widget = QToolButton()
    widget.setIcon(icon(name, tone))
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    widget.setAccessibleName(name.capitalize())
    return widget


def button(text: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    widget = QPushButton(as_caption(text), autoDefault=False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: clicked())
    set_look(widget, look)
    return widget


def icon_button(name: str, text: str, clicked: Callable[[], object], side: int = 16) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(name))
    widget.setIconSize(QSize(side, side))
    name_button(widget, text)
    widget.clicked.connect(lambda: clicked())
    return widget


def name_button(widget: QWidget, text: str) -> None:
    widget.setAccessibleName(text)
    widget.setToolTip(f"<nobr>{as_markup(text)}</nobr>")


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setIconSize(QSize(18, 18))
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.iconText())
    return widget


def progress_bar(name: str, width: int | None = None) -> QProgressBar:
    widget = QProgressBar(textVisible=False, maximum=1000)
    widget.setAccessibleName(name)
    if width:
        widget.setFixedWidth(width)
    return widget


def divider() -> QFrame:
    widget = frame("divider")
    widget.setFixedSize(1, 18)
    return widget


def frame(look: str, layout: QLayout | None = None) -> QFrame:
    widget = QFrame()
    set_look(widget, look)
    if layout is not None:
        widget.setLayout(layout)
    return widget


def text_box(field: QPlainTextEdit, lines: int | None = None) -> QFrame:
    """A border around a field that has none of its own."""
    if lines is not None:
        fit_lines(field, lines)
    return frame("card", column(field, margins=(6, 4, 4, 4)))


def fit_lines(field: QPlainTextEdit, lines: int) -> None:
    field.setFixedHeight(lines * field.fontMetrics().lineSpacing() + 12)


def reserve_scroll_bar(area: QAbstractScrollArea) -> None:
    """Its room is always kept, since content is fitted to the width. It shows only when of use."""
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))
    bar.setEnabled(False)


def keep_height(widget: QWidget) -> None:
    widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)


def row(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """A part is a widget, a layout, a gap in pixels, or STRETCH."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margins)


def clear(layout: QLayout) -> None:
    """Delete the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


def discard(widget: QWidget) -> None:
    """Gone from the screen now, and deleted once whatever it is handling has returned."""
    widget.hide()
    widget.deleteLater()


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margins: Margins
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is STRETCH:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout
