"""Small questions put to the user."""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from pagelens.errors import InputError
from pagelens.page_ranges import page_runs, parse_pages
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace

_SCHEMES = ("http", "https", "mailto")


def confirm_link(parent: QWidget, address: str) -> None:
    url = QUrl(address)
    if not url.isValid() or url.scheme() not in _SCHEMES:
        return
    mail = url.scheme() == "mailto"
    # Encoded, so that look-alike letters and right-to-left marks cannot disguise where it goes.
    host = url.host(QUrl.ComponentFormattingOption.FullyEncoded)
    sheet = Sheet(parent, "Write to this address?" if mail else f"Open a link to {host}?")
    sheet.add(
        controls.label(
            f"It will open in your {'mail program' if mail else 'browser'}.", "muted", wrap=True
        ),
        listing("Address", bytes(url.toEncoded().data()).decode(), lines=3),
    )
    sheet.offer("Open", risky=True)
    sheet.accepted.connect(lambda: QDesktopServices.openUrl(url))
    sheet.open()


def confirm(
    parent: QWidget, title: str, text: str, caption: str, then: Callable[[], object]
) -> None:
    sheet = Sheet(parent, title)
    sheet.add(controls.label(text, wrap=True))
    sheet.offer(caption, risky=True)
    sheet.accepted.connect(then)
    sheet.open()


def confirm_forgetting(parent: QWidget, workspace: Workspace, path: str) -> None:
    text = (
        f"This removes all that is kept about {PurePath(path).name}: its index, its conversation "
        "(with any question that spanned other documents too), its row in any collection, its "
        "recent entry and your place in it. The file itself is not touched."
    )
    confirm(parent, "Forget this document?", text, "Forget", lambda: workspace.forget(path))


def tell(parent: QWidget, title: str, *widgets: QWidget) -> None:
    sheet = Sheet(parent, title)
    sheet.add(*widgets)
    sheet.offer("Close", cancel=False)
    sheet.open()


def listing(name: str, text: str, lines: int) -> QWidget:
    """Text of any length, to scroll and to copy."""
    view = QPlainTextEdit(readOnly=True, plainText=text, tabChangesFocus=True)
    view.setAccessibleName(name)
    return controls.text_box(view, lines)


class PageRangeDialog(Sheet):
    def __init__(self, parent: QWidget, tab: OpenDocument) -> None:
        super().__init__(parent, "Ask only these pages", 340)
        self._tab = tab
        self.field = QLineEdit(page_runs(tab.limits.pages or ()), placeholderText="3-9, 12")
        self.field.setAccessibleName("Pages")
        self.problem = controls.label(look="note", wrap=True)
        hint = f"Count PDF pages, from 1 to {tab.page_count:,}."
        self.add(controls.label(hint, "muted", wrap=True), self.field, self.problem)
        self.problem.hide()
        self.offer("Limit")

    def accept(self) -> None:
        text, tab = self.field.text(), self._tab
        try:
            pages = parse_pages(text, tab.page_count) if text.strip() else None
        except InputError as error:
            controls.show_text(self.problem, str(error))
            return
        tab.set_limits(tab.limits.with_pages(pages))
        super().accept()
