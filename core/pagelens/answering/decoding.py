"""The deep layers: the kept parts of a run go on, and the answer is decoded greedily."""

import threading
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from pagelens.index.run import Run
from pagelens.models.decoder import Cache

_GUESSED_TOKENS = 10


def prefill(run: Run, kept: Iterable[int], stop: threading.Event | None) -> tuple[Tensor, Cache]:
    """The first token's logits, and every layer's cache. The run's last part is the question.

    Dropped parts stay in the early layers' cache, and the survivors keep their positions.
    """
    decoder = run.model.backbone.decoder
    parts = [run.opening, *(run.parts[index] for index in kept), run.parts[-1]]
    deep = decoder.new_cache(run.model.deep_layers)
    hidden = torch.cat([part.hidden for part in parts])
    positions = torch.cat([part.positions for part in parts], dim=1)
    return decoder.logits(decoder.run(hidden, positions, deep, stop)[-1]), {**run.cache, **deep}


def decode(
    run: Run,
    logits: Tensor,
    cache: Cache,
    stop: threading.Event | None = None,
    source: Sequence[int] = (),
) -> Iterator[tuple[int, Tensor]]:
    """Each greedy token with the logits that chose it, without end.

    Answers mostly copy their evidence, and a step costs much the same for ten tokens as for one.
    So a step also tries the tokens that follow in `source`, and keeps those that the model chooses.
    """
    decoder = run.model.backbone.decoder
    axes, start = len(run.opening.positions), run.next_position
    tokens = [int(logits.argmax())]
    yield tokens[0], logits
    while True:
        fed = [tokens[-1], *continuation(tokens, source)]
        positions = start + len(tokens) - 1 + torch.arange(len(fed)).expand(axes, -1)
        rows = decoder.logits(decoder.run(decoder.embed(fed), positions, cache, stop))
        for used, row in enumerate(rows, 1):
            tokens.append(int(row.argmax()))
            yield tokens[-1], row
            if fed[used : used + 1] != tokens[-1:]:
                break
        if rejected := len(fed) - used:
            for layer in cache.values():
                layer.rewind(layer.length - rejected)


def continuation(tokens: list[int], source: Sequence[int]) -> list[int]:
    """What follows, in the source, the longest match of the last few tokens."""
    for size in (4, 2, 1):
        tail = tokens[-size:]
        for end in range(len(tail), len(source)):
            if source[end - 1] == tail[-1] and list(source[end - len(tail) : end]) == tail:
                return list(source[end : end + _GUESSED_TOKENS])
    return []
