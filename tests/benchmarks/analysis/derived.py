"""Derived figures on three annual reports: right with the right cells lit, wrong, or no result.

python -m tests.benchmarks.analysis.derived SAMPLES.json DOCUMENTS [PRECISION]

`derived_cells.json` has the cells of the benchmark's 16 such questions, by position in its samples.
"""

import itertools
import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

from pagelens.api import Library
from pagelens.evaluation.matching import main_number
from pagelens.settings import Settings

QUESTIONS = Path(__file__).parents[1] / "questions"


def is_right(answer, expected, question):
    """Within 1%, and with its sign. A share may be a fraction or a percentage."""
    given, target = main_number(answer, question), float(str(expected).strip(" %"))
    return given is not None and any(
        math.isclose(given * factor, target, rel_tol=0.01, abs_tol=0.005 * (factor == 1))
        for factor in (1, 100, 0.01)
    )


def lit_figures(answer, transcript):
    cited = (one.citation for one in answer.calculation.operands) if answer.calculation else ()
    return {
        re.sub(r"[^\d,.]", "", word.text)
        for citation in filter(None, cited)
        for word in transcript.layer(citation.page - 1).words
        if any(box.contains(*word.box.centre) for box in citation.boxes)
    } - {""}


def verdict(record, documents):
    answer = documents.ask(record["question"])
    if answer.answer is None:
        return "no result", answer
    if not is_right(answer.answer, record["answer"], record["question"]):
        return "wrong", answer
    has_the_cells = lit_figures(answer, documents.transcripts[0]) == set(record["cells"])
    return "right" if has_the_cells else "right, from other cells", answer


def main(samples_path, folder, precision="auto"):
    samples = json.loads(Path(samples_path).read_text("utf-8"))
    cells = json.loads((QUESTIONS / "derived_cells.json").read_text("utf-8"))
    own = json.loads((QUESTIONS / "derived_untuned.json").read_text("utf-8"))
    records = [samples[int(at)] | {"cells": cells[at], "set": "benchmark"} for at in cells]
    records += [record | {"set": "untuned"} for record in own]
    records.sort(key=lambda record: record["doc_id"])
    library, counts = Library(Settings(precision=precision)), Counter()
    for name, asked in itertools.groupby(records, lambda record: record["doc_id"]):
        with library.open(Path(folder) / name) as documents:
            for record in asked:
                outcome, answer = verdict(record, documents)
                counts[record["set"], outcome] += 1
                question = " ".join(record["question"].split())[:70]
                print(f"{record['set']} {outcome}: {question} {answer.answer} ({record['answer']})")
    for (name, outcome), count in sorted(counts.items()):
        print(f"{name}: {count} {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
