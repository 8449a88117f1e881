"""The one training loop, for a CPU, a GPU or several processes.

A step's examples and random numbers follow from the seed and the step's number alone. So a resumed
run equals an unbroken one, and several processes equal one.
"""

import contextlib
import functools
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from pagelens.errors import PageError, PagelensError
from pagelens.training.run_folder import RunFolder
from pagelens.training.stage import Stage

Report = Callable[[dict[str, Any], int], None]
"""Told each step's metrics, and how many steps the run has."""

_MAX_GRADIENT_NORM = 1.0
_WORK_PER_SAVE = 20
_SAVE_EVERY_S = 300


def train(stage: Stage, folder: RunFolder, accelerator: Accelerator, report: Report) -> None:
    recipe = stage.setup.recipe
    batch_size = recipe.batch_size or stage.batch_size
    stage.steps = recipe.steps or stage.default_steps(batch_size)
    groups = [{"params": weights, "name": name} for name, weights in stage.weights().items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.0)
    done = folder.restore(optimiser)
    started = next_save = time.monotonic()

    @functools.lru_cache(maxsize=1)
    def order(epoch: int) -> Sequence[int]:
        return stage.order(np.random.default_rng([recipe.seed, epoch]))

    skipped_in_a_row = 0
    for step in range(done, stage.steps):
        metrics = _step(stage, step, batch_size, order, optimiser, accelerator)
        skipped_in_a_row = skipped_in_a_row + batch_size if metrics["loss"] is None else 0
        if skipped_in_a_row >= min(2 * len(stage.examples), stage.steps * batch_size):
            raise PagelensError("No question's pages could be drawn, so nothing can be trained.")
        done = step + 1
        if not accelerator.is_main_process:
            continue
        folder.log(metrics)
        if done < stage.steps and (now := time.monotonic()) >= next_save:
            folder.save(stage, optimiser, done)
            next_save = _next_save(started, now)
        report(metrics, stage.steps)
    if accelerator.is_main_process:
        folder.save(stage, optimiser, done)
    accelerator.wait_for_everyone()


def _next_save(run_started: float, save_started: float) -> float:
    """A kill loses a tenth of the work or five minutes at most, unless saving itself is slow."""
    now = time.monotonic()
    at_risk = min(_SAVE_EVERY_S, (now - run_started) / 10)
    return now + max(at_risk, _WORK_PER_SAVE * (now - save_started))


def _step(
    stage: Stage,
    step: int,
    batch_size: int,
    order: Callable[[int], Sequence[int]],
    optimiser: torch.optim.Optimizer,
    accelerator: Accelerator,
) -> dict[str, Any]:
    started, rates, seed = time.monotonic(), stage.rates(step), stage.setup.recipe.seed
    trained: list[Tensor] = []
    for group in optimiser.param_groups:
        group["lr"] = rates[group["name"]]
        for weight in group["params"]:
            weight.requires_grad_(group["lr"] > 0)
            weight.grad = torch.zeros_like(weight) if weight.requires_grad else None
        trained += group["params"] if group["lr"] > 0 else []

    # Prompts differ tenfold in length, so examples pass one at a time and their gradients add up.
    logged = []
    shares = np.array_split(range(batch_size), accelerator.num_processes)
    for slot in shares[accelerator.process_index].tolist():
        drawn = step * batch_size + slot
        epoch, place = divmod(drawn, len(stage.examples))
        example = stage.examples[order(epoch)[place]]
        torch.manual_seed(int(np.random.SeedSequence([seed, drawn]).generate_state(1)[0]))
        # One page that cannot be drawn must not end a run of days, and again at every resumption.
        with torch.enable_grad(), contextlib.suppress(PageError):
            losses = stage.losses(example, step)
            if losses["loss"].requires_grad:
                accelerator.backward(losses["loss"] / batch_size)
            logged.append({name: float(loss.detach()) for name, loss in losses.items()})

    # Summed here, since DistributedDataParallel cannot follow groups that freeze and thaw.
    if accelerator.num_processes > 1:
        for weight in trained:
            weight.grad = accelerator.reduce(weight.grad, "sum")
    norm: Tensor = torch.nn.utils.clip_grad_norm_(trained, _MAX_GRADIENT_NORM)
    if not norm.isfinite():
        raise PagelensError(
            f"Training overflowed at step {step + 1}: try a lower --learning-rate in a new folder."
        )
    optimiser.step()
    logged = accelerator.gather_for_metrics(logged, use_gather_object=True)
    return {
        "step": step + 1,
        **(_means(logged) or {"loss": None}),
        "skipped": batch_size - len(logged),
        "learning_rate": max(rates.values()),
        "gradient_norm": float(norm),
        "seconds": round(time.monotonic() - started, 3),
    }


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    counts = Counter(name for row in rows for name in row)
    return {name: sum(row.get(name, 0.0) for row in rows) / count for name, count in counts.items()}
