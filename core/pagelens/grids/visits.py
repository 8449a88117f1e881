"""Opens, reads and indexes a collection's files a few at a time."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from pagelens.answering.answer import Answer, Draft, Ranking
from pagelens.answering.question import Question
from pagelens.conversations.exchange import Source
from pagelens.errors import DocumentChangedError, PagelensError, PasswordError, check_stop
from pagelens.grids.grid import Row, Status
from pagelens.grids.store import CollectionStore
from pagelens.grids.survey import as_it_is
from pagelens.index.completion import read_and_index
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document

if TYPE_CHECKING:
    from pagelens.engine import Engine

log = logging.getLogger(__name__)


class Asker(Protocol):
    """The part of the Engine that a collection uses."""

    def advance(self, transcript: Transcript) -> bool: ...

    def progress(self, transcript: Transcript) -> tuple[int, int]: ...

    def search(self, transcripts: Sequence[Transcript], question: Question) -> Ranking: ...

    def ask(
        self, transcripts: Sequence[Transcript], question: Question
    ) -> Iterable[Ranking | Draft | Answer]: ...


class Access(NamedTuple):
    password: str | None = None
    remember: bool = False
    """Whether a protected file may leave anything on disk."""


class Activity(NamedTuple):
    doing: str
    row_id: int | None = None
    column_id: int | None = None


@dataclass
class Visits:
    store: CollectionStore
    cache: PageCache
    recogniser: Recogniser
    engine: Callable[[], Asker]
    """Called only when there is something to ask, since it may have to load the model."""
    access: Callable[[str], Access] = lambda path: Access()
    need_ocr_models: Callable[[], object] = lambda: None
    report: Callable[[Activity], object] = lambda activity: None
    row_changed: Callable[[int], object] = lambda row_id: None
    stop: threading.Event = field(default_factory=threading.Event)
    _open: list[Transcript] = field(default_factory=list)

    def enter(self, row: Row) -> Transcript | None:
        """The file, open and indexed. If it cannot be, its row says why."""
        row, access = as_it_is(row), self.access(row.path)
        if row.trouble is Status.MISSING:
            self.note(row)
            return None
        self.report(Activity(f"Opening {row.name}", row.id))
        try:
            document = Document(row.path, access.password)
        except PagelensError as error:
            check_stop(self.stop)
            trouble = Status.LOCKED if isinstance(error, PasswordError) else Status.UNUSABLE
            self.note(replace(row, trouble=trouble, problem=str(error)))
            return None
        transcript = Transcript(document, self.cache, self.recogniser, remember=access.remember)
        self._open.append(transcript)
        self.note(row := Row(row.id, row.path, document.content_hash, row.stamp))
        # An unusable model must end the run, where an unusable file must not.
        engine = self.engine()
        try:
            self._index(row, transcript, engine)
        except DocumentChangedError:
            self.note(as_it_is(row))
        except Exception as error:
            check_stop(self.stop)
            self.note(replace(row, trouble=Status.UNUSABLE, problem=cause(error)))
        else:
            return transcript
        self.keep_open([other for other in self._open if other is not transcript])
        return None

    def answer(self, transcripts: Sequence[Transcript], question: Question) -> Answer:
        *_, answer = self.engine().ask(transcripts, question)
        assert isinstance(answer, Answer)
        return answer

    def is_private(self, transcript: Transcript) -> bool:
        document = transcript.document
        return document.encrypted and not self.access(document.path).remember

    def keep_open(self, wanted: Sequence[Transcript]) -> None:
        """Close the rest. The PDF reader ends with the last file, so open the next one first."""
        for transcript in self._open:
            if transcript not in wanted:
                transcript.document.close()
        self._open = list(wanted)

    def close(self) -> None:
        self.keep_open([])

    def abandon(self) -> None:
        """From any thread. Closing the files is what ends a wait for a page that hangs."""
        self.stop.set()
        for transcript in list(self._open):
            transcript.document.close()

    def note(self, row: Row) -> None:
        self.store.update_file(row)
        self.row_changed(row.id)

    def _index(self, row: Row, transcript: Transcript, engine: Asker) -> None:
        def report(doing: str, done: int, total: int) -> None:
            check_stop(self.stop)
            self.report(Activity(f"{doing}: {done:,} of {total:,}", row.id))

        read_and_index([transcript], lambda: cast("Engine", engine), report)
        if transcript.needs_ocr_models:
            self.need_ocr_models()
            if not transcript.needs_ocr_models:
                self._index(row, transcript, engine)


def source_of(transcript: Transcript) -> Source:
    return Source(None, transcript.document.path, transcript.document.content_hash)


def cause(error: Exception) -> str:
    """For a cell or a row. One failure, even one that nobody foresaw, must not end a long run."""
    if isinstance(error, PagelensError):
        return str(error)
    log.error("Unexpected failure in a collection", exc_info=error)
    return f"Pagelens failed here ({type(error).__name__}); its log has the details."
