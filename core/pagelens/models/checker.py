"""The checker: an extractive model that was trained to notice when a passage holds no answer."""

from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from pagelens.models.checkpoint import load_encoder, pretrained
from pagelens.models.hardware import Hardware

_MOST_TOKENS = 448
_LONGEST_SPAN = 40
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Spans:
    """How far each span of a passage leads "no answer", in logits. Negative where it trails."""

    margins: torch.Tensor  # [first token, last token]
    offsets: torch.Tensor  # [tokens, (start, end)], in characters of the passage

    def best(self, count: int) -> list[tuple[int, int]]:
        """Character ranges that do not overlap, best first."""
        margins, found = self.margins.clone(), list[tuple[int, int]]()
        while len(found) < count and margins.numel() and margins.max() > _IMPOSSIBLE:
            first, last = divmod(int(margins.argmax()), len(margins))
            found.append((int(self.offsets[first, 0]), int(self.offsets[last, 1])))
            margins[: last + 1, first:] = _IMPOSSIBLE
        return found

    def margin(self, start: int, end: int) -> float:
        """That of the best span inside a range of characters."""
        inside = (self.offsets[:, 1] > start) & (self.offsets[:, 0] < end)
        return float(self.margins[inside][:, inside].max()) if inside.any() else _IMPOSSIBLE


class Checker:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._tokenizer = pretrained(AutoTokenizer, folder, split_special_tokens=True)
        self._model = load_encoder(AutoModelForQuestionAnswering, folder, hardware)

    def spans(self, question: str, passage: str) -> Spans:
        inputs = self._tokenizer(
            question,
            passage,
            truncation=True,
            max_length=_MOST_TOKENS,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        in_passage = torch.tensor([part == 1 for part in inputs.sequence_ids()])
        offsets = inputs.pop("offset_mapping")[0, in_passage]
        outputs = self._model(**inputs.to(self._model.device))
        # The first token stands for "no answer".
        starts, ends = (
            (logits[0].float() - logits[0, 0]).cpu()[in_passage]
            for logits in (outputs.start_logits, outputs.end_logits)
        )
        margins = starts[:, None] + ends[None, :]
        allowed = torch.ones_like(margins, dtype=torch.bool).triu().tril(_LONGEST_SPAN)
        return Spans(margins.masked_fill(~allowed, _IMPOSSIBLE), offsets)
