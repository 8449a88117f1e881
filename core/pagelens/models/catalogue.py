"""The models that Pagelens knows. A model is an entry here, not a branch in the pipeline."""

import functools
import json
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pagelens_resources
from pagelens.errors import InputError
from pagelens.models import trained_folder

HEAD_PREFIX = "proj_layer."
"""Of the head's weights in a released URaG checkpoint."""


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
    """The defaults are those of a general reader that nobody has trained to retrieve."""

    name: str
    description: str
    source: HubModel | Path
    model_type: str
    """As in the checkpoint's config.json. It picks the backbone."""
    retrieval_layer: int
    """How many layers come before the head."""
    head: str = "fitted"
    """"checkpoint" where the weights hold one, "fitted" for a training-free one that is made at
    the first load, else the name of a shipped file."""
    has_trained_head: bool = False
    page_tokens: Literal["image", "words"] = "words"
    joint_window: int = 0
    """Most pages that are encoded together and ranked by the head alone."""
    pages_seen: int = 5
    """Where pages are ranked by their words, how many kept pages' images it reads on a GPU."""
    ocr_budget: int = 768
    """Most OCR tokens in the selected mode."""
    ocr_encoder: str = ""
    """The name of a shipped file of learned OCR tokens, if it has any."""
    context: int = 16384
    """Most tokens that go through the deep layers."""
    support: Literal["quoted", "reasoned"] = "reasoned"
    """Whether an answer must be found in the evidence's words, or may be worked out from it."""
    helpers: tuple[str, ...] = ("selector",)
    """Names of the small models that it works with."""
    gpu_gb: int = 0
    """The GPU memory that it needs. 0 runs on any CPU."""
    cpu_gb: int = 0
    """The main memory with which a strong processor can take a GPU's place. 0 if none can."""
    is_default: bool = False
    """Whether it may be chosen without asking."""
    has_been_run: bool = False
    """Whether Pagelens has been run on its real weights, and not only on random ones."""
    trained: Path | None = None
    """The folder of weights that `pagelens train` made for this base."""

    @property
    def commercial_use(self) -> bool:
        return all(part.commercial_use for part in downloads_for(self))

    @property
    def has_own_head(self) -> bool:
        """Whether its head came with its weights, and is not one that Pagelens supplies."""
        return self.head == "checkpoint" or self.trained_file(trained_folder.HEAD) is not None

    @property
    def cautions(self) -> list[str]:
        """What a user should know before choosing it."""
        said = []
        if not self.has_trained_head:
            said.append("It has no trained retrieval head, and uses a training-free one.")
        if not self.has_been_run:
            said.append("Pagelens has never been run on its real weights.")
        return said

    def trained_file(self, name: str) -> Path | None:
        return self.trained / name if self.trained and (self.trained / name).exists() else None


@functools.cache
def _catalogue() -> dict:
    return tomllib.loads((pagelens_resources.FOLDER / "catalogue.toml").read_text("utf-8"))


def _hub_model(fields: dict) -> HubModel:
    return HubModel(**{**fields, "files": tuple(fields["files"])})


def _entry(fields: dict) -> ModelEntry:
    source = _hub_model({**_catalogue()["reader_source"], **fields["source"]})
    helpers = tuple(fields.get("helpers", ModelEntry.helpers))
    return ModelEntry(**{**fields, "source": source, "helpers": helpers})


def entries() -> list[ModelEntry]:
    """The readers, strongest first."""
    return list(map(_entry, _catalogue()["reader"]))


def helper(name: str) -> HubModel:
    return _hub_model(_catalogue()["helper"][name])


def downloads_for(entry: ModelEntry) -> list[HubModel]:
    """Everything from the hub that answering with this entry needs."""
    reader = [entry.source] if isinstance(entry.source, HubModel) else []
    return [*reader, *map(helper, entry.helpers)]


def find(name_or_folder: str) -> ModelEntry:
    """An entry by name or repo, or for a folder with a whole model or with trained weights."""
    folder = Path(name_or_folder).expanduser()
    if _listed(name_or_folder) or not (folder / trained_folder.DESCRIPTION).is_file():
        return _whole_model(name_or_folder)
    base, changed = trained_folder.read(folder)
    if not (_listed(base) or (folder / base / "config.json").is_file()):
        raise InputError(f"{folder} was trained from the model {base}, which is not there.")
    entry = _listed(base) or _whole_model(str(folder / base))
    return replace(
        entry,
        name=folder.resolve().name,
        description=f"Trained from {entry.name}.",
        trained=folder.resolve(),
        has_trained_head=entry.has_trained_head or (folder / trained_folder.HEAD).exists(),
        **changed,
    )


def _listed(name: str) -> ModelEntry | None:
    for entry in entries():
        if name.lower() in (entry.name.lower(), downloads_for(entry)[0].repo.lower()):
            return entry
    return None


def _whole_model(name_or_folder: str) -> ModelEntry:
    """A folder is treated as the entry of the same architecture that is nearest in size."""
    if entry := _listed(name_or_folder):
        return entry
    folder = Path(name_or_folder).expanduser()
    try:
        config = json.loads((folder / "config.json").read_bytes())
        model_type = config["model_type"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{name_or_folder} is neither a known model (`pagelens models` lists the readers) "
            "nor a folder with a model's config.json."
        ) from None
    alike = [entry for entry in entries() if entry.model_type == model_type]
    if not alike:
        known = ", ".join(dict.fromkeys(entry.model_type for entry in entries()))
        raise InputError(f"{folder} holds a model of type {model_type}, and Pagelens runs {known}.")
    # transformers would act on either, and fetch kernels from the hub to do so.
    if config.get("quantization_config"):
        raise InputError(
            f"{folder} holds quantised weights: choose the original model, "
            "which Pagelens quantises as it loads."
        )
    if (folder / trained_folder.ADAPTER_CONFIG).exists():
        raise InputError(
            f"{folder} holds an adapter beside the model: merge it into the weights, "
            f"and delete {trained_folder.ADAPTER_CONFIG}."
        )
    weights = [path for path in folder.glob("*.safetensors") if path.is_file()]
    # A URaG checkpoint that has lost its head must fail to load, not pass for a general reader.
    is_urag = "URaG" in str(config.get("architectures")) or any(map(_holds_head, weights))
    megabytes = sum(path.stat().st_size for path in weights) / 1e6
    alike.sort(key=lambda entry: abs(downloads_for(entry)[0].size_mb - megabytes))
    entry = next(e for e in [*alike, *entries()] if (e.head == "checkpoint") == is_urag)
    return replace(
        entry,
        model_type=model_type,
        name=folder.resolve().name,
        description=str(folder),
        source=folder.resolve(),
        gpu_gb=alike[0].gpu_gb,
    )


def _holds_head(weights: Path) -> bool:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(weights, "numpy") as file:
            return any(key.startswith(HEAD_PREFIX) for key in file.keys())  # noqa: SIM118
    except (OSError, SafetensorError):
        return False  # Loading says what is wrong with it.
