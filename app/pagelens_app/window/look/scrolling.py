"""Areas that scroll when their content has too little room, where a layout would crush it."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSizePolicy, QWidget


class Scrolled(QScrollArea):
    """Up and down only. It has no border and no colour of its own."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if layout is not None:
            self.set_content(layout)

    def set_content(self, layout: QLayout) -> None:
        self.content = QWidget()
        self.content.setObjectName("scrolled")
        self.content.setLayout(layout)
        self.setWidget(self.content)


class ScrolledIfCramped(Scrolled):
    """Asks for exactly the height of its content, and makes do with less."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        return QSize(self.width(), self.content.heightForWidth(self.width()))

    def eventFilter(self, content: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(content, event)
