"""Fits the support check's weights, and shows how the threshold trades right answers for wrong.

python -m tests.benchmarks.support_tuning fit TYPESET_FOLDER OUT.json
python -m tests.benchmarks.support_tuning score MMLONGBENCH_DOCUMENTS

MMLongBench-Doc's terms allow no shipped weight to be fitted on it, so it only scores them. Only
questions of fact are used, since only those are weighed.
"""

import argparse
import itertools
import json
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import torch

import pagelens_resources
from pagelens.answering import support
from pagelens.answering.question import PageRef, Scope
from pagelens.answering.signs import Signs
from pagelens.api import Library
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import read_samples

QUESTIONS = Path(__file__).parent / "questions"
EVERYDAY = [QUESTIONS / f"everyday_{name}.json" for name in ("tuning", "fitting", "unanswerable")]
DECAY = 4
AGAINST = {"margin_in_a_table", "other_cell_match", "names_missing", "another_year", "another_kind"}
NEUTRAL = {"bias", "length"}
PRIOR = [0 if name in NEUTRAL else -1 if name in AGAINST else 1 for name in Signs._fields]
"""Some signs are rare in the data, so each weight is drawn towards 1 in its evident direction."""
DOCUMENTS_OF_A_SOURCE = 10
QUESTIONS_OF_A_DOCUMENT = 16
ANSWER_WORDS = 4


class Case(NamedTuple):
    accept: tuple
    """Empty where the question has no answer."""
    found: list
    signs: list


def ours(paths, folder):
    """Each question with its file and its right answers."""
    for sample in itertools.chain(*map(read_samples, paths)):
        yield folder / sample.files[0], sample.question, sample.accept


def typeset(folder):
    """The same for short answers in XQuAD and TAT-QA. They have no unanswerable questions, so
    every fourth is asked without its evidence."""
    sources = defaultdict(lambda: defaultdict(list))
    for sample in read_samples(folder / "train.json"):
        if sample.kind == "span" and len(sample.answers[0].split()) <= ANSWER_WORDS:
            sources[sample.files[0].rpartition("-")[0]][sample.files[0]].append(sample)
    chance = random.Random(0)
    for documents in sources.values():
        for name in chance.sample(sorted(documents), min(DOCUMENTS_OF_A_SOURCE, len(documents))):
            chance.shuffle(documents[name])
            for at, sample in enumerate(documents[name][:QUESTIONS_OF_A_DOCUMENT]):
                question, accept = sample.question, sample.answers
                if at % 4 == 3:
                    evidence = frozenset(PageRef(0, page - 1) for page in sample.evidence_pages)
                    question, accept = replace(question, scope=Scope(excluded=evidence)), ()
                yield folder / "documents" / name, question, accept


def collect(questions):
    library, cases = Library(), []
    by_document = itertools.groupby(sorted(questions, key=lambda one: one[0]), lambda one: one[0])
    for path, group in by_document:
        with library.open(path) as documents:
            for _, question, accept in group:
                with mock.patch.object(support, "supported", wraps=support.supported) as check:
                    documents.ask(question)
                if check.called:
                    cases.append(Case(accept, *check.call_args.args[:2]))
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
        total = (every - right).sum() + DECAY * (weights - torch.tensor(PRIOR))[1:].square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return Signs(*(round(weight, 2) for weight in weights.tolist()))


def report(cases, weights):
    answerable = sum(bool(case.accept) for case in cases)
    print(f"{len(cases)} questions of fact, {answerable} of them answerable")
    for least in (0.3, support.LEAST_PROBABILITY, 0.5):
        right = wrong = declined = sentences = 0
        for case in cases:
            best = support.supported(case.found, case.signs, weights, least)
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
    parser.add_argument("task", choices=["fit", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, nargs="?", help="where `fit` writes the weights")
    arguments = parser.parse_args()
    if arguments.task == "score":
        report(collect(ours(EVERYDAY, arguments.folder)), support.shipped_weights())
        return
    on_the_sample = ours([QUESTIONS / "sample.json"], pagelens_resources.FOLDER)
    cases = collect([*typeset(arguments.folder), *on_the_sample])
    weights = fit(cases)
    report(cases, weights)
    if arguments.out:
        arguments.out.write_text(json.dumps(weights._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    main()
