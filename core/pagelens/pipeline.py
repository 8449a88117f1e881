"""A loaded model's parts, and both ends of a question: the pages it may use, and its result."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagelens.answering import notes
from pagelens.answering.answer import Answer, Draft, Ranking, Timings
from pagelens.answering.answerer import Answerer
from pagelens.answering.follow_ups import standalone
from pagelens.answering.question import PageRef, Question, Scope
from pagelens.errors import InputError, check_stop
from pagelens.index.indexer import Indexer
from pagelens.index.page import Page
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.models import catalogue
from pagelens.models.catalogue import ModelEntry
from pagelens.models.checker import Checker
from pagelens.models.hardware import Hardware
from pagelens.models.model import folder_of, load_model
from pagelens.models.selector import Selector
from pagelens.pdf.geometry import WHOLE_PAGE
from pagelens.retrieval.query import meaningful_words
from pagelens.retrieval.retriever import Request, Retriever
from pagelens.router import Gathered, Outcome, Router
from pagelens.settings import Settings

_CATCHING_UP_S = 1.5
"""How long a question waits for text layers that have not been read yet."""


class Pipeline:
    def __init__(
        self, entry: ModelEntry, hardware: Hardware, cache: PageCache, stop: threading.Event | None
    ) -> None:
        self.model = load_model(entry, hardware, stop=stop)
        check_stop(stop)
        folders = {name: folder_of(catalogue.helper(name)) for name in entry.helpers}
        checker = Checker(folders["checker"], hardware) if "checker" in folders else None
        self.indexer = Indexer(self.model, cache)
        selector = Selector(folders["selector"], hardware)
        self.retriever = Retriever(self.indexer, selector)
        self.answerer = Answerer(self.indexer.pages, selector, checker)
        self._cache = cache

    def search(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        settings: Settings,
        stop: threading.Event | None,
    ) -> Ranking:
        started = time.perf_counter()
        request = self._request(transcripts, question, settings, stop)
        gathered = self._router(request, question, settings).search()
        return self._ranking(transcripts, question, request, gathered, started)

    def ask(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        settings: Settings,
        stop: threading.Event | None,
    ) -> Iterator[Ranking | Draft | Answer]:
        """A Ranking as soon as the pages are known, then Drafts, then the Answer."""
        started, first_token_s = time.perf_counter(), None
        request = self._request(transcripts, question, settings, stop)
        router = self._router(request, question, settings)
        for event in router.answer():
            if isinstance(event, Gathered):
                ranking = self._ranking(transcripts, question, request, event, started)
                yield ranking
                continue
            first_token_s = first_token_s or time.perf_counter() - started
            if isinstance(event, Draft):
                yield event
                continue
            for transcript in transcripts:
                transcript.document.check_unchanged()
            seconds = time.perf_counter() - started
            timings = Timings(ranking.timings.evidence_s, seconds, first_token_s)
            ranking = replace(ranking, notes=(*ranking.notes, *router.notes), timings=timings)
            yield _answer(ranking, event, _pages_in_scope(transcripts, question.scope))

    def _router(self, request: Request, question: Question, settings: Settings) -> Router:
        index = self.indexer.pages
        return Router(self.retriever, self.answerer, index, request, settings, question.text)

    def _request(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        settings: Settings,
        stop: threading.Event | None,
    ) -> Request:
        """The question as it stands alone, with those of its pages whose words are known."""
        scope, deadline = question.scope, time.monotonic() + _CATCHING_UP_S
        clip = scope.region[1] if scope.region else WHOLE_PAGE
        pages: list[Page] = []
        for document_index, transcript in enumerate(transcripts):
            transcript.document.check_unchanged()
            for page_index in range(transcript.document.page_count):
                if not scope.allows(ref := PageRef(document_index, page_index)):
                    continue
                may_wait = not pages or ref in scope.pinned or time.monotonic() < deadline
                if transcript.version(page_index) is None and may_wait:
                    check_stop(stop)
                    transcript.layer(page_index)
                if transcript.version(page_index) is not None:
                    pages.append(Page(transcript, ref, clip))
        if not pages:
            raise InputError("No page is left to search: widen the page range or include a page.")
        text = " ".join(standalone(question.text, question.history).split())
        done, total = self._progress(transcripts)
        return Request(
            text, pages, settings.top_k, scope.pinned, settings.reference, done == total, stop
        )

    def _ranking(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        request: Request,
        gathered: Gathered,
        started: float,
    ) -> Ranking:
        retrieved, evidence = gathered
        for ranked in reversed(retrieved.kept):
            ranked.page.transcript.prioritise([ranked.page.index])
        said = [note for one in transcripts for note in self._unread(one, request.pages)]
        if not request.is_indexed:
            said.insert(0, notes.unfinished(*self._progress(transcripts)))
        elif retrieved.unscored_pages:
            said.append(notes.without_vectors(retrieved.unscored_pages))
        if request.text != " ".join(question.text.split()):
            said.insert(0, f"Understood as: {request.text}")
        if self._cache.write_problem:
            said.append(self._cache.write_problem)
        seconds = time.perf_counter() - started
        return Ranking(
            question=question.text,
            evidence=evidence,
            terms=tuple(meaningful_words(question.text)),
            relevance=retrieved.relevance([one.document.page_count for one in transcripts]),
            notes=tuple(said),
            timings=Timings(seconds, seconds),
        )

    def _unread(self, transcript: Transcript, pages: Sequence[Page]) -> list[str]:
        known, unrendered = transcript.problems(), self.indexer.pages.unreadable
        problems = {
            page.index: problem
            for page in pages
            if page.transcript is transcript
            and (problem := known.get(page.index) or unrendered.get(page.place))
        }
        return notes.unread_pages(transcript.document.name, problems)

    def _progress(self, transcripts: Sequence[Transcript]) -> tuple[int, int]:
        done = sum(min(self.indexer.progress(one)[0], one.progress.finished) for one in transcripts)
        return done, sum(one.document.page_count for one in transcripts)


def _answer(ranking: Ranking, outcome: Outcome, pages_searched: int) -> Answer:
    said = (*ranking.notes, outcome.note) if outcome.note else ranking.notes
    return Answer(
        **vars(replace(ranking, evidence=outcome.evidence, notes=said)),
        status="not_found" if outcome.answer is None else "answered",
        answer=outcome.answer,
        calculation=outcome.calculation,
        listing=outcome.listing,
        parts=outcome.parts,
        pages_used=outcome.pages_used,
        pages_searched=pages_searched,
    )


def _pages_in_scope(transcripts: Sequence[Transcript], scope: Scope) -> int:
    return sum(
        scope.allows(PageRef(document_index, page_index))
        for document_index, transcript in enumerate(transcripts)
        for page_index in range(transcript.document.page_count)
    )
