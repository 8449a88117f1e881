"""Qt objects end on the window's thread, and leave no wrapper behind."""

import threading

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QTreeWidget
from shiboken6 import Shiboken

from pagelens.settings import Settings
from tests.app.window import documents
from tests.app.window.user import untracked_wrappers


def test_a_wrapper_that_outlives_its_object_is_noticed(qapp):
    tree = QTreeWidget()
    root = tree.invisibleRootItem()
    Shiboken.delete(tree)
    assert untracked_wrappers() == [type(root).__name__]


def test_a_filled_outline_leaves_no_wrapper_behind(user, tmp_path):
    user.open(documents.book(tmp_path / "book.pdf"))
    user.push("Outline")
    user.until(user.window.sidebar.outline.topLevelItemCount)
    user.press("Ctrl+W")
    assert untracked_wrappers() == []


def test_unloading_a_model_destroys_no_qt_object_on_its_thread(start):
    loaded, ended_on = threading.Event(), []

    class Model:
        entry = hardware = None

    user = start(loader=lambda *_: loaded.set() or Model())
    user.desk.crew.engine.load(-1, Settings(), threading.Event())
    user.until(loaded.is_set)

    garbage = QObject()
    garbage.cycle = garbage
    garbage.destroyed.connect(
        lambda: ended_on.append(threading.current_thread()), Qt.ConnectionType.DirectConnection
    )
    del garbage
    user.desk.crew.engine.unload()
    assert user.until(lambda: ended_on) == [threading.main_thread()]

    # Nor does quitting wait for a collection that the window can no longer make.
    loaded.clear()
    user.desk.crew.engine.load(-1, Settings(), threading.Event())
    user.until(loaded.is_set)
    user.desk.crew.engine.unload()
    user.quit()


def test_threads_do_not_rely_on_the_small_default_stack_of_macos(user):
    assert all(thread.stackSize() >= 8 << 20 for thread in user.desk.crew.threads)
