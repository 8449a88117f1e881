"""DocVLM's learned OCR tokens for several pages (section 3.3)."""

import threading
from collections.abc import Sequence

import torch
from torch import Tensor

from pagelens.models.ocr_encoder import OcrEncoder
from pagelens.pdf.words import Word


def learned_tokens(
    encoder: OcrEncoder,
    pages: Sequence[Sequence[Word]],
    question: str,
    is_global: bool,
    budget: int,
    stop: threading.Event | None = None,
) -> Tensor:
    """At most `budget` tokens, for pages that come best first.

    Page-wise encoding gives M tokens for each page that fits, the best page last, next to the
    question. Global encoding gives M for all pages together.
    """
    if is_global or not pages:
        pages = [[word for words in pages for word in _parted(words)]]
    parts: list[Tensor] = []
    for words in pages:
        spent = sum(map(len, parts))
        if spent and spent + max(encoder.design.queries, 1) > budget:
            break
        parts.insert(0, encoder(encoder.tokenise(words), question, stop)[: budget - spent])
    return torch.cat(parts)


def _parted(words: Sequence[Word]) -> list[Word]:
    """A page's last word must not run on into the next page's first."""
    return [*words[:-1], *(word._replace(after="\n\n") for word in words[-1:])]
