"""Fits SmolVLM's training-free head on real text, and leaves a folder that `--model` accepts."""

import argparse
import json
from pathlib import Path

from pagelens.models import catalogue, hardware, trained_folder
from pagelens.models.heads import save_head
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
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("xquad", "tatqa", "out"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    entry, texts = catalogue.find(_MODEL), _texts(paths.xquad, paths.tatqa)
    backbone = load_backbone(entry, hardware.detect(Settings(model=_MODEL)))
    head = fit_head(backbone, entry.retrieval_layer, texts, _SLIDES)
    paths.out.mkdir(parents=True, exist_ok=True)
    save_head(head, paths.out / trained_folder.HEAD)
    trained_folder.describe(paths.out, entry)
