"""From what the user has chosen to the model to load. It may ask the GPU, and so take seconds."""

from dataclasses import replace
from typing import NamedTuple

from pagelens.models import catalogue, downloads, hardware, ocr_weights, recommendation
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.models.hardware import Hardware
from pagelens.settings import Settings


class Choice(NamedTuple):
    settings: Settings
    """As the engine is to get them."""
    entry: ModelEntry
    hardware: Hardware
    missing: list[HubModel]
    alternative: ModelEntry | None
    """A stronger reader that this processor could run, where none was named."""


def choose(settings: Settings, commercial: bool | None) -> Choice | None:
    """None while the choice depends on whether the use is commercial."""
    alternative = None if settings.model else recommendation.cpu_offer()
    if not settings.model and settings.device in ("auto", "cuda"):
        if commercial is None and recommendation.asks_about_use():
            return None
        if fitting := recommendation.for_gpu(bool(commercial)):
            settings = replace(settings, model=fitting[0].name)
    entry = hardware.choose_model(settings)
    if settings.ocr_tokens == "learned" and ocr_weights.file_of(entry) is None:
        # The mode was set for another model, and must not keep this one from loading.
        settings = replace(settings, ocr_tokens="selected")
    needed = [*catalogue.downloads_for(entry), *ocr_weights.downloads_for(entry, settings)]
    missing = downloads.missing(needed)
    return Choice(settings, entry, hardware.detect(settings), missing, alternative)


def remove(entry: ModelEntry) -> None:
    """Delete a model's files, but for those that another downloaded model uses too."""
    encoder = [ocr_weights.default_t5()] if entry.ocr_encoder else []
    others = [catalogue.downloads_for(other) for other in catalogue.entries() if other != entry]
    downloads.remove_unshared([*catalogue.downloads_for(entry), *encoder], others)
