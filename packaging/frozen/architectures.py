"""Which modules of transformers' several hundred architectures the app needs."""

import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

from pagelens.models import catalogue

_BESIDES_READERS = {
    "auto",
    # The selector, the checker and the OCR encoder.
    *("bert", "roberta", "t5"),
    # The language models and vision towers that readers' checkpoints name.
    *("llama", "qwen2", "qwen3", "siglip", "clip"),
    # peft imports it.
    "bloom",
}
_SIBLING = re.compile(r"from (?:\.\.|\.\.\.models\.|transformers\.models\.)(\w+)")
# transformers finds a tokenizer in the first architecture that lists it, whichever that is.
_ALWAYS = ("__init__", "configuration_", "tokenization_")
_NEVER = ("modular_", "convert_")


def modules() -> tuple[list[str], list[str]]:
    """The names of the modules to bundle, and of those to leave out."""
    spec = importlib.util.find_spec("transformers")
    assert spec and spec.origin
    folder = Path(spec.origin).with_name("models")
    used = _with_those_they_import(folder)
    kept: list[str] = []
    left: list[str] = []
    for file in sorted(folder.glob("*/*.py")):
        wanted = file.parent.name in used or file.name.startswith(_ALWAYS)
        name = f"transformers.models.{file.parent.name}.{file.stem}".removesuffix(".__init__")
        (kept if wanted and not file.name.startswith(_NEVER) else left).append(name)
    return kept, left


def _with_those_they_import(folder: Path) -> set[str]:
    waiting = {entry.model_type for entry in catalogue.entries()} | _BESIDES_READERS
    used: set[str] = set()
    while waiting:
        used.add(name := waiting.pop())
        waiting |= set(_siblings(folder / name)) - used
    return used


def _siblings(architecture: Path) -> Iterator[str]:
    for file in architecture.glob("*.py"):
        if not file.name.startswith(_NEVER):
            names = _SIBLING.findall(file.read_text("utf-8"))
            yield from (name for name in names if architecture.with_name(name).is_dir())
