"""One tab: a document, how far it has been read and indexed, and where the user is in it."""

import functools
import threading
from collections import OrderedDict
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from pagelens.analysis.tables import Table, tables_on
from pagelens.conversations import wording
from pagelens.conversations.exchange import Source
from pagelens.conversations.shelf import Place
from pagelens.index.transcript import Transcript
from pagelens.pdf.document import Link, OutlineEntry
from pagelens.pdf.words import Word
from pagelens_app.window.state.limits import Limits
from pagelens_app.window.workers.lane import Lane
from pagelens_app.window.workers.reading_thread import Reading

_PAGES_HELD = 64


@dataclass(frozen=True)
class Details:
    """What the pointer needs to know about a page."""

    words: tuple[Word, ...] = ()
    links: tuple[Link, ...] = ()
    version: str | None = None

    @functools.cached_property
    def tables(self) -> list[Table]:
        return tables_on(self.words)


class OpenDocument(QObject):
    labels_changed = Signal()
    outline_changed = Signal()
    limits_changed = Signal()
    details_arrived = Signal()
    rotated = Signal()

    def __init__(
        self, transcript: Transcript, key: int | None, password: str | None, errands: Lane
    ) -> None:
        super().__init__()
        self.transcript = transcript
        self.document = document = transcript.document
        self.source = Source(key, document.path, document.content_hash)
        self.password = password
        """In memory only, to reload the file when it changes."""
        self.closed = threading.Event()
        self.gone: str | None = None
        """Why the file can no longer be read."""

        self.place = self.saved_place = Place()
        self.places_back: list[Place] = []
        self.places_forward: list[Place] = []
        self.limits = Limits()

        self.reading = Reading()
        self.indexed = 0
        self.labels = [label or str(number) for number, label in enumerate(document.labels, 1)]
        self.outline: tuple[OutlineEntry, ...] = ()

        self._errands = errands
        self._details: OrderedDict[int, Details] = OrderedDict()
        self._fetching: set[int] = set()
        self._structure_as_of: Reading | None = None
        self._structure_busy = False
        self._refresh_structure()

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def page_count(self) -> int:
        return self.document.page_count

    @property
    def is_read(self) -> bool:
        """By OCR too, as far as that is possible."""
        return self.reading.finished == self.page_count

    def page_name(self, page_index: int) -> str:
        return wording.page_name(page_index + 1, self.labels[page_index])

    def page_named(self, text: str) -> int | None:
        """A printed number comes before a position in the file. "PDF 61" is always a position."""
        text = text.strip().casefold()
        labels = [label.casefold() for label in self.labels]
        if text in labels:
            return self._best_labelled([at for at, label in enumerate(labels) if label == text])
        number = text.removeprefix("pdf").strip()
        if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= self.page_count:
            return int(number) - 1
        return None

    def set_limits(self, limits: Limits) -> None:
        self.limits = limits
        self.limits_changed.emit()

    def set_reading(self, reading: Reading) -> None:
        self.reading = reading
        self._refresh_structure()

    def details(self, page_index: int) -> Details:
        """What is known now. Anything missing or outdated is fetched in the background."""
        known = self._details.get(page_index)
        outdated = known is None or known.version != self.transcript.version(page_index)
        if outdated and page_index not in self._fetching and not self.gone:
            self._fetching.add(page_index)
            self._errands.run(
                lambda: self._fetch_details(page_index),
                lambda details: self._keep_details(page_index, details),
                lambda error: None,  # The page's picture says what is wrong with it.
                self.closed,
            )
        return known or Details()

    def _best_labelled(self, page_indices: list[int]) -> int:
        """Unnumbered front pages go by their position, and must not hide the printed page 2."""
        printed = [index for index in page_indices if self.labels[index] != str(index + 1)]
        return (printed or page_indices)[0]

    def _fetch_details(self, page_index: int) -> Details:
        self.transcript.layer(page_index)
        # The version is taken first, so words that OCR replaces meanwhile are fetched again.
        version = self.transcript.version(page_index)
        words = self.transcript.layer(page_index).words
        return Details(words, self.document.links(page_index), version)

    def _keep_details(self, page_index: int, details: Details) -> None:
        self._fetching.discard(page_index)
        self._details[page_index] = details
        if len(self._details) > _PAGES_HELD:
            self._details.popitem(last=False)
        self.details_arrived.emit()

    def _refresh_structure(self) -> None:
        reading = self.reading
        midway = 0 < reading.layers_read < self.page_count
        if self._structure_busy or midway or reading == self._structure_as_of:
            return
        self._structure_busy, self._structure_as_of = True, reading
        self._errands.run(
            lambda: (
                [self.transcript.label(index) for index in range(self.page_count)],
                self.transcript.outline(),
            ),
            self._set_structure,
            lambda error: None,  # The file has changed, and is about to be reloaded.
            self.closed,
        )

    def _set_structure(self, structure: tuple[list[str], tuple[OutlineEntry, ...]]) -> None:
        self._structure_busy = False
        relabelled, outline_differs = structure[0] != self.labels, structure[1] != self.outline
        self.labels, self.outline = structure
        if relabelled:
            self.labels_changed.emit()
        if outline_differs:
            self.outline_changed.emit()
        self._refresh_structure()
