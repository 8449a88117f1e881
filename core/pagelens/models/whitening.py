"""The training-free retrieval head, for a backbone that has no trained one.

A few directions hold most of an early layer's variance, so raw cosines are all near 1. Whitening
evens them out. Patches lie in another part of the space than words, so their projection is a ridge
regression onto the vectors of the words printed in them.
"""

import random
import textwrap
import threading
from collections.abc import Iterator

import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torch.nn.functional import normalize

from pagelens.errors import check_stop
from pagelens.models.backbone import Backbone
from pagelens.models.decoder import require_finite
from pagelens.models.heads import Head, linear, pool_cells
from pagelens.models.prompt import joined
from pagelens.models.segment import Segment
from pagelens.models.word_tokens import word_segment
from pagelens.text.terms import terms

_HEAD_WIDTH = 128
_SLIDE = (800, 600)
_RIDGE = 0.3


def whitening(states: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The weight and bias that give the main directions of [rows, width] unit variance."""
    variances, directions = torch.linalg.eigh(torch.cov(states.T))
    weight = (directions[:, -width:] / variances[-width:].sqrt()).T
    return weight, -weight @ states.mean(dim=0)


def ridge(inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The weight and bias of a regression onto centred targets."""
    mean, covariance = inputs.mean(dim=0), torch.cov(inputs.T)
    damped = covariance + _RIDGE * covariance.diagonal().median() * torch.eye(len(mean))
    weight = torch.linalg.solve(damped, (inputs - mean).T @ targets / len(inputs)).T
    return weight, -weight @ mean


def fit_head(
    backbone: Backbone,
    layer: int,
    texts: list[str],
    slides: int,
    stop: threading.Event | None = None,
) -> Head:
    decoder = backbone.decoder

    def states(segment: Segment) -> Tensor:
        check_stop(stop)
        prompt = joined([decoder.text_segment(backbone.opening), segment])
        hidden = decoder.forward(*prompt[:2], range(layer), prompt.deepstack)
        return pool_cells(require_finite(hidden[-len(segment) :]), segment.cells).cpu()

    words = torch.cat([states(word_segment(backbone, text.split()[:400])) for text in texts])
    weight, bias = whitening(words, min(_HEAD_WIDTH, decoder.width // 2))

    inputs, targets = [], []
    for image, printed, centres in _slides(texts, slides):
        segment = backbone.image_segment(image.resize(backbone.image_size(*_SLIDE, "low")), stop)
        vectors = normalize(states(word_segment(backbone, printed)) @ weight.T + bias, dim=-1)
        boxes = segment.patch_boxes[:, None]
        holds = ((boxes[..., :2] <= centres) & (centres < boxes[..., 2:])).all(dim=-1)
        holds &= torch.tensor([bool(terms(word)) for word in printed])
        inputs.append(states(segment))
        targets.append(holds.float() @ vectors)
    return Head(linear(weight, bias), linear(*ridge(torch.cat(inputs), torch.cat(targets))))


def _slides(texts: list[str], count: int) -> Iterator[tuple[Image.Image, list[str], Tensor]]:
    """Pictures of text, with their words and each word's centre in fractions of the picture."""
    chance = random.Random(0)
    for text in chance.choices(texts, k=count):
        size, left = chance.randint(22, 44), chance.randint(10, 70)
        light = tuple(chance.randint(215, 255) for _ in range(3))
        dark = tuple(chance.randint(0, 90) for _ in range(3))
        paper, ink = (light, dark) if chance.random() < 0.7 else (dark, light)
        image, font = Image.new("RGB", _SLIDE, paper), ImageFont.load_default(size)
        lines = textwrap.wrap(text, int(1.9 * (_SLIDE[0] - left) / size))
        tops = range(chance.randint(10, 70), _SLIDE[1] - size, int(size * chance.uniform(1.3, 2)))
        printed, centres = [], []
        for top, line in zip(tops, lines[chance.randrange(len(lines)) // 2 :], strict=False):
            x = float(left)
            for word in line.split():
                ImageDraw.Draw(image).text((x, top), word, ink, font)
                printed.append(word)
                centres.append((x + font.getlength(word) / 2, top + size * 0.6))
                x += font.getlength(word + " ")
        yield image, printed, torch.tensor(centres) / torch.tensor(_SLIDE)
