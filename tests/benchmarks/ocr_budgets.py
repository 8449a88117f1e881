"""The reader's answers in each OCR mode, over budgets of visual and OCR tokens.

python -m tests.benchmarks.ocr_budgets SAMPLES.json DOCUMENTS [--questions N] [--modes MODE ...]

Pages are retrieved as in the product. The visual budget is the best page's image, and the answer is
the reader's own, before the support check.
"""

import itertools
from collections import defaultdict
from dataclasses import replace

import numpy as np
import torch

from pagelens.answering.intent import Intent
from pagelens.answering.reader import Reader
from pagelens.evaluation.matching import is_accepted
from pagelens.retrieval.retriever import Request
from tests.benchmarks.ocr_reading import is_short, parser_of, quoted_questions

DETAILS = [None, "low", "standard"]
CHOICES = [
    ("none", None, "page-wise"),
    *itertools.product(["words", "selected", "learned"], [64, 256], ["page-wise"]),
    ("learned", 64, "global"),
]
ANSWER_TOKENS = 16


class BestPageReader(Reader):
    sees = False

    def pictured(self, retrieved, settings):
        return [retrieved.kept[0].page] if self.sees else []


@torch.no_grad()
def main(arguments):
    right, found = defaultdict(lambda: defaultdict(list)), []
    choices = [choice for choice in CHOICES if choice[0] in arguments.modes]
    with quoted_questions(arguments) as (library, corpus, samples):
        pipeline = library.engine.pipeline
        index = pipeline.indexer.pages
        reader = BestPageReader(index)
        for sample in list(filter(is_short, samples))[: arguments.questions]:
            text, pages = sample.question.text, corpus.example(sample).pages
            while pipeline.indexer.advance(corpus.read(pages[0]).transcript, None):
                pass
            request = Request(text, list(pages), None, frozenset(), False, True, None)
            retrieved = pipeline.retriever.retrieve(request)
            found.append(retrieved.kept[0].page.index + 1 in sample.evidence_pages)
            for detail, choice in itertools.product(DETAILS, choices):
                reader.sees, index.detail = bool(detail), detail or index.detail
                names = ("ocr_tokens", "ocr_budget", "ocr_pages")
                settings = replace(library.settings, **dict(zip(names, choice, strict=True)))
                drafts = reader.read(text, Intent.FACT, retrieved, settings, None)
                *_, answer = ["", *(one.text for one in itertools.islice(drafts, ANSWER_TOKENS))]
                right[choice][detail].append(is_accepted(answer, sample.answers))
    print(f"{len(found)} questions; the best page was the right one for {sum(found)}")
    print(f"{'Right answers, by image detail':32}", *(f"{detail!s:>9}" for detail in DETAILS))
    for choice, row in right.items():
        print(f"{' '.join(map(str, choice)):32}", *(f"{np.sum(row[d]):9}" for d in DETAILS))


if __name__ == "__main__":
    parser = parser_of(__doc__, questions=30)
    parser.add_argument("--modes", nargs="+", default=[mode for mode, *_ in CHOICES])
    main(parser.parse_args())
