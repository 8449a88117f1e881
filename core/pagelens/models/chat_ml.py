"""The chat format of Qwen's language models, on which most backbones are built."""

import contextlib

from pagelens.errors import InputError
from pagelens.models.tokenizer import Tokenizer


class ChatMl:
    """The part of a backbone that frames one turn of the user's."""

    def __init__(
        self, tokenizer: Tokenizer, system: str = "", user: str = "user\n", between: str = "\n"
    ) -> None:
        start, end = tokenizer.control("<|im_start|>"), tokenizer.control("<|im_end|>")
        text = tokenizer.encode
        turn = [end, *text(between), start]
        self.tokenizer = tokenizer
        self.opening = [start, *text(f"system\n{system}"), *turn] if system else [start]
        self.opening += text(user)
        self.closing = [*turn, *text("assistant\n")]
        self.stop_ids = frozenset({end, *self._controls("<|endoftext|>")})

    def skip_thinking(self) -> None:
        """An empty thought, as the model's own template writes it, makes it answer at once."""
        for control in self._controls("<think>", "</think>"):
            self.closing += [control, *self.tokenizer.encode("\n\n")]

    def _controls(self, *tokens: str) -> list[int]:
        """None, for a tokenizer that does not know them."""
        with contextlib.suppress(InputError):
            return list(map(self.tokenizer.control, tokens))
        return []
