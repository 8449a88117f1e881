"""A few annotated pages, and training on them in this process."""

import contextlib
import dataclasses
import json

import pytest
from safetensors.torch import load_file

from pagelens.api import Library
from pagelens.evaluation.samples import read_samples
from pagelens.models import catalogue
from pagelens.settings import Settings
from pagelens.training import start
from pagelens.training.corpus import Corpus
from pagelens.training.recipe import Recipe
from pagelens.training.stage import Setup
from tests.engines import FACTS
from tests.pdfs import text_pdf

ASKED = [
    ("When was the company founded?", "1987", [1]),
    ("How many people work there?", "1,430", [2]),
    ("How long is the warranty?", "seven years", [4]),
    ("What were revenue and notice?", "$48 million, ninety days", [3, 6]),
]


def write_questions(folder):
    """Beside their document, which has more pages than URaG keeps."""
    text_pdf(folder / "facts.pdf", FACTS[:7])
    records = [
        {"doc_id": "facts.pdf", "question": question, "answer": answer}
        | {"evidence_pages": pages, "answer_format": "Str"}
        for question, answer, pages in ASKED
    ]
    (folder / "questions.json").write_text(json.dumps(records))
    return folder / "questions.json"


def metrics(folder, name="loss"):
    return [json.loads(line)[name] for line in (folder / "metrics.jsonl").read_text().splitlines()]


def weights_in(folder):
    return {
        (path.name, name): weight.clone()
        for path in folder.glob("*.safetensors")
        for name, weight in load_file(path).items()
    }


class Bench:
    """One corpus and one cache for many runs."""

    def __init__(self, questions, library):
        self.questions, self.library = questions, library
        self.corpus = Corpus(read_samples(questions), questions.parent, library, Recipe.max_pages)

    def train(self, model, recipe, out, report=lambda *_: None, precision="fp32"):
        settings = dataclasses.replace(self.library.settings, precision=precision)
        entry = catalogue.find(str(model))
        start.run(recipe, entry, settings, self.corpus, self.library.cache, out, report)
        return out

    def setup(self, model, recipe, adapter=True):
        settings, cache = self.library.settings, self.library.cache
        index = start.load_index(catalogue.find(str(model)), settings, cache, adapter)
        return Setup(index.model, index, cache, self.corpus, self.corpus.samples, recipe)


@contextlib.contextmanager
def bench_in(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAGELENS_HOME", str(folder / "home"))
        library = Library(Settings(device="cpu", precision="fp32", image_detail="low"))
    bench = Bench(write_questions(folder), library)
    with contextlib.closing(library), contextlib.closing(bench.corpus):
        yield bench
