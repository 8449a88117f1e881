"""The passage selector: a small cross-encoder that reads the question and a passage together."""

from pathlib import Path

from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pagelens.models.checkpoint import load_encoder
from pagelens.models.hardware import Hardware

_MOST_TOKENS = 320


class Selector:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model = load_encoder(AutoModelForSequenceClassification, folder, hardware)

    def relevance(self, question: str, passage: str) -> float:
        """A logit, from about -11 to 11. One pair a call, so no score depends on its batch."""
        inputs = self._tokenizer(
            question, passage, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        return float(self._model(**inputs.to(self._model.device)).logits)
