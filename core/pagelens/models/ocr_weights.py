"""Where a model's learned OCR tokens come from. Light, so that the window can ask."""

from pathlib import Path

import pagelens_resources
from pagelens.errors import InputError
from pagelens.models import catalogue
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.settings import Settings

FILE = "ocr_encoder.safetensors"
"""What was trained, in a folder that `pagelens train ocr` wrote."""
T5_FOLDER = "ocr_t5"
"""Beside it, the pretrained encoder, where that is not the catalogue's."""


def default_t5() -> HubModel:
    return catalogue.helper("ocr_encoder")


def file_of(entry: ModelEntry) -> Path | None:
    shipped = pagelens_resources.FOLDER / entry.ocr_encoder if entry.ocr_encoder else None
    return entry.trained_file(FILE) or shipped


def required_file(entry: ModelEntry) -> Path:
    if file := file_of(entry):
        return file
    raise InputError(
        f"{entry.name} has no learned OCR tokens: choose none, words or selected, "
        "or train them with `pagelens train ocr`."
    )


def t5_of(file: Path) -> HubModel | Path:
    own = file.with_name(T5_FOLDER)
    return own if own.is_dir() else default_t5()


def downloads_for(entry: ModelEntry, settings: Settings) -> list[HubModel]:
    """What these settings need besides the entry's own downloads."""
    if settings.ocr_tokens != "learned" or settings.reference:
        return []
    t5 = t5_of(required_file(entry))
    return [t5] if isinstance(t5, HubModel) else []
