"""A catalogue entry, loaded: the backbone, split at its retrieval layer, and its head."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pagelens.errors import DownloadError, InputError
from pagelens.models import downloads
from pagelens.models.backbone import Backbone
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.models.hardware import Hardware
from pagelens.models.heads import Head, checkpoint_head, shipped_head
from pagelens.models.qwen2_5_vl import Qwen25VL
from pagelens.models.smolvlm import SmolVLM
from pagelens.models.tokenizer import Tokenizer

_BACKBONES: dict[str, Callable[[Path, Hardware, Tokenizer], Backbone]] = {
    "qwen2_5_vl": Qwen25VL,
    "idefics3": SmolVLM,
}

_INDEX_FORMAT = 1
"""Raise it when a page would be encoded differently, so that stored pages are not reused."""


@dataclass(frozen=True)
class Model:
    entry: ModelEntry
    backbone: Backbone
    head: Head
    fingerprint: str
    """Stands for everything about the model that shapes an index."""

    @property
    def early_layers(self) -> range:
        return range(self.entry.retrieval_layer)

    @property
    def deep_layers(self) -> range:
        return range(self.entry.retrieval_layer, self.backbone.decoder.layer_count)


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
    return _BACKBONES[entry.model_type](folder, hardware, tokenizer or Tokenizer.load(folder))


def load_model(entry: ModelEntry, hardware: Hardware, tokenizer: Tokenizer | None = None) -> Model:
    folder = folder_of(entry.source)
    head = checkpoint_head(folder) if entry.head == "checkpoint" else shipped_head(entry.head)
    backbone = load_backbone(entry, hardware, tokenizer)
    decoder = backbone.decoder
    if decoder.layer_count <= entry.retrieval_layer or decoder.width != head.width:
        raise InputError(
            f"The model in {folder} does not fit its retrieval head, which needs more than "
            f"{entry.retrieval_layer} layers of width {head.width}."
        )
    fingerprint = _fingerprint(entry, folder, hardware, head)
    return Model(entry, backbone, head.to(decoder.device), fingerprint)


def _fingerprint(entry: ModelEntry, folder: Path, hardware: Hardware, head: Head) -> str:
    shape = (_INDEX_FORMAT, entry.retrieval_layer, hardware.precision, hardware.dtype_name)
    digest = hashlib.sha256(repr((shape, str(folder))).encode())
    if isinstance(entry.source, Path):
        # A hub folder is named for its revision. The user's may be rewritten in place.
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
            digest.update(repr((path.name, path.stat().st_size, path.stat().st_mtime_ns)).encode())
    for weight in head.parameters():
        digest.update(weight.numpy().tobytes())
    return digest.hexdigest()
