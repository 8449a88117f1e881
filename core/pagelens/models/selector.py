"""The passage selector: a small cross-encoder that reads the question and a passage together."""

import itertools
import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoTokenizer, BertForSequenceClassification

from pagelens.errors import check_stop
from pagelens.models.checkpoint import load_encoder, pretrained
from pagelens.models.hardware import Hardware

_MOST_TOKENS = 320
_PASSAGES_AT_ONCE = 8


class Selector:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._tokenizer = pretrained(AutoTokenizer, folder, split_special_tokens=True)
        self._model = load_encoder(BertForSequenceClassification, folder, hardware)
        self._device = hardware.device

    def relevances(
        self, question: str, passages: Sequence[str], stop: threading.Event | None = None
    ) -> list[float]:
        """A logit for each passage, from about -11 to 11."""
        logits = []
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            check_stop(stop)
            logits += self._read(question, passages[start : start + _PASSAGES_AT_ONCE]).tolist()
        return logits

    def _read(self, question: str, passages: Sequence[str]) -> Tensor:
        """The pairs pass the layers end to end, without padding, and each attends to itself."""
        pairs = self._tokenizer(
            [question] * len(passages), list(passages), truncation=True, max_length=_MOST_TOKENS
        )
        lengths = list(map(len, pairs["input_ids"]))
        ids, types, positions = (
            torch.tensor([list(itertools.chain(*rows))], device=self._device)
            for rows in (pairs["input_ids"], pairs["token_type_ids"], map(range, lengths))
        )
        bert = self._model.bert
        hidden = bert.embeddings(input_ids=ids, token_type_ids=types, position_ids=positions)[0]
        for layer in bert.encoder.layer:
            # The score reads only each pair's first token, so the last layer computes no other.
            is_last = layer is bert.encoder.layer[-1]
            asking = hidden[positions[0] == 0] if is_last else hidden
            attention = layer.attention.self
            queries, keys, values = (
                states.view(len(states), attention.num_attention_heads, -1).transpose(0, 1)
                for states in (
                    attention.query(asking),
                    attention.key(hidden),
                    attention.value(hidden),
                )
            )  # each [heads, tokens, head width]
            each = zip(
                (queries * attention.scaling).split(1 if is_last else lengths, dim=1),
                keys.split(lengths, dim=1),
                values.split(lengths, dim=1),
                strict=True,
            )
            attended = torch.cat([(q @ k.mT).softmax(dim=-1) @ v for q, k, v in each], dim=1)
            hidden = layer.attention.output(attended.transpose(0, 1).flatten(1), asking)
            hidden = layer.feed_forward_chunk(hidden)
        return self._model.classifier(bert.pooler(hidden[:, None]))[:, 0]
