"""Pagelens from Python, and what the command line is built on. Calls wait for their result."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from pagelens.analysis.tables import Table, table_in, tables_on
from pagelens.answering.answer import Answer, Ranking
from pagelens.answering.notes import unread_pages
from pagelens.answering.question import Question
from pagelens.errors import DownloadError
from pagelens.index.completion import Report, read_and_index
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.models import catalogue, downloads, hardware, ocr_weights
from pagelens.models.catalogue import HubModel
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document
from pagelens.pdf.geometry import Box
from pagelens.pdf.words import PageWords
from pagelens.settings import Settings

if TYPE_CHECKING:
    from pagelens.engine import Engine

log = logging.getLogger(__name__)

FilePath = str | os.PathLike[str]
Fetch = Callable[[list[HubModel]], None]
"""Downloads the models, or raises DownloadError or InputError."""


class Library:
    """One loaded model, one cache and one OCR worker, for any number of documents.

    Without `fetch`, nothing is ever downloaded.
    """

    def __init__(self, settings: Settings | None = None, fetch: Fetch | None = None) -> None:
        self.settings = settings or Settings()
        self.cache = PageCache(self.settings.cache_gb)
        self.recogniser = Recogniser(self.settings.ocr_script)
        self._fetch = fetch
        self._engine: Engine | None = None
        self._has_tried_ocr_models = False

    @property
    def engine(self) -> "Engine":
        if self._engine is None:
            entry = hardware.choose_model(self.settings)
            needed = downloads.missing(
                [*catalogue.downloads_for(entry), *ocr_weights.downloads_for(entry, self.settings)]
            )
            if needed and self._fetch:
                self._fetch(needed)
            # torch takes seconds to import, and a bad file or `text` should not wait for it.
            from pagelens.engine import Engine

            self._engine = Engine(self.settings, self.cache)
        return self._engine

    def open(
        self, paths: FilePath | Sequence[FilePath], password: str | None = None
    ) -> "Documents":
        with ExitStack() as opened:
            documents = [
                opened.enter_context(Document(path, password))
                for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
            ]
            transcripts = [Transcript(one, self.cache, self.recogniser) for one in documents]
            opened.pop_all()
        return Documents(self, transcripts)

    def fetch_ocr_models(self) -> None:
        """Tried once. Without them scans are still read from their images, and answers say so."""
        if self._fetch and not self._has_tried_ocr_models:
            self._has_tried_ocr_models = True
            try:
                self._fetch(self.recogniser.missing_downloads())
            except DownloadError as error:
                log.warning("No OCR models: %s", error)

    def close(self) -> None:
        self.recogniser.close()


class Documents:
    """Open documents that questions are put to together."""

    def __init__(self, library: Library, transcripts: Sequence[Transcript]) -> None:
        self.library = library
        self.transcripts = transcripts

    def ask(self, question: str | Question) -> Answer:
        asked = _as_question(question)
        self.index()
        *_, answer = self.library.engine.ask(self.transcripts, asked)
        assert isinstance(answer, Answer)
        return answer

    def search(self, question: str | Question, top_k: int | None = None) -> Ranking:
        asked = _as_question(question)
        self.index()
        return self.library.engine.search(self.transcripts, asked, top_k=top_k)

    def index(self, report: Report = lambda *_: None) -> None:
        """Finish the index. What is already stored is only checked."""
        read_and_index(self.transcripts, lambda: self.library.engine, report)
        if any(map(self._got_ocr_models, self.transcripts)):
            self.index(report)

    def pages(self, page_indices: Sequence[int] | None = None) -> Iterator[PageWords]:
        """The words of each page, document by document. This needs no model but OCR's."""
        for transcript in self.transcripts:
            every = range(transcript.document.page_count)
            for page_index in every if page_indices is None else page_indices:
                transcript.layer(page_index)
                self._got_ocr_models(transcript)
                yield transcript.read(page_index)

    def tables(
        self, page_indices: Sequence[int] | None = None, region: Box | None = None
    ) -> Iterator[tuple[int, Table]]:
        """Each table with its page's number. With a region, that part of each page is one table."""
        for page in self.pages(page_indices):
            found = tables_on(page.words) if region is None else [table_in(page.words, region)]
            yield from ((page.page_index + 1, table) for table in found if table)

    def notes(self, transcript: Transcript) -> list[str]:
        """Sentences on the pages that could not be read, and on an index that was not saved."""
        unread = unread_pages(transcript.document.name, transcript.problems())
        return [*unread, *filter(None, [self.library.cache.write_problem])]

    def close(self) -> None:
        for transcript in self.transcripts:
            transcript.document.close()
        self.library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _got_ocr_models(self, transcript: Transcript) -> bool:
        if not transcript.needs_ocr_models:
            return False
        self.library.fetch_ocr_models()
        return not transcript.needs_ocr_models


def _as_question(question: str | Question) -> Question:
    return Question(question) if isinstance(question, str) else question
