"""Typesets XQuAD and TAT-QA into PDFs of many pages, where each question's page is known.

It writes documents/, train.json and test.json, in MMLongBench-Doc's format. A source (a Wikipedia
article, or an extract of a report) lies in one PDF, and a PDF in one split.
"""

import argparse
import html
import io
import itertools
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pymupdf

_PAGES_A_DOCUMENT = 10
_TEST_EVERY = 7
_PAPER = pymupdf.paper_rect("a4")
_ANSWER_FORMATS = {"span": "Str", "multi-span": "List", "arithmetic": "Float", "count": "Int"}


class Sheet(NamedTuple):
    """One page."""

    markup: str
    questions: list[dict[str, Any]]


Source = list[Sheet]


def typeset(source_files: Sequence[Path], out: Path) -> None:
    (out / "documents").mkdir(parents=True, exist_ok=True)
    splits: dict[str, list[dict[str, Any]]] = {"train": [], "test": []}
    for path in source_files:
        for number, sheets in enumerate(_documents(_sources(path))):
            name = f"{path.stem}-{number + 1:03}.pdf"
            _write_pdf(sheets, random.Random(name), out / "documents" / name)
            splits["test" if number % _TEST_EVERY == 1 else "train"] += [
                {"doc_id": name, "evidence_pages": [page], **question}
                for page, sheet in enumerate(sheets, 1)
                for question in sheet.questions
            ]
    for split, records in splits.items():
        (out / f"{split}.json").write_text(json.dumps(records, indent=1), "utf-8")


def _sources(path: Path) -> list[Source]:
    content = json.loads(path.read_bytes())
    if isinstance(content, dict):
        return [_article(article) for article in content["data"]]
    return [[_extract(extract)] for extract in content]


def _documents(sources: list[Source]) -> Iterator[list[Sheet]]:
    sheets: list[Sheet] = []
    for source in sources:
        sheets += source
        if len(sheets) >= _PAGES_A_DOCUMENT or source is sources[-1]:
            yield sheets
            sheets = []


def _article(article: dict[str, Any]) -> Source:
    """A page for each paragraph, so that the others on its subject are hard negatives."""
    title = _tag("h2", article["title"].replace("_", " "))
    return [
        Sheet(
            title + _tag("p", paragraph["context"]),
            [_question(q["question"], q["answers"][0]["text"], "span") for q in paragraph["qas"]],
        )
        for paragraph in article["paragraphs"]
    ]


def _extract(extract: dict[str, Any]) -> Sheet:
    """TAT-QA does not say where the table stood, so it comes midway."""
    rows = "".join(
        f"<tr>{_tag('th', label)}{''.join(_tag('td', cell) for cell in cells)}</tr>"
        for label, *cells in extract["table"]["table"]
    )
    blocks = [_tag("p", paragraph["text"]) for paragraph in extract["paragraphs"]]
    blocks.insert((len(blocks) + 1) // 2, f"<table>{rows}</table>")
    questions = [
        _question(q["question"], q["answer"][0] if kind == "span" else q["answer"], kind)
        for q in extract["questions"]
        for kind in [q["answer_type"]]
    ]
    return Sheet("".join(blocks), questions)


def _question(text: str, answer: Any, kind: str) -> dict[str, Any]:
    return {
        "question": text,
        "answer": answer,
        "answer_format": _ANSWER_FORMATS[kind],
        "kind": kind,
    }


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def _write_pdf(sheets: Sequence[Sheet], chance: random.Random, path: Path) -> None:
    """Each document has its own look, so that a model cannot learn where words stand."""
    family, size = chance.choice(["serif", "sans-serif"]), chance.uniform(10, 13)
    rule, margin = chance.choice(["border", "border-bottom"]), chance.randint(40, 80)
    area = _PAPER + (margin, margin, -margin, -margin)  # noqa: RUF005
    drawn = io.BytesIO()
    writer = pymupdf.DocumentWriter(drawn)
    for sheet in sheets:
        for points in (size * 0.9**shrunk for shrunk in itertools.count()):
            story = pymupdf.Story(
                sheet.markup,
                f"body {{font-family: {family}; font-size: {points}pt}}"
                "table {border-collapse: collapse; width: 100%}"
                f"td, th {{{rule}: 0.5pt solid gray; padding: 0.2em 0.6em}}"
                "td {text-align: right} th {text-align: left; font-weight: normal}",
            )
            overflows, filled = story.place(area)
            if not overflows and filled[2] <= area.x1 + 1:
                break
        story.draw(writer.begin_page(_PAPER))
        writer.end_page()
    writer.close()
    with pymupdf.open(stream=drawn) as document:
        document.save(path, garbage=3, deflate=True, no_new_id=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("sources", type=Path, nargs="+", help="JSON files of XQuAD or TAT-QA")
    paths = parser.parse_args()
    typeset(paths.sources, paths.out)
