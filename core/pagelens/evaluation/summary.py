"""Scores averaged over all questions and over each group of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from pagelens.evaluation.samples import Sample

Scored = tuple[Sample, dict[str, float]]

# Every other score is a share, and is reported as a percentage.
_AMOUNTS = ("pages_kept", "pages_at_5", "seconds")


def summarise(results: Iterable[Scored]) -> dict[str, dict[str, float]]:
    """Each group's means: all first, then by location, by evidence source and by kind."""
    groups: dict[tuple[int, str], list[Scored]] = defaultdict(list)
    for result in results:
        for group in set(_groups(result[0])):
            groups[group].append(result)
    return {name: _means(members) for (_, name), members in sorted(groups.items())}


def _groups(sample: Sample) -> Iterator[tuple[int, str]]:
    yield 0, "all"
    pages = len(sample.evidence_pages)
    if pages == 1 or (pages and sample.accept):
        yield 1, "single-page"
    # MMLongBench-Doc files an answer that no page holds under cross-page.
    elif sample.answers and (pages or sample.benchmark == "MMLongBench-Doc"):
        yield 2, "cross-page"
    if not sample.answers:
        yield 3, "unanswerable"
    for source in sample.sources:
        yield 4, f"source: {source}"
    if sample.kind and sample.answers:
        yield 5, f"kind: {sample.kind}"


def _means(results: Sequence[Scored]) -> dict[str, float]:
    values = defaultdict(list)
    for _, scores in results:
        for name, value in scores.items():
            values[name].append(value if name in _AMOUNTS else 100 * value)
    means = {"questions": len(results), "with_evidence": len(values.get("top_1", ()))}
    if "accuracy" in values:
        values["f1"] = [100 * _generalised_f1(results)]
    return {**means, **{name: round(fmean(each), 2) for name, each in values.items()}}


def _generalised_f1(results: Sequence[Scored]) -> float:
    """Recall is over the questions that have an answer, precision over those that got one."""
    earned = [scores["accuracy"] for sample, scores in results if sample.answers]
    answered = sum(scores["answered"] for _, scores in results)
    return 2 * sum(earned) / (len(earned) + answered) if earned else 0.0
