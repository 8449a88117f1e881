"""An example's pages and question at the retrieval layer, encoded as the product encodes them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.models.heads import Head, pool_cells
from pagelens.models.model import Model
from pagelens.models.prompt import joined
from pagelens.models.segment import Segment
from pagelens.models.word_tokens import word_segment
from pagelens.retrieval.query import scored_words, searched_text
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training.corpus import Corpus
from pagelens.training.teacher_forcing import through


class States(NamedTuple):
    """The head's input for a page or a question."""

    rows: Tensor  # [words or patches, width]
    is_image: bool = False

    def vectors(self, head: Head) -> Tensor:
        return head.project(self.rows.to(next(head.parameters())), self.is_image)


def as_read(index: PageIndex, corpus: Corpus, page: Page) -> Page:
    """A model that reads page images needs no OCR."""
    return corpus.read(page) if index.model.entry.page_tokens == "words" else page


def pooled(hidden: Tensor, segment: Segment) -> States:
    return States(pool_cells(hidden, segment.cells), segment.is_image)


def page_alone(model: Model, segments: Sequence[Segment]) -> States:
    """From a page's picture or its stretches of words, each with nothing but the opening before."""
    decoder = model.backbone.decoder
    opening = decoder.text_segment(model.backbone.opening)
    rows = [torch.empty(0, decoder.width, device=decoder.device)]
    for segment in segments:
        hidden = through(decoder, model.early_layers, joined([opening, segment]))
        rows.append(pool_cells(hidden[len(opening) :], segment.cells))
    return States(torch.cat(rows), any(segment.is_image for segment in segments))


def question_alone(model: Model, question: str) -> States:
    """Only the rows that are scored."""
    if model.entry.page_tokens == "image":
        return page_alone(model, [reference_question(model.backbone, question)[0]])
    text = searched_text(question)
    states = page_alone(model, [word_segment(model.backbone, text.split())])
    return States(states.rows[scored_words(text)])
