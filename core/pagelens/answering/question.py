"""A question, and the part of the documents that it may use."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from pagelens.errors import InputError
from pagelens.pdf.geometry import Box

MAX_QUESTION_CHARACTERS = 4000


class PageRef(NamedTuple):
    document_index: int
    """Position in the list of documents that the question is put to."""
    page_index: int


class Turn(NamedTuple):
    question: str
    answer: str | None


@dataclass(frozen=True)
class Scope:
    page_indices: Collection[int] | None = None
    """Only these pages of each document."""
    excluded: frozenset[PageRef] = frozenset()
    pinned: frozenset[PageRef] = frozenset()
    """Pages that are always among the evidence."""
    region: tuple[PageRef, Box] | None = None
    """Only this part of this page."""

    def allows(self, page: PageRef) -> bool:
        if self.region is not None:
            return page == self.region[0]
        in_range = self.page_indices is None or page.page_index in self.page_indices
        return page not in self.excluded and (in_range or page in self.pinned)


@dataclass(frozen=True)
class Question:
    text: str
    scope: Scope = Scope()
    history: tuple[Turn, ...] = ()
    """Earlier turns, oldest first, for a follow-up such as "and in 2016?"."""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("The question is empty: type what you want to know.")
        if re.search("[\ud800-\udfff]", self.text):
            raise InputError("The question holds bytes that are not text: type it again.")
        if len(self.text) > MAX_QUESTION_CHARACTERS:
            raise InputError(
                f"The question has {len(self.text):,} characters, "
                f"and the limit is {MAX_QUESTION_CHARACTERS:,}."
            )
