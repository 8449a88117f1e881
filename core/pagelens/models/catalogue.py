"""The models that Pagelens knows. A model is an entry here, not a branch in the pipeline."""

import dataclasses
import functools
import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pagelens_resources
from pagelens.errors import InputError


@dataclass(frozen=True)
class HubModel:
    """Something to download."""

    repo: str
    files: tuple[str, ...]
    """Glob patterns."""
    size_mb: int
    licence: str
    purpose: str
    commercial_use: bool = True


@dataclass(frozen=True)
class ModelEntry:
    name: str
    description: str
    source: HubModel | Path
    model_type: str
    """As in the checkpoint's config.json. It picks the backbone."""
    retrieval_layer: int
    """How many layers come before the head."""
    head: str
    """"checkpoint" where the weights hold one, else the name of a shipped file."""
    page_tokens: Literal["image", "words"]
    joint_window: int
    """Most pages that are encoded together and ranked by the head alone."""
    ocr_budget: int
    """Most OCR tokens in the selected mode."""
    context: int
    """Most tokens that go through the deep layers."""
    support: Literal["quoted", "reasoned"]
    """Whether an answer must be found in the evidence's words, or may be worked out from it."""
    helpers: tuple[str, ...]
    """Names of the small models that it works with."""
    gpu_gb: int = 0
    """The GPU memory that it needs. 0 runs on a CPU."""


@functools.cache
def _catalogue() -> dict:
    return tomllib.loads((pagelens_resources.FOLDER / "catalogue.toml").read_text("utf-8"))


def _hub_model(fields: dict) -> HubModel:
    return HubModel(**{**fields, "files": tuple(fields["files"])})


def entries() -> list[ModelEntry]:
    """The readers, strongest first."""
    return [
        ModelEntry(
            **{**fields, "source": _hub_model(fields["source"]), "helpers": (*fields["helpers"],)}
        )
        for fields in _catalogue()["reader"]
    ]


def helper(name: str) -> HubModel:
    return _hub_model(_catalogue()["helper"][name])


def downloads_for(entry: ModelEntry) -> list[HubModel]:
    """Everything from the hub that answering with this entry needs."""
    reader = [entry.source] if isinstance(entry.source, HubModel) else []
    return [*reader, *map(helper, entry.helpers)]


def find(name_or_folder: str) -> ModelEntry:
    """An entry by name or repo, or a folder treated as the entry of the same architecture."""
    for entry in entries():
        repo = entry.source.repo if isinstance(entry.source, HubModel) else ""
        if name_or_folder.lower() in (entry.name.lower(), repo.lower()):
            return entry
    folder = Path(name_or_folder).expanduser()
    names = ", ".join(entry.name for entry in entries())
    try:
        model_type = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{name_or_folder} is neither a known model ({names}) "
            "nor a folder with a model's config.json."
        ) from None
    for entry in entries():
        if entry.model_type == model_type:
            return dataclasses.replace(
                entry, name=folder.resolve().name, description=str(folder), source=folder.resolve()
            )
    raise InputError(f"{folder} holds a {model_type} model, and Pagelens runs those like {names}.")
