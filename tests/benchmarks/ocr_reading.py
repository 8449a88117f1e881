"""Whether the learned OCR tokens carry the page: the answer's loss with other pages in its place.

python -m tests.benchmarks.ocr_reading SAMPLES.json DOCUMENTS [--model M] [--questions N]
"""

import argparse
import contextlib
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from pagelens.api import Library
from pagelens.evaluation.samples import read_samples
from pagelens.models import catalogue, ocr_weights
from pagelens.models.ocr_encoder import OcrEncoder, soft_segment
from pagelens.settings import Settings
from pagelens.training import start
from pagelens.training.corpus import Corpus
from pagelens.training.ocr import loss_after
from pagelens.training.ocr_pages import answer_words, evidence_pages
from pagelens.training.recipe import Recipe

SHORT_WORDS = 3
RESAMPLES = 10_000


def parser_of(description, questions):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("samples", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--model", default="SmolVLM-500M")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--questions", type=int, default=questions)
    return parser


@contextlib.contextmanager
def quoted_questions(arguments):
    """The library, the corpus, and in a fixed random order the questions whose one answer is
    printed on their one evidence page."""
    samples = read_samples(arguments.samples)
    random.Random(0).shuffle(samples)
    library = Library(Settings(model=arguments.model, precision=arguments.precision))
    corpus = Corpus(samples, arguments.documents, library, Recipe.max_pages)
    with contextlib.closing(library), contextlib.closing(corpus):
        single = (one for one in samples if len(one.evidence_pages) == len(one.answers) == 1)
        yield (
            library,
            corpus,
            [s for s in single if answer_words(evidence_pages(corpus, s)[0].words, s.answers)],
        )


def is_short(sample):
    return len(sample.answers[0].split()) <= SHORT_WORDS


def with_answer_changed(words, answers, other_words, chance):
    """Wherever the answer is printed, its digits become others, and its words another page's."""
    changed = list(words)
    for at in sorted({at for span in answer_words(words, answers) for at in span}):
        text = words[at].text
        if any(map(str.isdigit, text)):
            text = "".join(
                chance.choice("0123456789".replace(c, "")) if c.isdigit() else c for c in text
            )
        else:
            text = chance.choice([word.text for word in other_words if word.text != text])
        changed[at] = words[at]._replace(text=text)
    return changed


def interval(differences, groups):
    """The mean and its 95% bootstrap interval. Questions of a group are drawn together."""
    _, group_of = np.unique(groups, return_inverse=True)
    sums, counts = np.bincount(group_of, differences), np.bincount(group_of)
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    means = sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1)
    return np.mean(differences), *np.percentile(means, [2.5, 97.5])


@torch.no_grad()
def losses_of(model, encoder, corpus, samples):
    losses, chance = defaultdict(list), random.Random(0)
    for sample in samples:
        shown = corpus.example(sample)
        right = evidence_pages(corpus, sample)[0].words
        others = (corpus.read(p) for at, p in enumerate(shown.pages) if at not in shown.evidence)
        other = chance.choice([page.words for page in others if page.words])
        pages = {
            "the right page": right,
            "another page of its document": other,
            "no page": (),
            "the answer changed": with_answer_changed(right, sample.answers, other, chance),
        }
        for name, words in pages.items():
            tokens = encoder(encoder.tokenise(words), sample.question.text)
            context = [soft_segment(model.backbone.decoder, tokens)]
            losses[name].append(float(loss_after(model, context, sample)))
    return {name: np.array(values) for name, values in losses.items()}


def main(arguments):
    with quoted_questions(arguments) as (library, corpus, samples):
        entry, samples = catalogue.find(arguments.model), samples[: arguments.questions]
        model = start.load_index(entry, library.settings, library.cache).model
        encoder = OcrEncoder.load(ocr_weights.required_file(entry), model.backbone.decoder)
        losses = losses_of(model, encoder, corpus, samples)
    pages = np.array([f"{one.files} {one.evidence_pages}" for one in samples])
    short = np.array(list(map(is_short, samples)))
    for title, chosen in {"All answers": np.full_like(short, True), "Short ones": short}.items():
        print(f"{title}: {chosen.sum()} questions on {len(set(pages[chosen]))} pages")
        for name, values in losses.items():
            more = interval((values - losses["the right page"])[chosen], pages[chosen])
            print(
                f"  {name:30} {values[chosen].mean():.3f}",
                "{:+.3f} [{:+.3f}, {:+.3f}]".format(*more),
            )


if __name__ == "__main__":
    main(parser_of(__doc__, questions=None).parse_args())
