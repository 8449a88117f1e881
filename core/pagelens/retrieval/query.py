"""The question as the retriever sees it: its words, and their vectors."""

import re
import threading
from dataclasses import dataclass

import torch
from torch import Tensor

from pagelens.index.page_index import PageIndex, term_hashes
from pagelens.models.word_tokens import word_segment
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.text.terms import terms

_INSTRUCTION = re.compile(
    r"(?<=[?.])\s*(please|answer|round|write|format|give|list|return|represent|respond|keep|your)\b"
    r"[^?]*\b(answer|format|order|decimals?|list|integer|words?|sentences?)\b[^?]*$",
    re.IGNORECASE,
)
_ABSENT_RARITY = 1.0
"""The weight of a word that no page holds. It may still be close to one that a page does."""


def without_instructions(question: str) -> str:
    """The question less a closing request such as "Round your answer to two decimals"."""
    return " ".join(_INSTRUCTION.sub("", question).split())


@dataclass(frozen=True)
class Query:
    text: str
    vectors: Tensor  # [rows, head width]: a row for each word, or for each token
    row_words: list[int]
    """The word that each row belongs to."""

    @property
    def words(self) -> list[str]:
        return self.text.split()

    def rows_of(self, word_index: int) -> list[int]:
        return [row for row, word in enumerate(self.row_words) if word == word_index]

    def weights(self, rarity: dict[int, float]) -> Tensor:
        """For each row, summing to 1: rare words count most, and filler words not at all."""
        of_words = [
            max((rarity.get(int(term), _ABSENT_RARITY) for term in term_hashes(word)), default=0.0)
            for word in self.words
        ]
        weights = torch.tensor([of_words[word] for word in self.row_words])
        return weights / weights.sum() if weights.any() else self.equal_weights

    @property
    def equal_weights(self) -> Tensor:
        return torch.full((len(self.vectors),), 1 / len(self.vectors))


def encode_alone(text: str, index: PageIndex, stop: threading.Event | None) -> Query:
    """The question with no pages before it, in the form that the model's pages have."""
    backbone = index.model.backbone
    if index.model.entry.page_tokens == "words":
        vectors = index.encode_alone(word_segment(backbone, text.split()), stop)
        return Query(text, vectors, list(range(len(vectors))))
    segment, ends = reference_question(backbone, text)
    return of_tokens(text, index.encode_alone(segment, stop), ends)


def of_tokens(text: str, vectors: Tensor, token_ends: list[int]) -> Query:
    return Query(text, vectors, [max(0, len(text[:end].split()) - 1) for end in token_ends])


def meaningful_words(text: str) -> list[tuple[int, int]]:
    """The character ranges of the words that are not filler, less their punctuation."""
    words = re.finditer(r"\w(\S*\w)?", text)
    return [word.span() for word in words if terms(word[0])]
