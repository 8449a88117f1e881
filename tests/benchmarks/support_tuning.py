"""Fits the support check's weights, and shows how the threshold trades right answers for wrong.

python -m tests.benchmarks.support_tuning DOCUMENTS [QUESTIONS ...] [--out FILE] [--weights FILE]

Only questions of fact are used, since only those are weighed. Each is scored by weights that were
fitted without its document, or by those of `--weights`.
"""

import argparse
import itertools
import json
import random
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import torch

from pagelens.answering import support
from pagelens.answering.question import PageRef, Scope
from pagelens.answering.signs import Signs
from pagelens.api import Library
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import read_samples
from pagelens.settings import Settings

EVERYDAY = [
    Path(__file__).parent / f"questions/everyday_{n}.json"
    for n in ("tuning", "fitting", "unanswerable")
]
DECAY = 0.1
FOLDS = 5


class Case(NamedTuple):
    fold: int
    accept: tuple
    """Empty where the question has no answer."""
    found: list
    signs: list


def asked(samples):
    """Each question with its right answers. A set that is not ours has no unanswerable ones, so
    every fourth is asked without its evidence."""
    for at, sample in enumerate(samples):
        if sample.accept is None and at % 4 == 3:
            evidence = frozenset(PageRef(0, page - 1) for page in sample.evidence_pages)
            yield sample.files[0], replace(sample.question, scope=Scope(excluded=evidence)), ()
        else:
            accept = sample.answers if sample.accept is None else sample.accept
            yield sample.files[0], sample.question, accept


def collect(library, folder, questions):
    cases = []
    by_document = itertools.groupby(sorted(questions, key=lambda one: one[0]), lambda one: one[0])
    for number, (name, group) in enumerate(by_document):
        with library.open(folder / name) as documents:
            for _, question, accept in group:
                with mock.patch.object(support, "supported", wraps=support.supported) as check:
                    documents.ask(question)
                if check.called:
                    cases.append(Case(number % FOLDS, accept, *check.call_args.args[:2]))
    return cases


@torch.enable_grad()
def fit(cases):
    """Maximum likelihood of a right candidate, or of "not in the document" where there is none."""
    weights = torch.zeros(len(Signs._fields), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")
    most = max(len(case.signs) for case in cases) + 1
    signs = torch.zeros(len(cases), most, len(weights))
    is_choice, is_right = torch.zeros(2, len(cases), most, dtype=torch.bool)
    for at, case in enumerate(cases):
        right = [is_accepted(candidate.text, case.accept) for candidate in case.found]
        signs[at, 1 : len(right) + 1] = torch.tensor(case.signs).view(-1, len(weights))
        is_choice[at, : len(right) + 1] = True
        is_right[at, : len(right) + 1] = torch.tensor([not any(right), *right])

    def loss():
        optimiser.zero_grad()
        odds = signs @ weights
        every, right = (odds.masked_fill(~m, -1e4).logsumexp(1) for m in (is_choice, is_right))
        total = (every - right).sum() + DECAY * weights[1:].square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return Signs(*(round(weight, 2) for weight in weights.tolist()))


def report(cases, weights_by_fold):
    answerable = sum(bool(case.accept) for case in cases)
    print(f"{len(cases)} questions of fact, {answerable} of them answerable")
    for least in (0.45, support.LEAST_PROBABILITY, 0.65):
        right = wrong = declined = sentences = 0
        for case in cases:
            best = support.supported(case.found, case.signs, weights_by_fold[case.fold], least)
            is_right = bool(best) and is_accepted(best.answer, case.accept)
            right += is_right
            wrong += bool(best) and not is_right
            declined += not best and not case.accept
            sentences += bool(best) and best.needs_its_sentence
        print(
            f"threshold {least}: right {right / answerable:.1%}, wrong {wrong / len(cases):.1%}, "
            f"unanswerable declined {declined / (len(cases) - answerable):.1%}, "
            f"{sentences} answers are whole sentences"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("questions", type=Path, nargs="*", default=EVERYDAY)
    parser.add_argument("--most", type=int, help="take this many questions, of random documents")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--weights", type=Path, help="score these in place of cross-validation")
    parser.add_argument("--out", type=Path, help="write the weights fitted on all the questions")
    arguments = parser.parse_args()

    samples = [sample for path in arguments.questions for sample in read_samples(path)]
    samples = [sample for sample in samples if sample.accept is not None or sample.kind == "span"]
    if arguments.most:
        # Whole documents, since each must be indexed.
        samples.sort(key=lambda sample: random.Random(sample.files[0]).random())
        del samples[arguments.most :]
    library = Library(Settings(precision=arguments.precision))
    cases = collect(library, arguments.documents, asked(samples))
    if arguments.weights:
        report(cases, [Signs(**json.loads(arguments.weights.read_text()))] * FOLDS)
    else:
        report(cases, [fit([c for c in cases if c.fold != fold]) for fold in range(FOLDS)])
    if arguments.out:
        arguments.out.write_text(json.dumps(fit(cases)._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    main()
