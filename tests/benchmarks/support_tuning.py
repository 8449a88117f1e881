"""How the support check's weights and threshold fare on the tuning questions, and the best weights.

python -m tests.benchmarks.support_tuning DOCUMENTS

Only questions of fact are used, since only those are weighed.
"""

import itertools
import sys
from pathlib import Path

import torch

from pagelens.answering import support
from pagelens.api import Library
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import read_samples

QUESTIONS = Path(__file__).parent / "questions"
DECAY = 0.1


def collect(folder):
    """Each question's candidates as texts, signs and rightness, and whether it is answerable."""
    names = ("everyday_tuning.json", "everyday_fitting.json")
    samples = sorted(
        (s for name in names for s in read_samples(QUESTIONS / name)), key=lambda s: s.files
    )
    library, supported, cases = Library(), support.supported, []
    for files, asked in itertools.groupby(samples, lambda sample: sample.files):
        with library.open(Path(folder) / files[0]) as documents:
            for sample in asked:

                def recorded(texts, signs, accept=sample.accept or ()):
                    cases.append(
                        (texts, signs, [is_accepted(t, accept) for t in texts], bool(accept))
                    )

                support.supported = recorded
                documents.ask(sample.question)
    support.supported = supported
    return cases


def fit(cases):
    """Maximum likelihood of a right candidate, or of "not in the document" where there is none."""
    weights = torch.zeros(len(support.WEIGHTS), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        total = DECAY * weights[1:].square().sum()
        for _, signs, right, _ in cases:
            if signs:
                odds = torch.cat([torch.zeros(1), torch.tensor(signs) @ weights])
                total += odds.logsumexp(0) - odds[[not any(right), *right]].logsumexp(0)
        total.backward()
        return total

    optimiser.step(loss)
    return support.Signs(*(round(weight, 1) for weight in weights.tolist()))


def main(folder):
    cases = collect(folder)
    answerable = sum(case[-1] for case in cases)
    for threshold in (0.2, 0.3, support.LEAST_PROBABILITY, 0.6):
        right = wrong = declined = 0
        for texts, signs, is_right, has_answer in cases:
            at, probability = support.supported(texts, signs) or (0, 0)
            stands = probability >= threshold
            right += stands and is_right[at]
            wrong += stands and not is_right[at]
            declined += not stands and not has_answer
        print(
            f"threshold {threshold}: right {right / answerable:.0%}, "
            f"wrong {wrong / len(cases):.0%}, "
            f"unanswerable declined {declined / (len(cases) - answerable):.0%}"
        )
    print(fit(cases))


if __name__ == "__main__":
    main(sys.argv[1])
