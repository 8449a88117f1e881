"""TAT-QA's arithmetic questions, each put to its own typeset page. No model.

python -m tests.benchmarks.analysis.tatqa tatqa_dataset_test_gold.json

Its answers give a difference either sign, and a figure in the table's scale or another, so neither
is compared.
"""

import itertools
import json
import math
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pagelens.analysis import glossary
from pagelens.analysis.calculator import Calculator
from pagelens.api import Library
from pagelens.training.typesetting import typeset
from tests.sources import sources_of


def verdict(record, transcript):
    sources = sources_of(transcript, page_indices=[record["evidence_pages"][0] - 1])
    calculator = Calculator(record["question"], sources, glossary.shipped())
    calculation = calculator.first_choice() or calculator.second_choice(None)
    if calculation is None or calculation.result is None:
        return "operands only" if calculation else "not calculated"
    given = float(re.sub(r"[^\d.]", "", calculation.result) or "nan")
    is_right = any(
        math.isclose(given * factor, abs(float(record["answer"])), rel_tol=0.01, abs_tol=0.005)
        for factor in (1, 100, 0.01, 1000, 0.001)
    )
    return "right" if is_right else "wrong"


def main(path):
    library, counts = Library(), Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        typeset([Path(path)], folder)
        records = [
            record
            for split in ("train.json", "test.json")
            for record in json.loads((folder / split).read_text("utf-8"))
            if record["kind"] == "arithmetic"
        ]
        for document, asked in itertools.groupby(records, lambda record: record["doc_id"]):
            with library.open(folder / "documents" / document) as documents:
                counts.update(verdict(record, documents.transcripts[0]) for record in asked)
    print(f"{len(records)} questions: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
