"""What `pagelens train` leaves: a folder that names its base model and holds only new weights."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagelens.errors import InputError

if TYPE_CHECKING:
    from pagelens.models.catalogue import ModelEntry

DESCRIPTION = "pagelens.json"
HEAD = "head.safetensors"
# peft's own names, so that other tools find the adapter too.
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"

_FIELDS = {
    "retrieval_layer": lambda value: type(value) is int and value > 0,
    "page_tokens": lambda value: value in ("image", "words"),
    "joint_window": lambda value: type(value) is int and value >= 0,
}
"""What training may change in an entry, and the values that make sense."""


def describe(folder: Path, base: "ModelEntry", **changed: Any) -> None:
    """If `base` is itself trained, its own base is named, and its changes are kept."""
    source = base.source
    description = {
        "base": str(source) if isinstance(source, Path) else source.repo,
        **{name: getattr(base, name) for name in _FIELDS},
        **changed,
    }
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", "utf-8")


def read(folder: Path) -> tuple[str, dict[str, Any]]:
    """The base's name or path, and the fields of its entry to replace."""
    path = folder / DESCRIPTION
    try:
        fields = dict(json.loads(path.read_text("utf-8-sig")))
        base = fields.pop("base")
        is_sound = isinstance(base, str) and all(_FIELDS[k](v) for k, v in fields.items())
    except (OSError, ValueError, KeyError, TypeError):
        is_sound = False
    if not is_sound:
        raise InputError(f"{path} must name a base model, and may set {', '.join(_FIELDS)}.")
    return base, fields


def adapter_files(entry: "ModelEntry") -> tuple[Path, Path] | None:
    """The configuration and weights of its LoRA adapter, if it has one."""
    config, weights = map(entry.trained_file, (ADAPTER_CONFIG, ADAPTER_WEIGHTS))
    if config and weights:
        return config, weights
    if config or weights:
        raise InputError(f"{entry.trained} lacks {ADAPTER_WEIGHTS if config else ADAPTER_CONFIG}.")
    return None


def adapter_stamp(entry: "ModelEntry") -> bytes:
    """Stands for the adapter's content. Empty if there is none."""
    stamp = b""
    for path in adapter_files(entry) or ():
        with path.open("rb") as file:
            stamp += hashlib.file_digest(file, "sha256").digest()
    return stamp
