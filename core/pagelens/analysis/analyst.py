"""Chooses a question's way: through every page, by calculation, in parts, or to the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pagelens.analysis import glossary
from pagelens.analysis.calculator import Calculator
from pagelens.analysis.list_requests import list_request
from pagelens.analysis.lists import listed
from pagelens.analysis.naming import Names
from pagelens.analysis.results import Calculation, Citation, Listing, Part
from pagelens.analysis.sources import Sources
from pagelens.analysis.splitting import questions_in
from pagelens.analysis.steps import Steps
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


Events = Iterator[Gathered | Draft | Outcome]


class Analyst:
    """Lives for one question. `typed` is that question as the user sees it."""

    def __init__(
        self, retriever: Retriever, index: PageIndex, request: Request, typed: str
    ) -> None:
        self.notes: list[str] = []
        self._steps = Steps(retriever, index)
        self._index, self._request, self._typed = index, request, typed
        self._sources = Sources(request.pages, self._holds, request.stop)
        try:
            self._glossary = {} if request.reference else glossary.load()
        except glossary.GlossaryError as error:
            # The built-in formulas may not be the ones that the user meant to be used.
            self._glossary = {}
            self.notes.append(f"{error} Until it is mended, no named measure is calculated.")

    def search(self) -> Gathered:
        request = self._request
        worked = self._worked(request.text, self._calculator(request.text))
        if worked is None:
            return self._shown(self._steps.retrieve(request))
        retrieved = self._steps.with_leading(request, self._pages_of(worked.citations))
        kept = {(one.page.ref.document_index, one.page.index + 1) for one in retrieved.kept}
        return self._shown(
            retrieved, [c for c in worked.citations if (c.document_index, c.page) in kept]
        )

    def answer(self, answerer: Answerer, settings: Settings) -> Events:
        """What was gathered, then drafts, then the outcome."""
        request = self._request
        if intent_of(request.text) is Intent.SUMMARY and not request.reference:
            retrieved, verdict = summarise(request, self._index)
            yield self._shown(retrieved)
            yield self._read(retrieved, verdict)
        elif not request.reference and (parts := questions_in(request.text, Names(self._glossary))):
            yield from self._in_parts(parts, answerer, settings)
        else:
            yield from self._answer(request, answerer, settings)

    def _answer(self, request: Request, answerer: Answerer, settings: Settings) -> Events:
        calculator = self._calculator(request.text)
        if worked := self._worked(request.text, calculator):
            gather = self._steps.with_leading if worked.answer is None else self._steps.only
            gathered = self._shown(
                gather(request, self._pages_of(worked.citations)), worked.citations
            )
            yield gathered
            yield self._concluded(worked, gathered.evidence)
            return
        retrieved = self._steps.retrieve(request)
        yield self._shown(retrieved)
        for step in answerer.answer(request.text, retrieved, settings, request.stop):
            if isinstance(step, Draft):
                yield step
            elif calculator and (offer := calculator.second_choice(step.answer)):
                worked = _calculated(offer)
                yield self._concluded(worked, self._shown(retrieved, worked.citations).evidence)
            else:
                yield self._read(retrieved, step)

    def _in_parts(self, questions: Sequence[str], answerer: Answerer, settings: Settings) -> Events:
        """An answer to one half must not pass for an answer to the whole."""
        parts: list[Part] = []
        outcomes: list[Outcome] = []
        for question in questions:
            text = standalone(question, [Turn(part.question, part.answer) for part in parts])
            for event in self._answer(replace(self._request, text=text), answerer, settings):
                if isinstance(event, Outcome):
                    outcomes.append(event)
                elif isinstance(event, Gathered) and not parts:
                    yield event
            last = outcomes[-1]
            used = [one for one in last.evidence if one.answer_span] or last.evidence[:1]
            own = map(citation_of, used if last.answer or last.calculation else ())
            parts.append(Part(text, last.answer, tuple(own), last.calculation))
        citations = [citation for part in parts for citation in part.citations]
        cited = {(one.document_index, one.page) for one in citations}
        closest = [one for outcome in outcomes for one in outcome.evidence[:_PAGES_A_PART]]
        evidence = sorted(closest, key=lambda one: -one.score)
        answers = [part.answer for part in parts if part.answer]
        yield Outcome(
            answer="; ".join(answers) if len(answers) == len(parts) else None,
            evidence=with_cited(evidence, citations, self._request.pages)[
                : self._request.k and max(self._request.k, len(cited))
            ],
            pages_used=len(cited),
            note=" ".join(dict.fromkeys(one.note for one in outcomes if one.note)) or None,
            parts=tuple(parts),
        )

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

    def _concluded(self, worked: _Worked, evidence: tuple[Evidence, ...]) -> Outcome:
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

    def _read(self, retrieved: Retrieved, verdict: Verdict) -> Outcome:
        quoted = {quote.ranked.page for quote in verdict.quotes}
        used = (len(quoted) or len(retrieved.kept)) if verdict.answer else 0
        evidence = evidence_for(self._typed, retrieved, verdict.quotes)
        return Outcome(verdict.answer, evidence, used, verdict.note)

    def _shown(self, retrieved: Retrieved, citations: Sequence[Citation] = ()) -> Gathered:
        evidence = evidence_for(self._typed, retrieved)
        return Gathered(retrieved, with_cited(evidence, citations, self._request.pages))

    def _pages_of(self, citations: Sequence[Citation]) -> list[Page]:
        pages = {(page.ref.document_index, page.index + 1): page for page in self._request.pages}
        return list(dict.fromkeys(pages[one.document_index, one.page] for one in citations))

    def _holds(self, page: Page, terms: Sequence[str]) -> list[bool]:
        hashes = self._index.terms(page.fresh()).hashes
        return np.isin([term_hash(term) for term in terms], hashes).tolist()


def _calculated(calculation: Calculation) -> _Worked:
    citations = tuple(one.citation for one in calculation.operands if one.citation)
    return _Worked(calculation.result, citations, calculation)
