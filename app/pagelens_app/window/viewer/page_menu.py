"""The context menu of a page or its thumbnail."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.open_document import OpenDocument


def page_menu(
    parent: QWidget, tab: OpenDocument, page_index: int, first: Sequence[QAction] = ()
) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addActions(first)
    menu.addSeparator()
    limits = tab.limits
    pin = "Unpin" if page_index in limits.pinned else "Pin"
    exclude = "Include" if page_index in limits.excluded else "Exclude"
    only = limits.freeing(page_index).with_pages(frozenset([page_index]))
    for glyph, caption, changed in [
        ("limit", "Ask Only This Page", only),
        ("pin", f"{pin} This Page", limits.toggling_pin(page_index)),
        ("exclude", f"{exclude} This Page", limits.toggling_exclusion(page_index)),
    ]:
        menu.addAction(icon(glyph), caption, functools.partial(tab.set_limits, changed))
    return menu
