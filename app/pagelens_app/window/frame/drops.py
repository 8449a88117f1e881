"""Files that are dragged over the window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent

_HARMLESS = (Qt.DropAction.CopyAction, Qt.DropAction.LinkAction)


def accept_files(event: QDropEvent) -> list[str]:
    """Their paths. With none, the drag is refused.

    A drop accepted as a move has its source delete the file, and Qt falls back on a move when it
    is given an action that the source does not offer.
    """
    paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
    offered = [action for action in _HARMLESS if event.possibleActions() & action]
    if not paths or not offered:
        event.ignore()
        return []
    event.setDropAction(offered[0])
    event.accept()
    return paths
