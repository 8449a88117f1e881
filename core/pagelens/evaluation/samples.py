"""Annotated questions, read from the published formats of the document QA benchmarks."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pagelens.answering.question import Question, Scope
from pagelens.errors import InputError

AnswerFormat = Literal["int", "float", "text", "list"]
Record = dict[str, Any]

NOT_ANSWERABLE = "not answerable"
_ANSWER_FORMATS: dict[str, AnswerFormat] = {
    "int": "int",
    "integer": "int",
    "float": "float",
    "str": "text",
    "string": "text",
    "none": "text",
    "list": "list",
}


@dataclass(frozen=True)
class Sample:
    benchmark: str
    files: tuple[str, ...]
    """The document's name, or the names of its page images in order."""
    question: Question
    answers: tuple[str, ...]
    """Alternatives, or the items of a list. Empty where the document has no answer."""
    evidence_pages: tuple[int, ...]
    """Count from 1."""
    answer_format: AnswerFormat = "text"
    sources: tuple[str, ...] = ()
    kind: str | None = None
    accept: tuple[str, ...] | None = None
    """Phrases of which a right answer contains one. Any one evidence page is then enough."""


def read_samples(path: Path, split: str | None = None) -> list[Sample]:
    """Read JSON or JSON Lines. The fields tell which benchmark it is."""
    records = list(_records(path))
    splits = sorted({str(record["data_split"]) for record in records if "data_split" in record})
    if (split is None and len(splits) > 1) or (split is not None and split not in splits):
        raise InputError(
            f"{path} has the splits {', '.join(splits)}: choose one with --split."
            if splits
            else f"{path} names no splits: leave out --split."
        )
    samples = []
    for number, record in enumerate(records, 1):
        if split not in (None, record.get("data_split")):
            continue
        try:
            samples.append(_reader_for(record)(record))
        except KeyError as error:
            raise InputError(f"Question {number} of {path} has no {error} field.") from None
        except (ValueError, TypeError, InputError) as error:
            reason = str(error).rstrip(".")
            raise InputError(f"Question {number} of {path} cannot be used: {reason}.") from None
    if not samples:
        raise InputError(f"{path} holds no questions.")
    return samples


def _records(path: Path) -> Iterator[Record]:
    try:
        text = path.read_text("utf-8-sig")
        position = 0
        while start := re.compile(r"\S").search(text, position):
            value, position = json.JSONDecoder().raw_decode(text, start.start())
            if isinstance(value, dict):
                value = value.get("data", [value])
            if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
                raise InputError(f"{path} is not a list of questions.")
            yield from value
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}).") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON or JSON Lines in UTF-8 ({error}).") from None


def _reader_for(record: Record) -> Callable[[Record], Sample]:
    for field, reader in _READERS.items():
        if field in record:
            return reader
    raise ValueError(f"it has none of the fields that name a document ({', '.join(_READERS)})")


def _mmlongbench(record: Record) -> Sample:
    return _formatted("MMLongBench-Doc", record, _text(record, "doc_id"), Scope())


def _longdocurl(record: Record) -> Sample:
    # Its protocol shows a model only this run of pages around the evidence.
    first, last = _pages(record, "start_end_idx")
    scope = Scope(range(first - 1, last))
    return _formatted("LongDocURL", record, f"{_text(record, 'doc_no')}.pdf", scope)


def _formatted(benchmark: str, record: Record, file: str, scope: Scope) -> Sample:
    """The two benchmarks whose answers come with a format."""
    answer_format = _ANSWER_FORMATS.get(str(record["answer_format"]).strip().lower())
    if answer_format is None:
        raise ValueError(
            f"its answer_format is {record['answer_format']!r}, not Int, Float, Str, List or None"
        )
    answer = record["answer"]
    if isinstance(answer, list) or (answer_format == "list" and str(answer).startswith("[")):
        answers = _texts(record, "answer")
    else:
        answers = (
            () if str(answer).strip().lower() == NOT_ANSWERABLE else (_text(record, "answer"),)
        )
    accept = _texts(record, "accept") if "accept" in record else None
    if answers and accept == ():
        raise ValueError("it has an answer and nothing in accept")
    return Sample(
        benchmark,
        (file,),
        Question(_text(record, "question"), scope),
        answers,
        _pages(record, "evidence_pages"),
        answer_format,
        _texts(record, "evidence_sources") if "evidence_sources" in record else (),
        _text(record, "kind") if record.get("kind") else None,
        accept,
    )


def _mp_docvqa(record: Record) -> Sample:
    files = tuple(f"{page}.jpg" for page in _texts(record, "page_ids"))
    answers = _texts(record, "answers")
    return _plain("MP-DocVQA", record, files, answers, (int(record["answer_page_idx"]) + 1,))


def _docvqa(record: Record) -> Sample:
    file = PurePosixPath(_text(record, "image")).name
    return _plain("DocVQA", record, (file,), _texts(record, "answers"), (1,))


def _slidevqa(record: Record) -> Sample:
    deck = _text(record, "deck_name")
    files = tuple(f"{deck}/{PurePosixPath(url).name}" for url in _texts(record, "image_urls"))
    answers = (_text(record, "answer"),)
    return _plain("SlideVQA", record, files, answers, _pages(record, "evidence_pages"))


def _dude(record: Record) -> Sample:
    answers = _texts(record, "answers")
    groups = record.get("answers_page_bounding_boxes") or ()
    pages = tuple(sorted({int(box["page"]) + 1 for group in groups for box in group}))
    answer_format: AnswerFormat = "list" if "list" in record["answer_type"] else "text"
    return _plain("DUDE", record, (f"{_text(record, 'docId')}.pdf",), answers, pages, answer_format)


def _plain(
    benchmark: str,
    record: Record,
    files: tuple[str, ...],
    answers: tuple[str, ...],
    pages: tuple[int, ...],
    answer_format: AnswerFormat = "text",
) -> Sample:
    if not files:
        raise ValueError("it names no pages")
    question = Question(_text(record, "question"))
    return Sample(benchmark, files, question, answers, pages, answer_format)


# In order: MP-DocVQA also has doc_id, and DocVQA also has docId.
_READERS = {
    "page_ids": _mp_docvqa,
    "deck_name": _slidevqa,
    "doc_no": _longdocurl,
    "image": _docvqa,
    "docId": _dude,
    "doc_id": _mmlongbench,
}


def _text(record: Record, field: str) -> str:
    value = record[field]
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise ValueError(f"its {field} is empty, or is not text")
    return str(value).strip()


def _list(record: Record, field: str) -> list:
    """A list, which MMLongBench-Doc and the hub's copies of others write as a Python literal."""
    value = record[field]
    try:
        items = ast.literal_eval(value.strip()) if isinstance(value, str) else value
    except (ValueError, SyntaxError):
        items = None
    if not isinstance(items, list):
        raise ValueError(f"its {field} is {value!r}, not a list")
    return items


def _texts(record: Record, field: str) -> tuple[str, ...]:
    # A few of LongDocURL's list items are objects, which its scorer joins in this way.
    texts = (
        "-".join(map(str, item.values())) if isinstance(item, dict) else str(item).strip()
        for item in _list(record, field)
    )
    return tuple(text for text in texts if text)


def _pages(record: Record, field: str) -> tuple[int, ...]:
    pages = [page.removesuffix(".0") for page in _texts(record, field)]
    if not all(page.isdecimal() for page in pages):
        raise ValueError(f"its {field} is {record[field]!r}, not page numbers")
    return tuple(map(int, pages))
