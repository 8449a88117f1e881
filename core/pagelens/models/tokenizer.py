"""Text to tokens, such that no text can ever become a control token."""

import json
from pathlib import Path

import tokenizers
from transformers import AutoTokenizer

from pagelens.errors import InputError
from pagelens.models.checkpoint import pretrained


class Tokenizer:
    def __init__(self, full: tokenizers.Tokenizer) -> None:
        self._full = full
        # Without its added tokens, a document that spells "<|im_end|>" gets ordinary pieces.
        plain: dict = {**json.loads(full.to_str()), "added_tokens": [], "post_processor": None}
        self._plain = tokenizers.Tokenizer.from_str(json.dumps(plain))
        self._plain.no_truncation()
        self._plain.no_padding()

    @classmethod
    def load(cls, folder: Path) -> "Tokenizer":
        # transformers would silently make an empty one.
        if not any((folder / name).is_file() for name in ("tokenizer.json", "vocab.json")):
            raise InputError(f"The model in {folder} has no tokenizer.json or vocab.json.")
        return cls(pretrained(AutoTokenizer, folder).backend_tokenizer)

    def encode(self, text: str) -> list[int]:
        return self._plain.encode(text).ids

    def encode_with_ends(self, text: str) -> tuple[list[int], list[int]]:
        """The ids, and the character at which each token ends."""
        encoding = self._plain.encode(text)
        return encoding.ids, [end for _, end in encoding.offsets]

    def decode(self, ids: list[int]) -> str:
        return self._full.decode(ids)

    def control(self, token: str) -> int:
        token_id = self._full.token_to_id(token)
        if token_id is None:
            raise InputError(f"The model's tokenizer lacks the control token {token}.")
        return token_id
