"""Results as JSON and as text for a terminal."""

import json
import re
import textwrap
from dataclasses import asdict

from pagelens.answering.answer import Answer, Evidence, Ranking
from pagelens.conversations.wording import page_name
from pagelens.pdf.words import PageWords

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUOTED_CHARACTERS = 320


def result_json(result: Ranking) -> str:
    fields: dict[str, object] = {"question": result.question}
    if isinstance(result, Answer):
        fields |= {"status": result.status, "answer": result.answer}
    timings = {name: s for name, s in asdict(result.timings).items() if s is not None}
    return json.dumps(
        fields
        | {
            "evidence": [_evidence_json(evidence) for evidence in result.evidence],
            "notes": result.notes,
            "timings": {name: round(seconds, 4) for name, seconds in timings.items()},
        }
    )


def _evidence_json(evidence: Evidence) -> dict[str, object]:
    names = ("document", "page", "label", "score", "passage", "answer_span")
    boxes = [[round(value, 4) for value in box] for box in evidence.boxes]
    return {name: getattr(evidence, name) for name in names} | {"boxes": boxes}


def result_text(result: Ranking) -> str:
    lines = []
    if isinstance(result, Answer):
        lines += [result.answer or "No answer was found. These passages come closest.", ""]
    for rank, evidence in enumerate(result.evidence, 1):
        place = page_name(evidence.page, evidence.label)
        lines.append(f"[{rank}] {evidence.document}, {place}, score {evidence.score:.2f}")
        lines += textwrap.wrap(
            _excerpt(evidence), 96, initial_indent=" " * 4, subsequent_indent=" " * 4
        )
    return plain("\n".join([*lines, *(f"Note: {note}" for note in result.notes)]))


def _excerpt(evidence: Evidence) -> str:
    """The part of the passage around the answer."""
    middle = evidence.answer_span[0] if evidence.answer_span else 0
    start = evidence.passage.rfind(" ", 0, max(0, middle - _QUOTED_CHARACTERS // 2)) + 1
    rest = evidence.passage[start:]
    cut = rest.find(" ", _QUOTED_CHARACTERS)
    text = rest if cut < 0 else rest[:cut] + " ..."
    return ("... " if start else "") + " ".join(text.replace("\t", " | ").split())


def page_json(page: PageWords) -> str:
    fields = {"page": page.page_index + 1, "text": page.text, "source": page.source}
    return json.dumps(fields | ({"problem": page.problem} if page.problem else {}))


def page_text(page: PageWords) -> str:
    return plain(f"--- Page {page.page_index + 1} ({page.source}) ---\n{page.text}\n")


def plain(text: str) -> str:
    """A document's or a file name's control characters must not drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)
