"""Comparing short texts apart from case, punctuation and the way that numbers are written."""

import re
import unicodedata
from collections.abc import Iterable

from pagelens.text.terms import DIGITS

# Thousands, and the pairs of the Indian system (4,29,32,000).
_GROUPING_COMMA = re.compile(r"(?<=\d),(?=(?:\d\d,)*\d{3}(?!\d))")


def plain_numbers(text: str) -> str:
    """Lower case, with numbers as digits without grouping commas."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return re.sub(r"[a-z]+", lambda m: DIGITS.get(m[0], m[0]), _GROUPING_COMMA.sub("", text))


def tokens(text: str) -> list[str]:
    """Words and numbers. "12ms" is two tokens, and 3.50 is 3.5."""
    found = re.findall(r"\d+(?:\.\d+)*|[^\W\d_]+", plain_numbers(text))
    return [token.rstrip("0").rstrip(".") if token.count(".") == 1 else token for token in found]


def is_accepted(text: str, accept: Iterable[str]) -> bool:
    """Whether the text contains one of the phrases, as whole words."""
    spaced = f" {' '.join(tokens(text))} "
    return any(f" {' '.join(words)} " in spaced for words in map(tokens, accept) if words)


def main_number(answer: str, question: str) -> float | None:
    """The answer's first number, passing over those that only repeat the question."""
    given, asked = (
        [float(n) for n in re.findall(r"(?:(?<![\w)])-)?\d*\.?\d+", plain_numbers(text))]
        for text in (answer.replace("$", ""), question)
    )
    return next(iter([number for number in given if number not in asked] or given), None)


def list_items(answer: str) -> list[str]:
    """The items of a list written as lines, with semicolons, or as "a, b and c"."""
    answer = answer.strip().removeprefix("[").removesuffix("]")
    if "\n" in answer or ";" in answer:
        items = re.split(r"[\n;]", answer)
    else:
        items = re.split(r",(?!\d{3})", answer)
        items[-1:] = re.split(r"\sand\s", items[-1], maxsplit=1)
    bare = (re.sub(r"^(?:[-*•]|\d+[.)]|and)\s+", "", item.strip()) for item in items)
    return [item.strip("'\" ").removesuffix(".") for item in bare if item.strip("'\" .")]
