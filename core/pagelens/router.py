"""Chooses a question's way: a summary, parts, a complete list, a calculation, or the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pagelens.analysis import glossary
from pagelens.analysis.calculator import Calculator
from pagelens.analysis.list_requests import list_request
from pagelens.analysis.lists import listed
from pagelens.analysis.named_files import named_files
from pagelens.analysis.naming import Names
from pagelens.analysis.results import Calculation, Citation, Listing, Part
from pagelens.analysis.sources import Sources
from pagelens.analysis.splitting import questions_in
from pagelens.analysis.steps import Steps
from pagelens.answering import notes
from pagelens.answering.answer import Draft, Evidence
from pagelens.answering.answerer import Answerer
from pagelens.answering.evidence import citation_of, evidence_for, with_cited
from pagelens.answering.follow_ups import standalone
from pagelens.answering.intent import Intent, intent_of
from pagelens.answering.question import Turn
from pagelens.answering.summary import summarise
from pagelens.answering.verdict import Verdict
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex, term_hash
from pagelens.retrieval.ranked import Retrieved
from pagelens.retrieval.retriever import Request, Retriever
from pagelens.settings import Settings

_PAGES_A_PART = 2


class Gathered(NamedTuple):
    """The pages, as soon as they are known."""

    retrieved: Retrieved
    evidence: tuple[Evidence, ...]


class Outcome(NamedTuple):
    answer: str | None
    evidence: tuple[Evidence, ...]
    pages_used: int
    note: str | None = None
    calculation: Calculation | None = None
    listing: Listing | None = None
    parts: tuple[Part, ...] = ()


class _Worked(NamedTuple):
    """What code made of a question, without the reader."""

    answer: str | None
    citations: tuple[Citation, ...]
    calculation: Calculation | None = None
    listing: Listing | None = None


Event = Gathered | Draft | Outcome


class Router:
    """Lives for one question. `typed` is that question as the user sees it."""

    def __init__(
        self,
        retriever: Retriever,
        answerer: Answerer,
        index: PageIndex,
        request: Request,
        settings: Settings,
        typed: str,
    ) -> None:
        self.notes: list[str] = []
        self._steps, self._answerer, self._index = Steps(retriever, index), answerer, index
        self._request, self._settings, self._typed = request, settings, typed
        self._sources = Sources(request.pages, self._holds, request.stop)
        try:
            self._glossary = {} if request.reference else glossary.load()
        except glossary.GlossaryError as error:
            # The built-in formulas may not be the ones that the user meant to be used.
            self._glossary = {}
            self.notes.append(f"{error} Until it is mended, no named measure is calculated.")

    def search(self) -> Gathered:
        """The pages that a list or a calculation cites lead the retrieved ones."""
        request = self._request
        worked = self._worked(request.text, self._calculator(request.text))
        if worked is None:
            return self._shown(self._steps.retrieve(request))
        retrieved = self._steps.with_leading(request, self._pages_of(worked.citations))
        kept = {one.page.ref for one in retrieved.kept}
        return self._shown(retrieved, [one for one in worked.citations if one.ref in kept])

    def answer(self) -> Iterator[Event]:
        """What was gathered, then drafts, then the outcome."""
        request = self._request
        if request.reference:
            yield from self._by_the_reader(request, None)
        elif intent_of(request.text) is Intent.SUMMARY:
            retrieved, verdict = summarise(request, self._index)
            yield self._shown(retrieved)
            yield self._of_verdict(retrieved, verdict)
        elif parts := questions_in(request.text, Names(self._glossary)):
            yield from self._in_parts(parts)
        else:
            yield from self._as_one(request)

    def _as_one(self, request: Request) -> Iterator[Event]:
        calculator = self._calculator(request.text)
        if worked := self._worked(request.text, calculator):
            yield from self._by_code(request, worked)
        else:
            yield from self._by_the_reader(request, calculator)

    def _by_the_reader(self, request: Request, calculator: Calculator | None) -> Iterator[Event]:
        """The way of most questions. The calculator may step in where the reader fails."""
        request = self._in_named_files(request)
        retrieved = self._steps.retrieve(request)
        yield self._shown(retrieved)
        for step in self._answerer.answer(request.text, retrieved, self._settings, request.stop):
            if isinstance(step, Draft):
                yield step
            elif calculator and (offer := calculator.second_choice(step.answer)):
                worked = _calculated(offer)
                yield self._of_work(worked, self._shown(retrieved, worked.citations).evidence)
            else:
                yield self._of_verdict(retrieved, step)

    def _by_code(self, request: Request, worked: _Worked) -> Iterator[Event]:
        """Without a result, the closest pages are shown too."""
        gather = self._steps.with_leading if worked.answer is None else self._steps.only
        gathered = self._shown(gather(request, self._pages_of(worked.citations)), worked.citations)
        yield gathered
        yield self._of_work(worked, gathered.evidence)

    def _in_parts(self, questions: Sequence[str]) -> Iterator[Event]:
        """Each part may follow up on those before it. The first one's pages are shown meanwhile."""
        parts: list[Part] = []
        outcomes: list[Outcome] = []
        for question in questions:
            text = standalone(question, [Turn(part.question, part.answer) for part in parts])
            for event in self._as_one(replace(self._request, text=text)):
                if isinstance(event, Gathered) and not parts:
                    yield event
                elif isinstance(event, Outcome):
                    outcomes.append(event)
                    parts.append(_as_a_part(text, event))
        yield _joined(parts, outcomes, self._request)

    def _in_named_files(self, request: Request) -> Request:
        named = None if request.reference else named_files(request.text, self._sources)
        if named is None:
            return request
        pages = [
            page
            for page in request.pages
            if page.ref.document_index in named.document_indices or page.ref in request.pinned
        ]
        # Each part of a question may name the same files.
        if (note := notes.files_left_out(named.names)) not in self.notes:
            self.notes.append(note)
        return replace(request, text=named.question, pages=pages)

    def _calculator(self, text: str) -> Calculator | None:
        return None if self._request.reference else Calculator(text, self._sources, self._glossary)

    def _worked(self, text: str, calculator: Calculator | None) -> _Worked | None:
        if calculator is None:
            return None
        wanted = list_request(text)
        if found := wanted and listed(wanted, self._sources):
            return _Worked(found.answer, found.listing.items, listing=found.listing)
        calculation = calculator.first_choice()
        return _calculated(calculation) if calculation else None

    def _of_work(self, worked: _Worked, evidence: tuple[Evidence, ...]) -> Outcome:
        used = len(self._pages_of(worked.citations))
        if worked.listing:
            transcripts = {page.transcript for page in self._request.pages}
            unread = {transcript: transcript.problems() for transcript in transcripts}
            used = sum(
                page.index not in unread[page.transcript]
                and not page.transcript.awaits_ocr(page.index)
                for page in self._request.pages
            )
        return Outcome(worked.answer, evidence, used, None, worked.calculation, worked.listing)

    def _of_verdict(self, retrieved: Retrieved, verdict: Verdict) -> Outcome:
        quoted = {quote.ranked.page for quote in verdict.quotes}
        used = (len(quoted) or len(retrieved.kept)) if verdict.answer else 0
        evidence = evidence_for(self._typed, retrieved, verdict.quotes)
        return Outcome(verdict.answer, evidence, used, verdict.note)

    def _shown(self, retrieved: Retrieved, citations: Sequence[Citation] = ()) -> Gathered:
        evidence = evidence_for(self._typed, retrieved)
        return Gathered(retrieved, with_cited(evidence, citations, self._request.pages))

    def _pages_of(self, citations: Sequence[Citation]) -> list[Page]:
        pages = {page.ref: page for page in self._request.pages}
        return list(dict.fromkeys(pages[one.ref] for one in citations))

    def _holds(self, page: Page, terms: Sequence[str]) -> list[bool]:
        hashes = self._index.terms(page.fresh()).hashes
        return np.isin([term_hash(term) for term in terms], hashes).tolist()


