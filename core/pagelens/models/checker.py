"""The checker: an extractive model that was trained to notice when a passage holds no answer."""

from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from pagelens.models.checkpoint import load_weights
from pagelens.models.hardware import Hardware

_MOST_TOKENS = 448
_LONGEST_SPAN = 40


class Span(NamedTuple):
    start: int
    end: int
    """Characters of the passage."""
    margin: float
    """How far its logits lead those of "no answer". Negative where "no answer" is likelier."""


class Checker:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model = load_weights(AutoModelForQuestionAnswering, folder, hardware)

    def best_span(self, question: str, passage: str) -> Span:
        inputs = self._tokenizer(
            question,
            passage,
            truncation=True,
            max_length=_MOST_TOKENS,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping")[0].tolist()
        outside = torch.tensor([part != 1 for part in inputs.sequence_ids()])
        outputs = self._model(**inputs.to(self._model.device))
        starts, ends = outputs.start_logits[0].float().cpu(), outputs.end_logits[0].float().cpu()
        # The first token stands for "no answer".
        margins = starts[:, None] + ends[None, :] - starts[0] - ends[0]
        allowed = torch.outer(~outside, ~outside).triu().tril(_LONGEST_SPAN)
        first, last = divmod(int(margins.masked_fill(~allowed, -1e4).argmax()), len(starts))
        return Span(offsets[first][0], offsets[last][1], float(margins[first, last]))
