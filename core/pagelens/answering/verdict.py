"""What is left of an answer after the support check."""

from typing import NamedTuple

from pagelens.answering.quotes import Quote


class Verdict(NamedTuple):
    answer: str | None
    """None where the evidence supports none."""
    quotes: tuple[Quote, ...] = ()
    note: str | None = None


NOT_FOUND = Verdict(None)
UNQUOTED = "The pages do not say this in so many words, so check it against what is lit up."
