"""Our warm start for the OCR encoder: each output should resemble the words that it stands for.

An answer's few tokens teach little for the cost of a pass through the language model. This gives
every output a target, and needs only that model's embedding table.
"""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, normalize

from pagelens.models.backbone import Backbone
from pagelens.models.decoder import Decoder
from pagelens.models.ocr_encoder import OcrInput, stretches
from pagelens.text.terms import terms
from pagelens.training.ocr_pages import answer_spans

_FILLER_WEIGHT = 0.1
_ANSWER_WEIGHT = 8.0
_DECOYS = 1024
_SHARPNESS = 20.0
_CONFUSION_WEIGHT = 0.5


def word_loss(backbone: Backbone, tokens: Tensor, ocr: OcrInput, answers: Sequence[str]) -> Tensor:
    """How far [outputs, width] is from the model's own embeddings of each output's stretch of the
    text. Where a stretch holds the answer, that counts most."""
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
    return _resemblance(backbone.decoder, tokens.float(), torch.tensor(ids), shares)


def _resemblance(decoder: Decoder, tokens: Tensor, ids: Tensor, shares: Tensor) -> Tensor:
    """From [outputs, width] and the [outputs, ids] that each should hold of the text's tokens.

    The cosine alone is met best by outputs that all lie near the mean embedding, which the language
    model cannot read. So an output must also tell its own tokens from the others and from decoys.
    """
    shares = shares.to(tokens.device)
    importance, shares = shares.amax(dim=1), normalize(shares, p=1)
    distinct, places = ids.unique(return_inverse=True)
    decoys = torch.randint(len(decoder.text_model.get_parameter("embed_tokens.weight")), (_DECOYS,))
    candidates = decoder.embed(torch.cat([distinct, decoys])).float()
    own = candidates[places]
    odds = (_SHARPNESS * normalize(tokens) @ normalize(candidates).T).log_softmax(dim=1)
    confused = -(shares * odds[:, places]).sum(dim=1)
    turned = 1 - cosine_similarity(tokens, shares @ own - own.mean(dim=0))
    stretched = (tokens.norm(dim=1) / own.norm(dim=1).mean()).log().square()
    each = _CONFUSION_WEIGHT * confused + turned + stretched
    return (importance * each).sum() / importance.sum().clamp(min=_FILLER_WEIGHT)
