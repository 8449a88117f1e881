"""A text PDF and a scan, each with a question. They have no colour, so highlights stand out."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pymupdf

import pagelens_resources


class Case(NamedTuple):
    name: str
    pages: tuple[str, ...]
    question: str
    answer: str
    page: int


TEXT = Case(
    "lease 100%.pdf",
    (
        "The tenant keeps the garden tidy. The landlord repairs the roof and the drains.",
        "The monthly rent is 1,350 euros. It is due on the third day of each month.",
        "Either party may end the lease by giving ninety days of notice in writing.",
    ),
    "What is the monthly rent?",
    "1,350",
    2,
)
SCAN = Case(
    "kettle scan é.pdf",
    (
        "Fill the kettle with fresh water. Never wash the base in a dishwasher.",
        "The warranty lasts for seven years. Keep the receipt as proof of purchase.",
    ),
    "How long does the warranty last?",
    "seven years",
    2,
)
SAMPLES = "samples.json"
QUESTIONS = "questions.csv"


def write(folder: Path) -> None:
    shutil.copy(pagelens_resources.SAMPLE_PDF, folder)
    _typeset(TEXT).save(folder / TEXT.name)
    scan = pymupdf.open()
    for page in _typeset(SCAN):
        picture = page.get_pixmap(dpi=150, colorspace=pymupdf.csGRAY).tobytes("jpeg")
        scan.new_page().insert_image(page.rect, stream=picture)
    scan.save(folder / SCAN.name)
    sample = {"doc_id": TEXT.name, "question": TEXT.question, "answer": TEXT.answer}
    sample_list = [sample | {"evidence_pages": [TEXT.page], "answer_format": "Str"}]
    (folder / SAMPLES).write_text(json.dumps(sample_list), "utf-8")
    # In an old encoding, which takes a library of its own to read.
    (folder / QUESTIONS).write_text(f"{TEXT.question}\nIs there a café in the house?\n", "cp1252")


def _typeset(case: Case) -> pymupdf.Document:
    document = pymupdf.open()
    for text in case.pages:
        document.new_page().insert_textbox((72, 100, 520, 400), text, fontsize=14)
    return document
