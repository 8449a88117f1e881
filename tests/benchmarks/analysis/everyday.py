"""Which everyday questions analysis takes from the reader, and what deciding that costs. No model.

python -m tests.benchmarks.analysis.everyday DOCUMENTS
"""

import itertools
import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from pagelens.analysis import glossary, splitting
from pagelens.analysis.calculator import Calculator
from pagelens.analysis.list_requests import list_request
from pagelens.analysis.lists import listed
from pagelens.analysis.naming import Names
from pagelens.api import Library
from pagelens.evaluation.matching import tokens
from tests.sources import sources_of

QUESTIONS = Path(__file__).parents[1] / "questions"


def routes(record, sources):
    question, entries = record["question"], glossary.load()
    calculator, wanted = Calculator(question, sources, entries), list_request(question)
    taken = {
        "taken as a calculation": calculator.first_choice(),
        "taken as a list": wanted and listed(wanted, sources),
        "split into questions": splitting.questions_in(question, Names(entries)),
        "searched in parts": splitting.searches_for(question),
    }
    return calculator, [route for route, found in taken.items() if found]


def offers(record, calculator):
    """What would happen after the reader, if it were right, and if it found nothing."""
    if record["kind"] != "unanswerable" and calculator.second_choice(record["answer"]):
        yield "right answer overruled"
    if (offer := calculator.second_choice(None)) and offer.result:
        is_right = any(set(tokens(one)) <= set(tokens(offer.result)) for one in record["accept"])
        yield f"{'right' if is_right else 'wrong'} figure offered if the reader finds none"


def main(folder):
    names = ("everyday_tuning.json", "everyday_fitting.json")
    records = [one for name in names for one in json.loads((QUESTIONS / name).read_text("utf-8"))]
    records.sort(key=lambda record: record["doc_id"])
    library, counts, seconds = Library(), Counter(), []
    for name, asked in itertools.groupby(records, lambda record: record["doc_id"]):
        with library.open(Path(folder) / name) as documents:
            # The product finds these terms in its index.
            sources_of(*documents.transcripts).held(["warm"])
            for record in asked:
                sources, started = sources_of(*documents.transcripts), time.process_time()
                calculator, taken = routes(record, sources)
                seconds.append(time.process_time() - started)
                for outcome in [*taken, *offers(record, calculator)]:
                    counts[outcome] += 1
                    print(f"{outcome}: {record['question']}")
    print(f"{len(records)} questions: {dict(counts)}")
    median, most = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"Processor time to decide: median {median:.1f} ms, at most {most:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
