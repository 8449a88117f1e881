"""Our warm start for the OCR encoder: each output should resemble the words that it stands for.

An answer's few tokens teach little for the cost of a pass through the language model. This gives
every output a target, and needs only that model's embedding table.
"""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from pagelens.models.backbone import Backbone
from pagelens.models.ocr_encoder import OcrInput, stretches
from pagelens.text.terms import terms
from pagelens.training.ocr_pages import answer_spans

_FILLER_WEIGHT = 0.1
_ANSWER_WEIGHT = 8.0


def word_loss(backbone: Backbone, tokens: Tensor, ocr: OcrInput, answers: Sequence[str]) -> Tensor:
    """How far [outputs, width] is, in direction and length, from the weighted mean of the model's
    own embeddings of each output's stretch of the text."""
    text = " " + ocr.text
    ids, ends = backbone.tokenizer.encode_with_ends(text)
    pieces = [text[start:end] for start, end in itertools.pairwise([0, *ends])]
    weights = torch.tensor([1.0 if terms(piece) else _FILLER_WEIGHT for piece in pieces])
    last_characters = torch.tensor(ends) - 1
    for start, end in answer_spans(text, answers):
        weights[(start <= last_characters) & (last_characters < end)] = _ANSWER_WEIGHT

    # The two tokenizers cut the text differently. Tokens belong together where they overlap.
    theirs, ours = (
        torch.cat([torch.zeros(1), cuts]) for cuts in (last_characters, ocr.ends)
    )  # each [tokens + 1], in characters of the OCR text
    overlap = (ours[:-1, None] < theirs[1:]) & (theirs[:-1] < ours[1:, None])
    shares = (stretches(len(ocr.ids), len(tokens)).float() @ overlap.float()).sign() * weights
    shares, embeddings = shares.to(tokens.device), backbone.decoder.embed(ids).float()

    tokens = tokens.float()
    turned = 1 - cosine_similarity(tokens, shares @ embeddings)
    stretched = (tokens.norm(dim=1) / embeddings.norm(dim=1).mean()).log().square()
    importance = shares.amax(dim=1)
    return (importance * (turned + stretched)).sum() / importance.sum().clamp(min=_FILLER_WEIGHT)
