"""From a recipe to a trained folder: load the model, make the stage, run the loop."""

import contextlib
import dataclasses
import pkgutil
from pathlib import Path

import torch
from accelerate import Accelerator

from pagelens.index.page_cache import PageCache
from pagelens.index.page_index import PageIndex
from pagelens.index.tensor_store import digest
from pagelens.models import hardware
from pagelens.models.catalogue import ModelEntry
from pagelens.models.hardware import Hardware
from pagelens.models.model import load_model
from pagelens.settings import Settings
from pagelens.training import loop
from pagelens.training.corpus import Corpus
from pagelens.training.recipe import Recipe
from pagelens.training.run_folder import RunFolder, content_stamp
from pagelens.training.stage import Setup

# By name, so that a stage does not wait for another's libraries to load.
_STAGES = {
    "retrieval": "pagelens.training.retrieval:RetrievalStage",
    "joint": "pagelens.training.joint:JointStage",
    "ocr": "pagelens.training.ocr:OcrStage",
}


def training_hardware(settings: Settings) -> Hardware:
    """As for answering, but never int8, which has no gradients, or fp16, which loses small ones."""
    machine = hardware.detect(settings)
    if machine.precision == "nf4":
        dtype_name = "fp32" if machine.dtype_name == "fp16" else machine.dtype_name
        return dataclasses.replace(machine, dtype_name=dtype_name)
    if machine.precision in ("bf16", "fp32"):
        return machine
    has_bf16 = machine.device == "cpu" and hardware.cpu_has_bf16()
    return hardware.detect(dataclasses.replace(settings, precision="bf16" if has_bf16 else "fp32"))


def load_index(
    entry: ModelEntry, settings: Settings, cache: PageCache, adapter: bool = True
) -> PageIndex:
    index = PageIndex(load_model(entry, training_hardware(settings), adapter=adapter), cache)
    index.detail = settings.image_detail
    # At its first use on a CPU, bitsandbytes repacks a layer for a kernel that has no gradient.
    for module in index.model.backbone.decoder.text_model.modules():
        if hasattr(module, "support_avx512bf16_for_cpu"):
            module.support_avx512bf16_for_cpu = False  # type: ignore[assignment]
    return index


def run(
    recipe: Recipe,
    entry: ModelEntry,
    settings: Settings,
    corpus: Corpus,
    cache: PageCache,
    out: Path,
    report: loop.Report = lambda *_: None,
) -> None:
    """Everything that `entry` needs from the hub must be present."""
    # This comes before the model, since it gives each process its own GPU.
    accelerator = Accelerator(cpu=training_hardware(settings).device == "cpu")
    if layer := recipe.options.get("layer"):
        entry = dataclasses.replace(entry, retrieval_layer=layer)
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
        loop.train(pkgutil.resolve_name(_STAGES[recipe.stage])(setup), folder, accelerator, report)
    accelerator.end_training()
