"""Results as JSON and as text for a terminal."""

import json
import re
import textwrap
from dataclasses import asdict

from pagelens.analysis.results import Calculation, Citation
from pagelens.answering.answer import Answer, Evidence, Ranking
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange, Source
from pagelens.pdf.geometry import Box
from pagelens.pdf.words import PageWords
from pagelens.text.excerpts import excerpt

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUOTED_CHARACTERS = 320


def result_json(result: Ranking) -> str:
    fields: dict[str, object] = {"question": result.question}
    if isinstance(result, Answer):
        fields |= {"status": result.status, "answer": result.answer} | _analysis_json(result)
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
    boxes = list(map(rounded, evidence.boxes))
    return {name: getattr(evidence, name) for name in names} | {"boxes": boxes}


def _analysis_json(answer: Answer) -> dict[str, object]:
    def cited(citation: Citation) -> dict[str, object]:
        document = answer.evidence[answer.evidence_position(citation)].document
        place = {name: getattr(citation, name) for name in ("page", "label", "passage")}
        return {"document": document, **place, "boxes": list(map(rounded, citation.boxes))}

    def worked(calculation: Calculation) -> dict[str, object]:
        operands = [
            vars(one) | {"citation": one.citation and cited(one.citation)}
            for one in calculation.operands
        ]
        names = ("name", "result", "unit", "formula", "problem")
        return {name: getattr(calculation, name) for name in names} | {"operands": operands}

    fields: dict[str, object] = {
        "pages_used": answer.pages_used,
        "pages_searched": answer.pages_searched,
    }
    if answer.calculation:
        fields["calculation"] = worked(answer.calculation)
    if listing := answer.listing:
        fields["list"] = {"criterion": listing.criterion, "items": list(map(cited, listing.items))}
    if answer.parts:
        fields["parts"] = [
            {
                "question": part.question,
                "answer": part.answer,
                "citations": list(map(cited, part.citations)),
                "calculation": part.calculation and worked(part.calculation),
            }
            for part in answer.parts
        ]
    return fields


def rounded(box: Box) -> list[float]:
    return [round(value, 4) for value in box]


def result_text(result: Ranking) -> str:
    lines = [*_answer_text(result), ""] if isinstance(result, Answer) else []
    is_listed = isinstance(result, Answer) and result.listing and result.listing.items
    for rank, evidence in enumerate(() if is_listed else result.evidence, 1):
        place = wording.page_name(evidence.page, evidence.label)
        lines.append(f"[{rank}] {evidence.document}, {place}, score {evidence.score:.2f}")
        lines += textwrap.wrap(
            _excerpt(evidence), 96, initial_indent=" " * 4, subsequent_indent=" " * 4
        )
    return plain("\n".join([*lines, *(f"Note: {note}" for note in result.notes)]))


def _answer_text(answer: Answer) -> list[str]:
    paths = {one.document_index: one.document for one in answer.evidence}
    sources = [Source(None, paths.get(index, ""), "") for index in range(max(paths, default=0) + 1)]
    exchange = Exchange(answer.question, tuple(sources), answer=answer)
    opening = wording.headline(exchange)
    if not wording.found_something(exchange):
        opening = "No answer was found. These passages come closest."
    details = [
        *wording.workings(exchange),
        *(f"{number}. {line}" for number, line in enumerate(wording.listed(exchange), 1)),
        wording.basis(exchange),
    ]
    return [opening, *(f"  {line}" for line in details if line)]


def _excerpt(evidence: Evidence) -> str:
    """The part of the passage around the answer."""
    middle = evidence.answer_span[0] if evidence.answer_span else 0
    start = max(0, middle - _QUOTED_CHARACTERS // 2)
    return excerpt(evidence.passage, start, start + _QUOTED_CHARACTERS, "...")


def page_json(page: PageWords) -> str:
    fields = {"page": page.page_index + 1, "text": page.text, "source": page.source}
    return json.dumps(fields | ({"problem": page.problem} if page.problem else {}))


def page_text(page: PageWords) -> str:
    return plain(f"--- Page {page.page_index + 1} ({page.source}) ---\n{page.text}\n")


def plain(text: str) -> str:
    """A document's or a file name's control characters must not drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)
