"""URaG's Figure 2: where in a backbone the evidence page becomes known."""

import itertools
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from torch import Tensor

from pagelens.errors import InputError
from pagelens.index.page_index import PageIndex
from pagelens.training.corpus import Corpus, Example
from pagelens.training.early_states import as_read
from pagelens.training.layer_trace import LayerTrace, LayerView, attention_entropy

FIGURE, FIGURES = "layers.png", "layers.json"


@dataclass(frozen=True)
class LayerFigures:
    """Accuracies are percentages. A recurrent layer has no figures of attention."""

    layer: int
    """Counts from 1, so it is also the number of layers before a head placed here."""
    attention_entropy: float | None
    attention_top_1: float | None
    attention_top_5: float | None
    embedding_top_1: float
    embedding_top_5: float


@dataclass(frozen=True)
class LayerAnalysis:
    model: str
    questions: int
    chance_top_1: float
    retrieval_layer: int
    layers: list[LayerFigures]


def chosen_examples(corpus: Corpus, most: int) -> list[Example]:
    """Spread evenly over the questions that have both evidence and other pages."""
    usable = [
        s for s in corpus.samples if 0 < len((e := corpus.example(s)).evidence) < len(e.pages)
    ]
    if not usable:
        raise InputError("No question has both evidence pages and others to tell them from.")
    count = min(most, len(usable))
    return [corpus.example(usable[at * len(usable) // count]) for at in range(count)]


@torch.no_grad()
def analyse(
    index: PageIndex, corpus: Corpus, examples: Sequence[Example], report: Callable[[int], None]
) -> LayerAnalysis:
    def places(example: Example) -> list:
        return [page.place for page in example.pages]

    seen: list[tuple[list[LayerView], Sequence[int]]] = []
    for _, group in itertools.groupby(sorted(examples, key=places), places):
        asked = list(group)
        pages = (as_read(index, corpus, page) for page in corpus.example(asked[0].sample).pages)
        trace = LayerTrace(index.model.backbone, [index.segments(page) for page in pages])
        views = trace.views([example.sample.question.text for example in asked])
        seen += zip(views, (example.evidence for example in asked), strict=True)
        report(len(seen))

    layers, ranks = [], []
    for at in range(index.model.backbone.decoder.layer_count):
        ranks.append([_rank(each[at].similarity, evidence) for each, evidence in seen])
        attended = [(a, e) for each, e in seen if (a := each[at].attention) is not None]
        by_attention = [_rank(weights.sum(dim=0), evidence) for weights, evidence in attended]
        entropies = [attention_entropy(weights) for weights, _ in attended]
        layers.append(
            LayerFigures(
                at + 1,
                float(np.mean(entropies)) if attended else None,
                _within(by_attention, 1) if attended else None,
                _within(by_attention, 5) if attended else None,
                _within(ranks[-1], 1),
                _within(ranks[-1], 5),
            )
        )
    chance = 100 * float(np.mean([len(each.evidence) / len(each.pages) for each in examples]))
    picked = pick_layer(ranks, index.model.backbone.decoder.retrieval_layers)
    return LayerAnalysis(index.model.entry.name, len(seen), chance, picked, layers)


def pick_layer(ranks: Sequence[Sequence[int]], allowed: range) -> int:
    """The first allowed layer whose embeddings retrieve as well as the best, from the evidence's
    rank as [layers, questions]. The paper picks by eye, where accuracy stops rising.

    As well means a mean reciprocal rank within one standard error.
    """
    reciprocal = 1 / np.array([ranks[layer - 1] for layer in allowed], dtype=float)
    means = reciprocal.mean(axis=1)
    error = reciprocal[means.argmax()].std() / math.sqrt(reciprocal.shape[1])
    return allowed[np.flatnonzero(means >= means.max() - error)[0]]


def write(analysis: LayerAnalysis, out: Path) -> None:
    (out / FIGURES).write_text(json.dumps(asdict(analysis), indent=2) + "\n", "utf-8")
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    figure.suptitle(f"{analysis.model}, {analysis.questions} questions", parse_math=False)
    panels = {
        "(a) Attention entropy (nats)": {"attention_entropy": "Entropy"},
        "(b) Attention-based retrieval (%)": {
            "attention_top_1": "Top-1",
            "attention_top_5": "Top-5",
        },
        "(c) Embedding-based retrieval (%)": {
            "embedding_top_1": "Top-1",
            "embedding_top_5": "Top-5",
        },
    }
    for axes, (title, curves) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for name, label in curves.items():
            known = [each for each in analysis.layers if getattr(each, name) is not None]
            values = [getattr(each, name) for each in known]
            axes.plot([each.layer for each in known], values, marker=".", label=label)
        axes.set(title=title, xlabel="Layer")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
        if len(curves) > 1:
            axes.axhline(
                analysis.chance_top_1, color="grey", linestyle=":", label="Top-1 by chance"
            )
            axes.set_ylim(0, 102)
    axes.axvline(analysis.retrieval_layer, color="black", linestyle="--", label="Layer picked")
    axes.legend(fontsize="small")
    figure.savefig(out / FIGURE, dpi=100)


def _rank(scores: Tensor, evidence: Sequence[int]) -> int:
    """Of the best evidence page, from 1. A tie counts against it."""
    others = [score for at, score in enumerate(scores.tolist()) if at not in evidence]
    best = float(scores[list(evidence)].max())
    return 1 + sum(score >= best for score in others)


def _within(ranks: Sequence[int], k: int) -> float:
    return 100 * sum(rank <= k for rank in ranks) / len(ranks)
