"""A document's words: read once, a page at a time, from the text layer and by OCR."""

import contextlib
import dataclasses
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagelens.errors import PageError, check_stop
from pagelens.index import transcript_find, transcript_structure
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript_store import ReadingStore
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document
from pagelens.pdf.navigation import Match, OutlineEntry
from pagelens.pdf.reading import Reading, Summary, pack
from pagelens.pdf.words import PageWords

__all__ = ["NO_OCR_MODELS", "Match", "Progress", "Transcript"]

_PAGES_HELD = 48
NO_OCR_MODELS = "The OCR models are not installed, so words in scans and pictures were not read."


class Progress(NamedTuple):
    layers_read: int
    finished: int
    total: int


class Transcript:
    """Thread-safe. Only a summary of each page stays in memory; the words are in the cache."""

    def __init__(
        self,
        document: Document,
        cache: PageCache,
        recogniser: Recogniser,
        *,
        remember: bool = False,
    ) -> None:
        self.document = document
        if document.encrypted:
            cache.keep_off_disk(document.content_hash, not remember)
        cache.touch(document.content_hash)
        self._recogniser = recogniser
        self._store = ReadingStore(document, cache, recogniser)
        self._changed = threading.Condition()
        self._summaries: dict[int, Summary] = {}
        self._held: OrderedDict[int, PageWords] = OrderedDict()
        self._first_unread = 0
        self._wanting_ocr: dict[str, set[int]] = {"scan": set(), "pictures": set()}
        self._in_ocr: set[int] = set()
        self._urgent: list[int] = []
        self._failures: dict[int, str] = {}
        self._models_seen = not recogniser.missing_downloads()

    def known(self, page_index: int) -> PageWords | None:
        """The best words so far, or None if the page has not been read. Never waits for OCR."""
        return self.layer(page_index) if page_index in self._summaries else None

    def version(self, page_index: int) -> str | None:
        """A digest of the known words, which is the same in every run."""
        summary = self._summaries.get(page_index)
        return summary.digest if summary else None

    def layer(self, page_index: int) -> PageWords:
        """The known words, reading the text layer first if need be."""
        with self._changed:
            page = self._held.get(page_index)
        if page is None:
            reading = self._load(page_index)
            summary = reading.summary
            page = PageWords(page_index, reading.words, summary.source, summary.pictures)
            with self._changed:
                if self.version(page_index) == summary.digest:
                    self._held[page_index] = page
                if len(self._held) > _PAGES_HELD:
                    self._held.popitem(last=False)
        return dataclasses.replace(page, problem=self._problem(page_index))

    def read(self, page_index: int, stop: threading.Event | None = None) -> PageWords:
        """The final words, by OCR now if the page needs it and the models are there."""
        check_stop(stop)
        self.layer(page_index)
        if self._wants_ocr(page_index) and self._has_models():
            self._recognise(page_index, stop)
        return self.layer(page_index)

    def advance(self, stop: threading.Event | None = None) -> bool:
        """Read one more text layer or, after them all, one page by OCR. False if none is left."""
        check_stop(stop)
        with self._changed:
            while self._first_unread in self._summaries:
                self._first_unread += 1
            unread = self._first_unread
        if unread < self.document.page_count:
            self._load(unread)
            return True
        page_index = self._next_for_ocr()
        if page_index is None or not self._has_models():
            return False
        self._recognise(page_index, stop)
        return True

    def prioritise(self, page_indices: Iterable[int]) -> None:
        """Put these pages first in line for OCR."""
        with self._changed:
            self._urgent = list(dict.fromkeys([*page_indices, *self._urgent]))

    @property
    def progress(self) -> Progress:
        with self._changed:
            read, waiting = len(self._summaries), sum(map(len, self._wanting_ocr.values()))
        finished = read - waiting if waiting and self._has_models() else read
        return Progress(read, finished, self.document.page_count)

    def awaits_ocr(self, page_index: int) -> bool:
        return self._wants_ocr(page_index) and self._models_seen

    @property
    def needs_ocr_models(self) -> bool:
        return any(self._wanting_ocr.values()) and not self._has_models()

    def problems(self) -> dict[int, str]:
        """A sentence for each page that could not be read in full."""
        self._has_models()
        problems = {index: self._problem(index) for index in sorted(self._read_so_far())}
        return {index: problem for index, problem in problems.items() if problem}

    def label(self, page_index: int) -> str:
        """The file's label, else the number printed on the page, else its position."""
        return (
            self.document.labels[page_index]
            or transcript_structure.printed_number(self._summaries, page_index)
            or str(page_index + 1)
        )

    def outline(self) -> tuple[OutlineEntry, ...]:
        """The file's outline, else one made from the headings read so far."""
        return self.document.outline() or transcript_structure.outline(self._read_so_far())

    def find(self, text: str, stop: threading.Event | None = None) -> Iterator[Match]:
        """Each place where the known words spell `text`, whatever its case, accents or breaks."""
        for page_index in sorted(self._read_so_far()):
            check_stop(stop)
            for boxes in transcript_find.occurrences(text, self.layer(page_index).words):
                yield Match(page_index, boxes)

    def _read_so_far(self) -> dict[int, Summary]:
        with self._changed:
            return dict(self._summaries)

    def _has_models(self) -> bool:
        """Looks on disk until they are there. What is asked of every page uses the last look."""
        self._models_seen = self._models_seen or not self._recogniser.missing_downloads()
        return self._models_seen

    def _wants_ocr(self, page_index: int) -> bool:
        return any(page_index in pages for pages in self._wanting_ocr.values())

    def _problem(self, page_index: int) -> str | None:
        if not self._models_seen and self._wants_ocr(page_index):
            return NO_OCR_MODELS
        return self._failures.get(page_index) or self._summaries[page_index].problem

    def _next_for_ocr(self) -> int | None:
        with self._changed:
            self._urgent = [index for index in self._urgent if self._wants_ocr(index)]
            in_order = [
                *self._urgent,
                *(min(pages) for pages in self._wanting_ocr.values() if pages),
            ]
        return in_order[0] if in_order else None

    def _load(self, page_index: int) -> Reading:
        before = self._summaries.get(page_index)
        reading = None
        if not (before and before.source == "none" and page_index in self._failures):
            try:
                reading = self._store.best(page_index)
            except PageError as error:
                # Not cached: the cause may have been this machine, and not the page.
                self._failures[page_index] = str(error)
        if reading is None:
            digest, no_words = pack(())
            reading = Reading(Summary(digest, "none"), no_words)
        with self._changed:
            # OCR may have finished meanwhile, and the text layer must not replace it.
            if self._summaries.get(page_index) is before:
                self._record(page_index, reading.summary)
        return reading

    def _record(self, page_index: int, summary: Summary) -> None:
        if summary != self._summaries.get(page_index):
            self._summaries[page_index] = summary
            self._held.pop(page_index, None)
        for pages in self._wanting_ocr.values():
            pages.discard(page_index)
        if summary.wants_ocr and page_index not in self._failures:
            self._wanting_ocr[summary.wants_ocr.reason].add(page_index)

    def _recognise(self, page_index: int, stop: threading.Event | None) -> None:
        with self._turn_at(page_index, stop):
            if not self._wants_ocr(page_index):
                return
            try:
                summary = self._store.recognise(page_index, stop).summary
            except PageError as error:
                self._models_seen = False
                if not self._has_models():
                    return
                self._failures[page_index] = str(error)
                summary = self._summaries[page_index]
            with self._changed:
                self._record(page_index, summary)

    @contextlib.contextmanager
    def _turn_at(self, page_index: int, stop: threading.Event | None) -> Iterator[None]:
        """Two threads that want the same page run OCR on it once."""
        with self._changed:
            while page_index in self._in_ocr:
                check_stop(stop)
                self._changed.wait(0.05)
            self._in_ocr.add(page_index)
        try:
            yield
        finally:
            with self._changed:
                self._in_ocr.remove(page_index)
                self._changed.notify_all()