def _calculated(calculation: Calculation) -> _Worked:
    citations = tuple(one.citation for one in calculation.operands if one.citation)
    return _Worked(calculation.result, citations, calculation)


def _as_a_part(question: str, outcome: Outcome) -> Part:
    used = [one for one in outcome.evidence if one.answer_span] or outcome.evidence[:1]
    citations = map(citation_of, used if outcome.answer or outcome.calculation else ())
    return Part(question, outcome.answer, tuple(citations), outcome.calculation)


def _joined(parts: Sequence[Part], outcomes: Sequence[Outcome], request: Request) -> Outcome:
    """An answer to one half must not pass for an answer to the whole."""
    citations = [citation for part in parts for citation in part.citations]
    cited = {one.ref for one in citations}
    closest = [one for outcome in outcomes for one in outcome.evidence[:_PAGES_A_PART]]
    evidence = with_cited(sorted(closest, key=lambda one: -one.score), citations, request.pages)
    answers = [part.answer for part in parts if part.answer]
    return Outcome(
        answer="; ".join(answers) if len(answers) == len(parts) else None,
        evidence=evidence[: max(request.k, len(cited))] if request.k else evidence,
        pages_used=len(cited),
        note=" ".join(dict.fromkeys(one.note for one in outcomes if one.note)) or None,
        parts=tuple(parts),
    )
