"""Makes a backbone's training-free head at its first load, and keeps it.

Whitening needs only the spread of the model's states, so no corpus is shipped or downloaded: the
text is drawn from the model's own vocabulary.
"""

import contextlib
import logging
import random
import string
import threading

from safetensors import SafetensorError

from pagelens import home
from pagelens.errors import InputError, PagelensError
from pagelens.models.backbone import Backbone
from pagelens.models.heads import Head, load_head, save_head
from pagelens.models.tokenizer import Tokenizer
from pagelens.models.whitening import fit_head
from pagelens.saving import draft_of

log = logging.getLogger(__name__)

_FORMAT = 1
"""Raise it when the fit would come out differently."""
_COMMON_TOKENS = 30_000
_TEXTS, _WORDS = 24, 250
_SLIDES_ON_A_GPU, _SLIDES_ON_A_CPU = 48, 4


def fitted_head(
    backbone: Backbone, layer: int, name: str, stop: threading.Event | None = None
) -> Head:
    """`name` stands for everything that shapes the states at that layer."""
    path = home.heads_folder() / f"{name[:32]}-{_FORMAT}.safetensors"
    with contextlib.suppress(InputError):
        return load_head(path)
    log.info("Fitting a training-free retrieval head, once for this model.")
    slides = _SLIDES_ON_A_CPU if backbone.decoder.device.type == "cpu" else _SLIDES_ON_A_GPU
    head = fit_head(backbone, layer, _made_up_texts(backbone.tokenizer), slides, stop)
    try:
        with draft_of(path) as draft:
            save_head(head, draft)
    except (PagelensError, SafetensorError) as error:
        raise PagelensError(f"The retrieval head cannot be saved in {path.parent}.") from error
    return head


def _made_up_texts(tokenizer: Tokenizer) -> list[str]:
    """Words and figures at random. A word's id is about its rank, which gives its frequency."""
    chance = random.Random(0)
    pieces = (tokenizer.decode([token]) for token in range(_COMMON_TOKENS))
    spaced = [piece[1:] for piece in pieces if piece[:1] == " " and piece[1:].isalpha()]
    words = [*filter(str.isascii, spaced), *string.ascii_lowercase]
    frequencies = [1 / (rank + 100) for rank in range(len(words))]

    def or_figure(word: str) -> str:
        return (
            f"{chance.randrange(10 ** chance.randint(1, 6)):,}" if chance.random() < 0.1 else word
        )

    return [
        " ".join(map(or_figure, chance.choices(words, frequencies, k=_WORDS)))
        for _ in range(_TEXTS)
    ]
