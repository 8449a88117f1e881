"""What each layer of an untouched backbone makes of some pages and a question."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from pagelens.models.backbone import Backbone
from pagelens.models.decoder import Cache
from pagelens.models.heads import pool_cells
from pagelens.models.prompt import Prompt, joined
from pagelens.models.segment import Segment
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training.retrieval_loss import page_score

_GENERATED_TOKENS = 8
_QUESTIONS_AT_ONCE = 12


class LayerView(NamedTuple):
    attention: Tensor | None  # [generated tokens, pages]; None for a recurrent layer
    similarity: Tensor  # [pages]


class _Answered(NamedTuple):
    """A question and its greedy answer, after the pages."""

    question: Segment
    states: list[Tensor]
    """The embeddings, and then each layer's output."""
    positions: Tensor


def attention_entropy(weights: Tensor) -> float:
    """Equations 6 and 7 on [generated tokens, pages], averaged over the tokens."""
    return float(torch.special.entr(normalize(weights, p=1, dim=1, eps=1e-30)).sum(dim=1).mean())


def page_attention(attention: Tensor, spans: Sequence[slice]) -> Tensor:
    """Equation 8: from [heads, generated tokens, tokens], the sums over heads and each page."""
    return torch.stack([attention[..., span].sum(dim=(0, 2)) for span in spans], dim=1)


class LayerTrace:
    """The pages pass the layers once, for any number of questions."""

    def __init__(self, backbone: Backbone, pages: Sequence[Sequence[Segment]]) -> None:
        self._backbone, self._decoder = backbone, backbone.decoder
        opening = self._decoder.text_segment(backbone.opening)
        self._spans, self._cells, end = [], [], len(opening)
        for segments in pages:
            start, placed = end, []
            for segment in segments:
                placed.append((slice(end, end + len(segment)), segment.cells))
                end += len(segment)
            self._spans.append(slice(start, end))
            self._cells.append(placed)
        prefix = joined([opening, *(segment for segments in pages for segment in segments)])
        self._positions = prefix.positions
        self._cache = self._decoder.new_cache(range(self._decoder.layer_count))
        self._states = self._feed(prefix, self._cache)
        self._page_vectors = [self._vectors_of_pages(hidden) for hidden in self._states[1:]]

    def views(self, questions: Sequence[str]) -> Iterator[list[LayerView]]:
        """For each question, a view of each layer."""
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            answers = list(map(self._answer, questions[start : start + _QUESTIONS_AT_ONCE]))
            layers = (
                map(LayerView, self._attention(answers, at), self._similarities(answers, at))
                for at in range(self._decoder.layer_count)
            )
            yield from map(list, zip(*map(list, layers), strict=True))

    def _attention(self, answers: Sequence[_Answered], layer: int) -> list[Tensor | None]:
        """The pages' keys are most of the work, so the questions follow them all in one row. A
        softmax that is cut down to the pages and one question, and rescaled, is that question's."""
        hidden = torch.cat([self._states[layer], *(each.states[layer] for each in answers)])
        positions = torch.cat([self._positions, *(each.positions for each in answers)], dim=1)
        prefix = self._positions.shape[1]
        attention = self._decoder.attention(hidden, positions, layer, slice(prefix, None))
        if attention is None:
            return [None] * len(answers)
        found: list[Tensor | None] = []
        start = 0
        for each in answers:
            end = start + each.positions.shape[1]
            # A generated token's attention is that of the position which chose it.
            rows = attention[:, start + len(each.question) - 1 : end]
            own = torch.cat([rows[..., :prefix], rows[..., prefix + start : prefix + end]], dim=-1)
            found.append(page_attention(own / own.sum(dim=-1, keepdim=True), self._spans).cpu())
            start = end
        return found

    def _similarities(self, answers: Sequence[_Answered], layer: int) -> Iterator[Tensor]:
        for question, states, _ in answers:
            asked = normalize(
                pool_cells(states[layer + 1][: len(question)], question.cells), dim=-1
            )
            yield torch.stack([page_score(asked, page) for page in self._page_vectors[layer]]).cpu()

    def _answer(self, text: str) -> _Answered:
        question, _ = reference_question(self._backbone, text)
        cache, placed, fed = copy.deepcopy(self._cache), [self._positions], []
        segment = question
        for _ in range(_GENERATED_TOKENS):
            placed.append(segment.positions + int(placed[-1].max()) + 1)
            fed.append(self._feed(Prompt(segment.embeddings, placed[-1], segment.deepstack), cache))
            token = int(self._decoder.logits(fed[-1][-1][-1]).argmax())
            if token in self._backbone.stop_ids:
                break
            segment = self._decoder.text_segment([token])
        states = [torch.cat(parts) for parts in zip(*fed, strict=True)]
        return _Answered(question, states, torch.cat(placed[1:], dim=1))

    def _feed(self, prompt: Prompt, cache: Cache) -> list[Tensor]:
        """The embeddings, and then each layer's output."""
        states, deepstack = [prompt.embeddings.to(self._decoder.device)], prompt.deepstack
        for layer, memory in cache.items():
            states.append(
                self._decoder.run(states[-1], prompt.positions, {layer: memory}, None, deepstack)
            )
        return states

    def _vectors_of_pages(self, hidden: Tensor) -> list[Tensor]:
        pooled = (
            torch.cat([hidden[:0].float(), *(pool_cells(hidden[s], cells) for s, cells in placed)])
            for placed in self._cells
        )
        return [normalize(rows, dim=-1) for rows in pooled]
