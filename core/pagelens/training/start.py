"""From a recipe to a trained folder: load the model, make the stage, run the loop."""

import contextlib
import dataclasses
import pkgutil
from pathlib import Path
from typing import Literal

import torch
from accelerate import Accelerator

from pagelens.errors import InputError, PagelensError
from pagelens.index.page_cache import PageCache
from pagelens.index.page_index import PageIndex
from pagelens.index.tensor_store import digest
from pagelens.models import hardware
from pagelens.models.catalogue import ModelEntry
from pagelens.models.checkpoint import import_bitsandbytes_offline
from pagelens.models.hardware import Hardware
from pagelens.models.model import load_model
from pagelens.settings import Settings
from pagelens.training import loop
from pagelens.training.corpus import Corpus
from pagelens.training.recipe import Recipe
from pagelens.training.run_folder import RunFolder, content_stamp
from pagelens.training.stage import Setup

# accelerate imports it whenever it unwraps or saves a model.
import_bitsandbytes_offline()

# By name, so that a stage does not wait for another's libraries to load.
_STAGES = {
    "retrieval": "pagelens.training.retrieval:RetrievalStage",
    "joint": "pagelens.training.joint:JointStage",
    "ocr": "pagelens.training.ocr:OcrStage",
}
_JOINT_WINDOW = 100
"""The most pages that the paper encoded together."""


def training_hardware(settings: Settings) -> Hardware:
    """As for answering, but never int8, which has no gradients, or fp16, which loses small ones."""
    machine = hardware.detect(settings)
    dtype_name = "fp32" if machine.dtype_name == "fp16" else machine.dtype_name
    precision = "nf4" if machine.precision == "nf4" else dtype_name
    return dataclasses.replace(machine, precision=precision, dtype_name=dtype_name, trains=True)


def reshaped(
    entry: ModelEntry, layer: int | None, page_tokens: Literal["image", "words"] | None
) -> ModelEntry:
    """The entry with its head at another layer, or its pages in another form."""
    if layer is not None:
        if layer < 1:
            raise InputError("--layer must be at least 1.")
        entry = dataclasses.replace(entry, retrieval_layer=layer)
    if page_tokens and page_tokens != entry.page_tokens:
        window = _JOINT_WINDOW if page_tokens == "image" else 0
        entry = dataclasses.replace(entry, page_tokens=page_tokens, joint_window=window)
    return entry


def load_index(
    entry: ModelEntry, settings: Settings, cache: PageCache, adapter: bool = True
) -> PageIndex:
    index = PageIndex(load_model(entry, training_hardware(settings), adapter=adapter), cache)
    index.detail = settings.image_detail
    return index


def run(
    recipe: Recipe,
    entry: ModelEntry,
    settings: Settings,
    corpus: Corpus,
    cache: PageCache,
    out: Path,
    report: loop.Report = lambda *_: None,
) -> bool:
    """`entry` must have been downloaded. Returns whether this process is the one that wrote."""
    # This comes before the model, since it gives each process its own GPU.
    # `accelerate launch` may ask for fp16, whose loss scaling the loop would not undo.
    on_cpu = training_hardware(settings).device == "cpu"
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="no")
    entry = reshaped(entry, recipe.options.get("layer"), recipe.options.get("page_tokens"))
    conditions = {
        **recipe.options,
        **dataclasses.asdict(recipe),
        "model": [entry.source, content_stamp(entry.trained)],
        "image_detail": settings.image_detail,
        "set of questions": digest(corpus.samples),
        "set of documents": digest(corpus.content_hashes),
    }
    # A finished run can be given more steps.
    del conditions["steps"], conditions["options"]
    folder = RunFolder(out, conditions)
    with folder.claimed() if accelerator.is_main_process else contextlib.nullcontext():
        # The joint stage attaches an earlier adapter itself, to train it further.
        index = load_index(entry, settings, cache, adapter=recipe.stage != "joint")
        torch.manual_seed(recipe.seed)
        setup = Setup(index.model, index, cache, corpus, corpus.samples, recipe)
        stage = pkgutil.resolve_name(_STAGES[recipe.stage])(setup)
        try:
            loop.train(stage, folder, accelerator, report)
        except torch.OutOfMemoryError:
            raise PagelensError(
                "The GPU ran out of memory: lower --max-pages or --image-detail, in a new folder."
            ) from None
    is_main = accelerator.is_main_process
    accelerator.end_training()
    return is_main
