"""A catalogue entry, loaded: the backbone, split at its retrieval layer, and its head."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pagelens_resources
from pagelens.errors import DownloadError, InputError
from pagelens.models import downloads, trained_folder
from pagelens.models.adapter import attach
from pagelens.models.backbone import Backbone
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.models.hardware import Hardware
from pagelens.models.heads import Head, checkpoint_head, load_head
from pagelens.models.tokenizer import Tokenizer

_INDEX_FORMAT = 1
"""Raise it when a page would be encoded differently, so that stored pages are not reused."""


@dataclass(frozen=True)
class Model:
    entry: ModelEntry
    backbone: Backbone
    head: Head
    fingerprint: str
    """Stands for everything about the model that shapes an index."""
    hardware: Hardware

    @property
    def early_layers(self) -> range:
        return range(self.entry.retrieval_layer)

    @property
    def deep_layers(self) -> range:
        return range(self.entry.retrieval_layer, self.backbone.decoder.layer_count)

    @property
    def pages_seen(self) -> int:
        """How many kept pages' images it reads beside their words. A CPU is too slow for any."""
        return 0 if self.hardware.device == "cpu" else self.entry.pages_seen

    @property
    def note(self) -> str | None:
        """The list of models says which have no trained head, but a folder is in no list."""
        entry = self.entry
        if entry.has_trained_head or entry.head != "fitted" or isinstance(entry.source, HubModel):
            return None
        return f"{entry.name} has no trained retrieval head, so a training-free one is used."


def folder_of(source: HubModel | Path) -> Path:
    if isinstance(source, Path):
        return source
    folder = downloads.local_folder(source)
    if folder is None:
        raise DownloadError(f"{source.repo} has not been downloaded yet.")
    return folder


def load_backbone(
    entry: ModelEntry, hardware: Hardware, tokenizer: Tokenizer | None = None
) -> Backbone:
    folder = folder_of(entry.source)
    return _backbone_class(entry.model_type)(folder, hardware, tokenizer or Tokenizer.load(folder))


def load_model(
    entry: ModelEntry,
    hardware: Hardware,
    tokenizer: Tokenizer | None = None,
    adapter: bool = True,
    stop: threading.Event | None = None,
) -> Model:
    """Without `adapter`, a trained folder's LoRA is left for the caller to load and train on."""
    folder, layer = folder_of(entry.source), entry.retrieval_layer
    head = _stored_head(entry, folder)
    backbone = load_backbone(entry, hardware, tokenizer)
    decoder = backbone.decoder
    if adapter and (files := trained_folder.adapter_files(entry)):
        attach(decoder, *files)
    if not entry.has_own_head and (head is None or head.width != decoder.width):
        # A folder may hold another size of the model than the entry that it is treated as.
        head, layer = None, min(layer, decoder.layer_count - 1)
        entry = replace(entry, head="fitted", has_trained_head=False, retrieval_layer=layer)
    if layer not in (allowed := decoder.retrieval_layers):
        raise InputError(
            f"The model in {folder} cannot retrieve after layer {layer}, only after layers "
            f"{allowed.start} to {allowed.stop - 1}."
        )
    digest = _states_digest(entry, folder, hardware, adapter)
    if head is None:
        from pagelens.models.fitted_head import fitted_head

        head = fitted_head(backbone, layer, digest.hexdigest(), stop)
    if decoder.width != head.width:
        raise InputError(
            f"The model in {folder} does not fit its retrieval head, which needs layers of width "
            f"{head.width}."
        )
    for weight in head.parameters():
        digest.update(weight.numpy().tobytes())
    return Model(entry, backbone, head.to(decoder.device), digest.hexdigest(), hardware)


def _backbone_class(model_type: str) -> Callable[[Path, Hardware, Tokenizer], Backbone]:
    """Only the one that is needed is imported, since each brings a part of transformers."""
    if model_type == "idefics3":
        from pagelens.models.smolvlm import SmolVLM

        return SmolVLM
    if model_type == "internvl":
        from pagelens.models.internvl import InternVL

        return InternVL
    if model_type == "llava_onevision":
        from pagelens.models.llava_onevision import LlavaOneVision

        return LlavaOneVision
    from pagelens.models.qwen_vl import BY_MODEL_TYPE

    return BY_MODEL_TYPE[model_type]


def _stored_head(entry: ModelEntry, folder: Path) -> Head | None:
    if path := entry.trained_file(trained_folder.HEAD):
        return load_head(path)
    if entry.head == "checkpoint":
        return checkpoint_head(folder)
    return None if entry.head == "fitted" else load_head(pagelens_resources.FOLDER / entry.head)


def _states_digest(
    entry: ModelEntry, folder: Path, hardware: Hardware, adapter: bool
) -> "hashlib._Hash":
    """Of all that shapes the states which the head is given."""
    shape = (_INDEX_FORMAT, entry.retrieval_layer, hardware.precision, hardware.dtype_name)
    digest = hashlib.sha256(repr((shape, str(folder))).encode())
    if isinstance(entry.source, Path):
        # A hub folder is named for its revision. The user's may be rewritten in place.
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
            digest.update(repr((path.name, path.stat().st_size, path.stat().st_mtime_ns)).encode())
    digest.update(trained_folder.adapter_stamp(entry) if adapter else b"")
    return digest
