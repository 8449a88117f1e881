"""Builds both tiers of the index, a page at each step, and serves runs from them."""

import functools
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field

from pagelens.answering.question import PageRef
from pagelens.errors import PageError, PagelensError
from pagelens.index.joint_index import JointIndex, JointPage
from pagelens.index.page import Page
from pagelens.index.page_cache import PageCache
from pagelens.index.page_index import PageIndex
from pagelens.index.run import Run
from pagelens.index.transcript import Transcript
from pagelens.models.model import Model
from pagelens.models.segment import Segment
from pagelens.pdf.geometry import WHOLE_PAGE


@dataclass
class _Done:
    pages: dict[int, object] = field(default_factory=dict)
    """The state of each page's words when it was indexed. OCR may change them later."""
    next_page: int = 0
    joint_pages: int = 0


class Indexer:
    def __init__(self, model: Model, cache: PageCache) -> None:
        self.pages = PageIndex(model, cache)
        self.joint_window = model.entry.joint_window
        self._cache = cache
        self._joint = JointIndex(model, cache)
        self._done: weakref.WeakKeyDictionary[Transcript, _Done] = weakref.WeakKeyDictionary()

    def advance(self, transcript: Transcript, stop: threading.Event | None) -> bool:
        done = self._done.setdefault(transcript, _Done())
        count = transcript.document.page_count
        for step in range(count):
            page_index = (done.next_page + step) % count
            state = self._state(transcript, page_index)
            if state is not None and done.pages.get(page_index) != state:
                page = Page(transcript, PageRef(0, page_index))
                self.pages.terms(page)
                self.pages.vectors(page, stop)
                done.pages[page_index], done.next_page = state, page_index + 1
                return True
        if len(done.pages) < count or done.joint_pages >= self._joint_total(transcript):
            return False
        pages = [Page(transcript, PageRef(0, page_index)) for page_index in range(count)]
        stored = self._joint.stored_count(self._joint_pages(pages), pages[0].document_hash)
        done.joint_pages = max(done.joint_pages, stored)
        if done.joint_pages < count:
            self.run_of(pages[: done.joint_pages + 1], stop, store=True)
            done.joint_pages += 1
        return True

    def progress(self, transcript: Transcript) -> tuple[int, int]:
        """In pages. One that is in both tiers counts half for each."""
        done, count = self._done.get(transcript, _Done()), transcript.document.page_count
        steps = len(done.pages) + done.joint_pages
        return steps * count // (count + self._joint_total(transcript)), count

    def forget(self, transcript: Transcript | None = None) -> None:
        """Look at a document's pages again, or at every document's."""
        if transcript is None:
            self._done.clear()
        else:
            self._done.pop(transcript, None)
            self.pages.retry_unreadable(transcript.document.content_hash)

    def narrow_window(self, pages: int) -> None:
        """Encode fewer pages together from now on, and free the memory of the last run."""
        self.joint_window = min(self.joint_window, pages)
        self._joint = JointIndex(self.pages.model, self._cache)
        for done in self._done.values():
            done.joint_pages = 0

    def run_of(
        self, pages: Sequence[Page], stop: threading.Event | None, store: bool = False
    ) -> tuple[Run, tuple[Page, ...]]:
        """The run, and its pages: all but those that cannot be rendered."""
        first = pages[0]
        is_whole = len(pages) == first.transcript.document.page_count and all(
            page.transcript is first.transcript and page.clip == WHOLE_PAGE for page in pages
        )
        document = first.document_hash if store or is_whole else None
        while readable := self._readable(pages):
            try:
                return self._joint.run_of(
                    self._joint_pages(readable, stop), document, stop
                ), readable
            except PageError:
                continue
        if store:
            return self._joint.run_of([], None), ()
        raise PagelensError(self.pages.unreadable[first.place])

    def _readable(self, pages: Sequence[Page]) -> tuple[Page, ...]:
        return tuple(page for page in pages if page.place not in self.pages.unreadable)

    def _joint_pages(
        self, pages: Sequence[Page], stop: threading.Event | None = None
    ) -> list[JointPage]:
        def segment(page: Page) -> Segment:
            return self.pages.image_segment(page, page.clip, self.pages.detail, stop)

        return [
            JointPage(self.pages.vectors_name(page), functools.partial(segment, page))
            for page in pages
        ]

    def _joint_total(self, transcript: Transcript) -> int:
        count = transcript.document.page_count
        return count if count <= self.joint_window else 0

    @staticmethod
    def _state(transcript: Transcript, page_index: int) -> object:
        version = transcript.version(page_index)
        return None if version is None else (version, transcript.awaits_ocr(page_index))
