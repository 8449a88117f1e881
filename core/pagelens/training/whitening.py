"""Fits SmolVLM's training-free head on real text.

python -m pagelens.training.whitening XQUAD_JSON TATQA_JSON OUT.safetensors
"""

import json
import sys
from pathlib import Path

from safetensors.torch import save_file

from pagelens.models import catalogue, hardware
from pagelens.models.model import load_backbone
from pagelens.models.whitening import fit_head
from pagelens.settings import Settings

_MODEL = "SmolVLM-500M"
_REPORTS = 70
"""TAT-QA extracts, which have about as many words as all of XQuAD."""
_SLIDES = 300


def _texts(xquad: Path, tatqa: Path) -> list[str]:
    articles = json.loads(xquad.read_bytes())["data"]
    texts = [paragraph["context"] for article in articles for paragraph in article["paragraphs"]]
    for report in json.loads(tatqa.read_bytes())[:_REPORTS]:
        cells = [cell for row in report["table"]["table"] for cell in row]
        texts.append(" ".join([*cells, *(part["text"] for part in report["paragraphs"])]))
    return texts


if __name__ == "__main__":
    xquad, tatqa, out = map(Path, sys.argv[1:])
    entry = catalogue.find(_MODEL)
    backbone = load_backbone(entry, hardware.detect(Settings(model=_MODEL)))
    head = fit_head(backbone, entry.retrieval_layer, _texts(xquad, tatqa), _SLIDES)
    save_file({name: tensor.contiguous() for name, tensor in head.items()}, out)
