"""Asks the sample report questions with known answers, to show whether a model works here."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

import pagelens_resources
from pagelens.answering.decoding import decode, prefill
from pagelens.answering.question import PageRef
from pagelens.api import Documents, Library
from pagelens.index.page import Page
from pagelens.index.run import Run
from pagelens.retrieval.reference_prompt import reference_question

_KNOWN = [
    ("How many people does the cooperative employ?", "214", 2),
    ("How much does a season ticket cost?", "640", 3),
    ("What is the name of the first electric ferry?", "Silver Petrel", 4),
    ("What was the surplus in 2024?", "560", 5),
    ("How long is lost property kept?", "three months", 6),
    ("Who is the cooperative's auditor?", None, None),
]
_ON_THE_COVER = ("What is the name of the company?", "Kestrel")
_ANSWER_TOKENS = 16


@dataclass(frozen=True)
class Result:
    question: str
    expected: str | None
    """None where the report does not say."""
    answer: str | None
    is_right: bool
    """Whether the answer holds what is expected, and its first evidence is the right page."""
    from_image: bool
    seconds: float


def check(library: Library) -> Iterator[Result]:
    with library.open(pagelens_resources.SAMPLE_PDF) as documents:
        documents.index()
        for question, expected, page in _KNOWN:
            said = documents.ask(question)
            pages = [evidence.page for evidence in said.evidence[:1]]
            is_right = _holds(said.answer, expected) and (page is None or pages == [page])
            yield Result(question, expected, said.answer, is_right, False, said.timings.total_s)
        question, expected = _ON_THE_COVER
        started, answer = time.perf_counter(), _read_cover(documents, question)
        seconds = time.perf_counter() - started
        yield Result(question, expected, answer, _holds(answer, expected), True, seconds)


def passes(results: list[Result]) -> bool:
    """A sound model may miss one question, but it can read a title in large print."""
    missed = [result for result in results if not result.is_right]
    return len(missed) <= 1 and not any(result.from_image for result in missed)


def _holds(answer: str | None, expected: str | None) -> bool:
    if answer is None or expected is None:
        return answer == expected
    return expected.lower() in answer.lower()


def _read_cover(documents: Documents, question: str) -> str:
    """The model alone, on pixels alone. In the pipeline, words and helpers could hide a fault."""
    index = documents.library.engine.pipeline.indexer.pages
    backbone, cover = index.model.backbone, Page(documents.transcripts[0], PageRef(0, 0))
    run = Run(index.model)
    run.append(index.image_segment(cover, cover.clip, "low"))
    run.append(reference_question(backbone, question)[0])
    tokens = (token for token, _ in decode(run, *prefill(run, [0], None)))
    said = itertools.takewhile(lambda token: token not in backbone.stop_ids, tokens)
    return backbone.tokenizer.decode(list(itertools.islice(said, _ANSWER_TOKENS))).strip()
