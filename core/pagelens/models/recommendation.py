"""Which reader to suggest for this machine and this use. None of it needs a model loaded."""

import psutil

from pagelens.models import catalogue, hardware
from pagelens.models.catalogue import ModelEntry

_STRONG_CORES = 6
"""With fewer, a 2B reader would take several seconds over even a short passage."""


def for_gpu(commercial: bool) -> list[ModelEntry]:
    return hardware.readers_for(hardware.find_gpu(), commercial)


def asks_about_use() -> bool:
    """Whether the card fits a reader that only some may use."""
    return for_gpu(commercial=False) != for_gpu(commercial=True)


def recommended(commercial: bool) -> ModelEntry:
    return next(iter(for_gpu(commercial)), None) or hardware.default_model(None)


def cpu_offer() -> ModelEntry | None:
    """A stronger and slower reader than the default, for a strong processor with no usable GPU."""
    if for_gpu(commercial=False):
        return None
    return next(filter(_suits_processor, catalogue.entries()), None)


def runs_here(entry: ModelEntry) -> bool:
    return hardware.suits(entry.gpu_gb, hardware.find_gpu()) or _suits_processor(entry)


def _suits_processor(entry: ModelEntry) -> bool:
    # The system keeps some of the memory that is fitted, all the more with built-in graphics.
    memory_gb = psutil.virtual_memory().total / 2**30 / 0.85
    cores = psutil.cpu_count(logical=False) or 1
    return 0 < entry.cpu_gb <= memory_gb and cores >= _STRONG_CORES
