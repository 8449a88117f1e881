"""The OCR networks: one detector, and a recogniser for each family of scripts."""

import os
from pathlib import Path
from typing import NamedTuple

from pagelens.errors import InputError
from pagelens.models import downloads
from pagelens.models.catalogue import HubModel


class Network(NamedTuple):
    name: str
    size_mb: int
    purpose: str

    @property
    def download(self) -> HubModel:
        repo = f"PaddlePaddle/{self.name}_onnx"
        return HubModel(repo, _FILES, self.size_mb, "Apache-2.0", self.purpose)

    def folder(self) -> Path | None:
        """Where its files are. `PAGELENS_OCR_MODELS` comes before the hub's cache."""
        if chosen := os.environ.get("PAGELENS_OCR_MODELS"):
            for name in (self.name, f"{self.name}_onnx"):
                folder = Path(chosen).expanduser().absolute() / name
                if all((folder / file).is_file() for file in _FILES):
                    return folder
        return downloads.local_folder(self.download)


_FILES = ("inference.onnx", "inference.yml")
DETECTOR = Network("PP-OCRv6_small_det", 10, "finds the lines of text in scans")
# PaddleOCR's `latin` has no Latin letter that the default lacks, and neither spells Vietnamese.
_RECOGNISERS = {
    "default": ("Latin, Chinese and Japanese", "PP-OCRv6_small_rec", 21),
    "arabic": ("Arabic, Persian and Urdu", "arabic_PP-OCRv5_mobile_rec", 8),
    "cyrillic": ("Cyrillic", "cyrillic_PP-OCRv5_mobile_rec", 8),
    "devanagari": ("Devanagari", "devanagari_PP-OCRv5_mobile_rec", 8),
    "greek": ("Greek", "el_PP-OCRv5_mobile_rec", 8),
    "korean": ("Korean", "korean_PP-OCRv5_mobile_rec", 13),
    "tamil": ("Tamil", "ta_PP-OCRv5_mobile_rec", 8),
    "telugu": ("Telugu", "te_PP-OCRv5_mobile_rec", 8),
    "thai": ("Thai", "th_PP-OCRv5_mobile_rec", 8),
}
SCRIPTS = {script: description for script, (description, _, _) in _RECOGNISERS.items()}


def networks_for(script: str) -> tuple[Network, Network]:
    """The detector and the recogniser."""
    if script not in SCRIPTS:
        raise InputError(f"There is no OCR for {script}: choose one of {', '.join(SCRIPTS)}.")
    description, name, size_mb = _RECOGNISERS[script]
    return DETECTOR, Network(name, size_mb, f"reads {description} in scans")


def downloads_for(script: str) -> list[HubModel]:
    return [network.download for network in networks_for(script)]
