"""The deep layers: the kept parts of a run go on, and the answer is decoded greedily."""

import threading
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from pagelens.errors import check_stop
from pagelens.index.run import Run
from pagelens.models.decoder import Cache, Decoder
from pagelens.models.replay import FixedSteps

_GUESSED_TOKENS = 10
_FIXED_STEPS = 256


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
    """Each greedy token with the logits that chose it, without end. `source` is what the answer
    is likely to copy."""
    decoder, start = run.model.backbone.decoder, run.next_position
    token = int(logits.argmax())
    yield token, logits
    if run.model.hardware.tuning == "off":
        yield from _guessing(decoder, token, start, cache, stop, source)
    else:
        yield from _in_fixed_steps(decoder, token, start, cache, stop)


def _in_fixed_steps(
    decoder: Decoder, token: int, start: int, cache: Cache, stop: threading.Event | None
) -> Iterator[tuple[int, Tensor]]:
    while True:
        steps, fed = FixedSteps(decoder, cache, start, _FIXED_STEPS), []
        for _ in range(_FIXED_STEPS):
            check_stop(stop)
            fed.append(token)
            logits = steps.logits_after(token)
            token = int(logits.argmax())
            yield token, logits
        # Few answers are this long. The cache catches up in one pass, and makes room for more.
        said = decoder.text_segment(fed)
        decoder.run(said.embeddings, said.positions + start, cache, stop)
        start += len(fed)


def _guessing(
    decoder: Decoder,
    token: int,
    start: int,
    cache: Cache,
    stop: threading.Event | None,
    source: Sequence[int],
) -> Iterator[tuple[int, Tensor]]:
    """Answers mostly copy their evidence, and a step costs much the same for ten tokens as for one.
    So a step also tries the tokens that follow in `source`, and keeps those that the model chooses.
    """
    axes, tokens = decoder.position_axes, [token]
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
