"""A small window from which a file can be dragged, as from a file manager."""

import sys

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag, QMouseEvent
from PySide6.QtWidgets import QApplication, QLabel

TITLE = "Drag me"


class Source(QLabel):
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(sys.argv[1])])
        drag = QDrag(self)
        drag.setMimeData(files)
        drag.exec(Qt.DropAction.CopyAction)


if __name__ == "__main__":
    application = QApplication([])
    source = Source(TITLE)
    source.setWindowTitle(TITLE)
    source.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
    source.setGeometry(20, 60, 120, 80)
    source.show()
    application.exec()
