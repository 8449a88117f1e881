"""The question as the retriever sees it: its words, and their vectors."""

import re
import threading
from dataclasses import dataclass

import torch
from torch import Tensor

from pagelens.index.page_index import PageIndex
from pagelens.models.word_tokens import word_segment
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.text.terms import terms

_INSTRUCTION = re.compile(
    r"((?<=\?)\s*|(?<=\w\w\.)\s+)"
    r"(please|answer|round|write|format|give|list|return|represent|respond|enumerate|keep"
    r"|(the|your) answer|for example)\b[^?]*$",
    re.IGNORECASE,
)
ABBREVIATIONS = {
    "agm": "annual general meeting",
    "america": "United States",
    "capex": "capital expenditures",
    "ceo": "Chief Executive Officer",
    "cfo": "Chief Financial Officer",
    "cio": "Chief Information Officer",
    "cogs": "cost of goods sold",
    "coo": "Chief Operating Officer",
    "cto": "Chief Technology Officer",
    "eps": "earnings per share",
    "hq": "headquarters",
    "ipo": "initial public offering",
    "pp&e": "property, plant and equipment",
    "q1": "first quarter",
    "q2": "second quarter",
    "q3": "third quarter",
    "q4": "fourth quarter",
    "r&d": "research and development",
    "sg&a": "selling, general and administrative",
    "vp": "Vice President",
}


def searched_text(question: str) -> str:
    """The question less a closing request such as "Round your answer to two decimals", and with
    abbreviations spelt out that people type and documents often avoid."""

    def spelt_out(word: re.Match[str]) -> str:
        meaning = ABBREVIATIONS.get(word[0].lower())
        is_asked = re.search(r"stand for|mean\b", question)
        return f"{word[0]} ({meaning})" if meaning and not is_asked else word[0]

    return " ".join(re.sub(r"[\w&]+", spelt_out, _INSTRUCTION.sub("", question)).split())


@dataclass(frozen=True)
class Query:
    text: str
    vectors: Tensor  # [rows, head width]: a row for each word, or for each token
    row_words: list[int]
    """The word that each row belongs to."""
    weights: Tensor  # [rows], summing to 1

    @property
    def words(self) -> list[str]:
        return self.text.split()

    def rows_of(self, word_index: int) -> list[int]:
        return [row for row, word in enumerate(self.row_words) if word == word_index]


def encode_alone(text: str, index: PageIndex, stop: threading.Event | None) -> Query:
    """The question with no pages before it, in the form that the model's pages have."""
    backbone = index.model.backbone
    if index.model.entry.page_tokens == "words":
        vectors = index.encode_alone(word_segment(backbone, text.split()), stop)
        scored = scored_words(text)
        return Query(text, vectors, list(range(len(vectors))), scored / scored.sum())
    segment, ends = reference_question(backbone, text)
    return of_tokens(text, index.encode_alone(segment, stop), ends)


def scored_words(text: str) -> Tensor:
    """A mask. A head that was not trained to ignore filler words would let them drown the others.
    Like the paper's own suffix, a closing instruction is not scored either."""
    asking = len(_INSTRUCTION.sub("", text).split())
    scored = torch.tensor([at < asking and bool(terms(w)) for at, w in enumerate(text.split())])
    return scored | ~scored.any()


def of_tokens(text: str, vectors: Tensor, token_ends: list[int]) -> Query:
    row_words = [max(0, len(text[:end].split()) - 1) for end in token_ends]
    return Query(text, vectors, row_words, torch.full((len(vectors),), 1 / len(vectors)))


def meaningful_words(text: str) -> list[tuple[int, int]]:
    """The character ranges of the words that are not filler, less their punctuation."""
    words = re.finditer(r"\w(\S*\w)?", text)
    return [word.span() for word in words if terms(word[0])]
