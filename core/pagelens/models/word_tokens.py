"""Words as a segment whose cells are the words, so that each gets one vector."""

import itertools
from collections.abc import Sequence

from pagelens.models.backbone import Backbone
from pagelens.models.segment import UNSCORED, Segment
from pagelens.text.running_text import RunningText

_WORD_CHARACTERS = 60
"""Nothing longer is a word, and its first characters identify it well enough."""


def word_segment(backbone: Backbone, words: Sequence[str]) -> Segment:
    """Case and the punctuation around a word are dropped from its vector, since questions are
    typed without regard to either."""
    spaced = [" " + word[:_WORD_CHARACTERS].lower() for word in words]
    running = RunningText(spaced)
    text = running.text
    ids, token_ends = backbone.tokenizer.encode_with_ends(text)
    cells = []
    for start, end in itertools.pairwise([0, *token_ends]):
        cell = running.word_at(end - 1)
        is_punctuation = not _has_letters(text[min(start, end - 1) : end])
        cells.append(UNSCORED if is_punctuation and _has_letters(spaced[cell]) else cell)
    return backbone.decoder.text_segment(ids, cells)


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))
