"""The open documents, which one is in front, and their lives from opening to forgetting."""

import dataclasses
import functools
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from pagelens.conversations.exchange import Source
from pagelens.conversations.shelf import Shelf
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.ocr.recogniser import Recogniser
from pagelens_app.window.state.notices import Notice, Notices
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.opener import Opened, Opener, Request
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.file_watch import FileWatch
from pagelens_app.window.workers.reading_thread import Reading

_KEEP_PLACES_MS = 5000


class Workspace(QObject):
    added = Signal(object)
    removed = Signal(object)
    documents_changed = Signal()
    current_changed = Signal()
    progressed = Signal(object)
    """The OpenDocument that was read or indexed further."""
    limits_changed = Signal()
    rotated = Signal()
    labels_changed = Signal()
    outline_changed = Signal()
    """Like the labels, of the document in front. Both improve as its pages are read."""
    recent_changed = Signal()
    forgotten = Signal(object)
    """A Source."""

    def __init__(
        self, crew: Crew, cache: PageCache, shelf: Shelf, notices: Notices, ocr_script: str
    ) -> None:
        super().__init__()
        self.documents: list[OpenDocument] = []
        self.current: OpenDocument | None = None
        self.recent: list[str] = []
        self.paused = False
        self.recogniser = Recogniser(ocr_script)
        self.opener = Opener(crew, shelf, notices)
        self._crew, self._cache, self._shelf, self._notices = crew, cache, shelf, notices
        self._closing: set[OpenDocument] = set()
        self._watch = FileWatch(crew.errands)

        self.opener.opened.connect(self._add)
        self._watch.changed.connect(self._file_changed)
        crew.layers.progressed.connect(self._read_further)
        crew.ocr.progressed.connect(self._read_further)
        crew.engine.indexed.connect(self._indexed_further)
        for thread in crew.threads:
            thread.gave_up.connect(self._gave_up)
        self._place_timer = QTimer(self, interval=_KEEP_PLACES_MS)
        self._place_timer.timeout.connect(self.keep_places)
        self._place_timer.start()
        self._refresh_recent()

    def holding(self, source: Source) -> OpenDocument | None:
        """The tab with exactly this content, the same file before a copy of it."""
        same = [tab for tab in self.documents if tab.source.content_hash == source.content_hash]
        return min(same, key=lambda tab: tab.source.path != source.path, default=None)

    def at_path(self, path: str) -> OpenDocument | None:
        return next((tab for tab in self.documents if tab.source.path == path), None)

    def show(self, tab: OpenDocument | None) -> None:
        if tab is not self.current:
            if self.current is not None:
                self.current.labels_changed.disconnect(self.labels_changed)
                self.current.outline_changed.disconnect(self.outline_changed)
            if tab is not None:
                tab.labels_changed.connect(self.labels_changed)
                tab.outline_changed.connect(self.outline_changed)
            self.current = tab
            self.current_changed.emit()

    def move(self, old_position: int, position: int) -> None:
        self.documents.insert(position, self.documents.pop(old_position))

    def close(self, tab: OpenDocument) -> None:
        self._take_out(tab)
        self._crew.errands.run(lambda: self._shut(tab), lambda _: self._closing.discard(tab))

    def forget(self, path: str) -> None:
        """Close it, and remove its index, conversation, recent entry and reading place.

        The file need not be open, or even exist any more.
        """
        if tab := self.at_path(path):
            self._forget(tab.source)
        else:
            self._crew.storage.run(lambda: self._shelf.last_seen_at(path), self._forget)

    def reload(self, tab: OpenDocument, then: Callable[[], object] | None = None) -> None:
        request = Request(
            tab.source.path,
            tab.password,
            remember=tab.source.key is not None,
            show=False,
            reloads=tab.closed,
            then=then,
            failed=lambda: self._lose(tab),
        )
        self.opener.open(request)

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._crew.set_paused(paused)
        self.progressed.emit(self.current)

    def set_ocr_script(self, script: str) -> None:
        old, self.recogniser = self.recogniser, Recogniser(script)
        for tab in self.documents:
            self._crew.remove(tab.transcript)
            self.reload(tab)
        self._crew.storage.run(old.close)

    def clear_recent(self) -> None:
        self._crew.storage.run(self._shelf.clear_recent)
        self._refresh_recent()

    def keep_places(self) -> None:
        for tab in self.documents:
            key = tab.source.key
            if key is not None and tab.saved_place != tab.place:
                tab.saved_place = tab.place
                self._crew.storage.run(functools.partial(self._shelf.keep_place, key, tab.place))

    def shut_down(self) -> None:
        self._place_timer.stop()
        self.keep_places()
        for thread in self._crew.threads:
            thread.ask_to_end()
        # Before the threads are joined, since it is what ends a wait for a page that hangs.
        for tab in [*self.documents, *self._closing]:
            tab.closed.set()
            tab.document.close()
        self._crew.close()
        self.opener.close()
        self.recogniser.close()

    def _add(self, opened: Opened) -> None:
        request, document = opened.request, opened.document
        old = self.at_path(document.path)
        if request.reloads is not None:
            unwanted = request.reloads.is_set()
        else:
            unwanted = bool(
                old and not old.gone and old.source.content_hash == document.content_hash
            )
        if unwanted:
            self._crew.storage.run(document.close)
            self.show(old if request.show else self.current)
            return
        transcript = Transcript(document, self._cache, self.recogniser, remember=request.remember)
        tab = OpenDocument(transcript, opened.key, request.password, self._crew.errands)
        place = old.place if old else opened.place
        last_page = tab.page_count - 1
        tab.place = dataclasses.replace(place, page_index=min(place.page_index, last_page))
        tab.saved_place = opened.place
        if old is not None:
            tab.limits = old.limits.within(tab.page_count)
        tab.limits_changed.connect(self.limits_changed)
        tab.rotated.connect(self.rotated)

        self.documents.insert(self.documents.index(old) if old else len(self.documents), tab)
        self.added.emit(tab)
        if request.show or self.current is old or self.current is None:
            self.show(tab)
        if old is not None:
            self.close(old)
        self.documents_changed.emit()
        self._watch.add(document.path, opened.stamp)
        self._crew.add(transcript)
        self._refresh_recent()

    def _forget(self, source: Source | None) -> None:
        if source is None:
            return
        copies = [each for each in self.documents if each.source.same_document(source)]
        for copy in copies:
            self._take_out(copy)
        self.forgotten.emit(source)

        def erase() -> None:
            for copy in copies:
                self._shut(copy)
            self._cache.forget(source.content_hash)
            for version in self._shelf.forget(source.content_hash):
                self._cache.forget(version)

        def done(_: None) -> None:
            self._closing.difference_update(copies)
            self._notices.mention(f"Everything stored about {source.name} was removed.")

        self._crew.storage.run(erase, done)
        self._refresh_recent()

    def _take_out(self, tab: OpenDocument) -> None:
        self.keep_places()
        position = self.documents.index(tab)
        self.documents.remove(tab)
        self._closing.add(tab)
        tab.closed.set()
        self._watch.remove(tab.source.path)
        self._crew.remove(tab.transcript)
        self._notices.withdraw(("gone", tab))
        self.removed.emit(tab)
        if tab is self.current:
            neighbours = self.documents[position:] or self.documents[-1:]
            self.show(neighbours[0] if neighbours else None)
        self.documents_changed.emit()

    def _shut(self, tab: OpenDocument) -> None:
        tab.document.close()
        self._crew.wait_until_free(tab.transcript)

    def _file_changed(self, path: str) -> None:
        if (tab := self.at_path(path)) is None:
            return

        def reload(_: object = None) -> None:
            self.reload(tab, lambda: self._notices.mention(f"{tab.name} changed: reloaded."))

        if tab.gone:
            reload()
        else:
            # A file that was only touched keeps its tab, and any question under way.
            self._crew.errands.run(tab.document.check_unchanged, failed=reload, stop=tab.closed)

    def _lose(self, tab: OpenDocument) -> None:
        if tab in self.documents:
            tab.gone = f"{tab.name} was moved, deleted or made unreadable while open."
            text = f"{tab.gone} It will be reloaded if it comes back."
            close = ("Close it", lambda: self.close(tab))
            self._notices.post(("gone", tab), Notice(text, choices=(close,)))
            self.progressed.emit(tab)

    def _tab_of(self, transcript: Transcript) -> OpenDocument | None:
        return next((tab for tab in self.documents if tab.transcript is transcript), None)

    def _read_further(self, transcript: Transcript, reading: Reading) -> None:
        if tab := self._tab_of(transcript):
            tab.set_reading(reading)
            self.progressed.emit(tab)

    def _indexed_further(self, transcript: Transcript, indexed: int) -> None:
        # While scans wait for OCR, the engine finds nothing to do once for every page.
        if (tab := self._tab_of(transcript)) and tab.indexed != indexed:
            tab.indexed = indexed
            self.progressed.emit(tab)

    def _gave_up(self, transcript: Transcript, reason: str) -> None:
        if tab := self._tab_of(transcript):
            self._notices.warn(f"Indexing {tab.name} stopped. {reason}")

    def _refresh_recent(self) -> None:
        # Opening a document reports what is wrong with the database, so this need not.
        self._crew.storage.run(self._shelf.recent, self._set_recent, lambda error: None)

    def _set_recent(self, recent: list[str]) -> None:
        self.recent = recent
        self.recent_changed.emit()
