"""Drives a window as a person does: by keys, clicks, menus and drops."""

from PySide6.QtCore import QEvent, QMetaObject, QMimeData, QObject, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QTextDocumentFragment,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QMenu
from shiboken6 import Shiboken

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 120_000


def words_of(label):
    """What a label shows, without its markup."""
    text = label.text()
    if label.textFormat() == Qt.TextFormat.RichText:
        text = QTextDocumentFragment.fromHtml(text).toPlainText()
    return " ".join(text.replace("\u200b", "").split())


def untracked_wrappers():
    """Python's handles on objects that Qt made, and will free without telling it.

    PySide finds wrappers by address. Once another object has the address of such a handle, its
    destructor takes the handle for a sign that its own wrapper lives, and frees that twice.
    """
    return [
        type(wrapper).__name__
        for wrapper in Shiboken.getAllValidWrappers()
        if isinstance(wrapper, Shiboken.Object)
        # The end of a QObject is noticed, and a class's QMetaObject has none.
        and not isinstance(wrapper, QObject | QMetaObject)
        and not (Shiboken.createdByPython(wrapper) or Shiboken.ownedByPython(wrapper))
    ]


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.desk = qtbot, window, window.desk
        self.view = window.reader.view
        self.composer = window.panel.composer
        self.running = True

    @property
    def tab(self):
        return self.desk.workspace.current

    @property
    def page(self):
        return self.view.place.page_index + 1

    @property
    def tab_names(self):
        tabs = self.window.tab_strip.tabs
        return [tabs.tabText(position) for position in range(tabs.count())]

    @property
    def turns(self):
        return list(self.window.panel.turns.views.values())

    @property
    def notices(self):
        return [row.text.text() for row in self.window.notice_bar.rows.values()]

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        return condition()

    def settle(self):
        """Lets queued events, layouts and what is waiting to be saved go through."""
        saved = []
        self.desk.crew.storage.run(lambda: None, saved.append)
        self.until(lambda: saved)
        QTest.qWait(20)

    def reads(self, widget=None):
        """All the text that is on show."""
        widget = widget or self.window
        labels = [words_of(label) for label in widget.findChildren(QLabel) if label.isVisible()]
        buttons = [each.text() for each in widget.findChildren(QAbstractButton) if each.isVisible()]
        return "\n".join([*labels, *buttons])

    def quit(self):
        if self.running:
            self.running = False
            self.window.close()
            self.desk.shut_down()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            left = untracked_wrappers()
            assert not left, left

    def drop(self, *paths, at=None):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        point = at.mapTo(self.window, at.rect().center()) if at else self.window.rect().center()
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        handle = self.window.windowHandle()
        QApplication.sendEvent(handle, QDragEnterEvent(QPointF(point), actions, mime, LEFT, PLAIN))
        QApplication.sendEvent(handle, QDropEvent(QPointF(point), actions, mime, LEFT, PLAIN))

    def open(self, *paths):
        """Drops the files, and waits until their text layers are read."""
        self.drop(*paths)
        self.until(lambda: all(self.desk.workspace.at_path(str(path)) for path in paths))
        self.wait_for_words()

    def wait_for_words(self):
        tabs = self.desk.workspace.documents
        self.until(lambda: tabs and all(t.reading.layers_read == t.page_count for t in tabs))
        self.settle()

    def press(self, *shortcuts):
        for shortcut in shortcuts:
            QTest.keySequence(self._in_front().windowHandle(), QKeySequence(shortcut))

    def type(self, text):
        self._in_front()
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, widget, point=None, button=LEFT):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, button, PLAIN, point or widget.rect().center())

    def push(self, name, within=None):
        """Clicks the button with this caption or accessible name, once it is there."""

        def candidates():
            buttons = (within or self._in_front()).findChildren(QAbstractButton)
            # A new row of a scrolled list is visible before the layout has made room for it.
            shown = [b for b in buttons if b.isVisible() and b.rect().contains(8, 1)]
            return [b for b in shown if name in (b.text(), b.accessibleName())]

        button = self.until(candidates)[0]
        self.click(button, QPoint(8, button.height() // 2))

    def click_link(self, label, target):
        hovered = []
        label.linkHovered.connect(hovered.append)
        for y in range(6, label.height(), 7):
            for x in range(0, label.width(), 5):
                QTest.mouseMove(label, QPoint(x, y))
                if hovered[-1:] == [str(target)]:
                    return self.click(label, QPoint(x, y))
        raise AssertionError(f"no link to {target} in {label.text()}")

    def choose(self, *names):
        """Goes down the menus, or down the context menu that is open."""
        menu = QApplication.activePopupWidget() or self.window.menuBar()
        for name in names:
            action = next(a for a in menu.actions() if a.iconText().rstrip("…") == name)
            assert action.isEnabled(), name
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
            if menu := QMenu.menuInAction(action):
                self.until(menu.isVisible)

    def right_click(self, widget, point):
        reason = QContextMenuEvent.Reason.Mouse
        QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))

    def dialog(self, title):
        def shown():
            modal = QApplication.activeModalWidget()
            return modal if modal and title in modal.windowTitle() else None

        return self.until(shown)

    def pick_file(self, title, path):
        field = self.dialog(title).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def wheel(self, notches, modifiers=PLAIN, at=None):
        point = QPointF(at or self.view.viewport().rect().center())
        turn, phase = QPoint(0, -120 * notches), Qt.ScrollPhase.NoScrollPhase
        none = Qt.MouseButton.NoButton
        event = QWheelEvent(point, point, QPoint(), turn, none, modifiers, phase, False)
        QApplication.sendEvent(self.view.viewport(), event)

    def drag(self, start, end):
        viewport = self.view.viewport()
        QTest.mousePress(viewport, LEFT, PLAIN, start)
        QTest.mouseMove(viewport, (start + end) / 2)
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, LEFT, PLAIN, end)

    def point(self, page_index, x, y):
        return self.view.transform(page_index).map(QPointF(x, y)).toPoint()

    def word(self, page_index, text):
        words = self.until(lambda: self.tab.details(page_index).words)
        return next(word for word in words if text in word.text)

    def point_of(self, page_index, text):
        return self.point(page_index, *self.word(page_index, text).box.centre)

    def sees_pages(self):
        """The viewport's pixels, once every page in it is sharp."""
        self.until(lambda: self.view.viewport().grab() and self.view.sharp)
        return self.view.viewport().grab().toImage()

    def go_to(self, page):
        self.press("Ctrl+L")
        self.type(str(page))
        self.press("Return")

    def submit(self, question):
        self.press("Ctrl+K")
        self.type(question)
        self.press("Return")
        return self.turns[-1]

    def ask(self, question):
        return self.wait_for_answer(self.submit(question))

    def wait_for_answer(self, view):
        self.until(lambda: view.turn.stage == "done")
        assert view.turn.exchange.problem is None
        return self.wait_for_cards(view)

    def wait_for_cards(self, view):
        self.until(lambda: sum(card.isVisible() for card in view.cards) == len(view.turn.evidence))
        self.settle()
        return view

    def _in_front(self):
        front = QApplication.activeModalWidget() or self.window
        if not front.isActiveWindow() or QApplication.activeWindow() is not front:
            front.activateWindow()
            self.until(lambda: QApplication.activeWindow() is front)
        return front
