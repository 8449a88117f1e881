"""The model's own layers with gradients, and the cross-entropy of a known answer."""

from collections.abc import Sequence

import torch
from torch import Tensor

from pagelens.evaluation.samples import NOT_ANSWERABLE, Sample
from pagelens.models.backbone import Backbone
from pagelens.models.decoder import Decoder
from pagelens.models.prompt import Prompt, joined
from pagelens.models.segment import Segment

_RECOMPUTE_ABOVE = 2048
"""Tokens past which a layer's activations are computed again for the gradient, and not kept."""


def answer_ids(backbone: Backbone, sample: Sample) -> list[int]:
    """The answer as the model would write it, with the token that ends its turn."""
    answers = sample.answers or (NOT_ANSWERABLE.capitalize(),)
    text = ", ".join(answers) if sample.answer_format == "list" else answers[0]
    space = "" if backbone.tokenizer.decode(backbone.closing)[-1:].isspace() else " "
    end = next((t for t in backbone.closing if t in backbone.stop_ids), min(backbone.stop_ids))
    return [*backbone.tokenizer.encode(space + text), end]


def through(decoder: Decoder, layers: range, prompt: Prompt) -> Tensor:
    """A whole prompt's states after these layers."""
    hidden, positions, deepstack = prompt
    recompute = torch.is_grad_enabled() and len(hidden) > _RECOMPUTE_ABOVE
    return decoder.forward(hidden, positions, layers, deepstack, recompute)


def cross_entropy(decoder: Decoder, last_states: Tensor, answer: Sequence[int]) -> Tensor:
    """The mean over the answer, from the states of a prompt that ends in all of it but the last."""
    logits = decoder.logits(last_states[-len(answer) :])
    return torch.nn.functional.cross_entropy(logits, torch.tensor(answer, device=logits.device))


def answer_loss(backbone: Backbone, segments: Sequence[Segment], answer: Sequence[int]) -> Tensor:
    """The answer's cross-entropy after the opening and these segments, with nothing dropped."""
    decoder = backbone.decoder
    opening, forced = decoder.text_segment(backbone.opening), decoder.text_segment(answer[:-1])
    states = through(decoder, range(decoder.layer_count), joined([opening, *segments, forced]))
    return cross_entropy(decoder, states, answer)
