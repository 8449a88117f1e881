"""Kinds of thing that their spelling gives away: addresses, dates, sums and numbered captions."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pagelens.analysis import numbers, phrases
from pagelens.analysis.phrases import keys


class Kind(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    is_numbered: bool = False
    """Then it starts a line, and the pattern's `number` tells one from another."""


_PATTERNS = {
    ("email address", "email", "e-mail address", "e-mail"): r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    ("web address", "website address", "website", "URL", "link", "web link"): (
        r"(?:https?://|\bwww\.)[^\s<>\"”]*[\w/]"
    ),
    ("phone number", "telephone number"): (
        r"(?<![\w.,])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}"
        r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})(?![\d,])"
    ),
    ("date",): (rf"(?i:{phrases.DAY.pattern}) ?(?:19|20)\d\d\b|\b(?:19|20)\d\d-\d\d-\d\d\b"),
    ("sum of money", "dollar amount", "amount", "monetary amount", "amount of money"): (
        rf"(?:{numbers.CURRENCY}) ?\d(?:[\d,.]*\d)?(?: ?(?:{'|'.join(numbers.SCALES)}|bn|m|k)\b)?"
        r"|\d(?:[\d,.]*\d)? ?[€£]"
    ),
    ("percentage",): r"\d+(?:[.,]\d+)? ?(?:%|per ?cent\b)",
}
_NUMBERED = {
    ("figure",): r"fig(?:ure|\.)",
    ("table",): "table",
    ("chart",): "chart",
    ("appendix", "appendices"): "appendix",
    ("annex",): "annex",
    ("exhibit",): "exhibit",
    ("schedule",): "schedule",
    ("chapter",): "chapter",
    ("article",): "article",
}
_NUMBER = r"(?P<number>\d{1,3}(?:[.-]\d{1,3})?|(?<= )(?:[IVX]{1,5}|[A-Z]))"
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX".split()  # noqa: SIM905


def kind_named(topic: str) -> Kind | None:
    said = keys(topic)
    for names, pattern in _PATTERNS.items():
        if said in map(keys, names):
            return Kind(names[0], re.compile(pattern))
    for names, word in _NUMBERED.items():
        if said in map(keys, names):
            # "Table 2 shows" is a sentence about a table, not its caption.
            caption = rf"^(?i:{word}) ?{_NUMBER}(?![.-]?\w|,| [a-z(]|\)).*"
            return Kind(f"numbered {names[0]}", re.compile(caption, re.MULTILINE), is_numbered=True)
    return None


def is_unbroken(numbering: Iterable[str]) -> bool:
    """Whether the numbers run from the first without a gap, so that none can have been missed."""
    numbering = set(numbering)
    if len(numbering) < 2 or numbering == set(_ROMAN[: len(numbering)]):
        return len(numbering) > 1
    numbering |= {re.split("[.-]", number)[0] for number in numbering}

    def before(number: str) -> str | None:
        lead, last = re.fullmatch(r"(.*?)(\d+|\D)", number).groups()  # type: ignore[union-attr]
        if last in ("0", "1", "A"):
            return None
        return lead + (str(int(last) - 1) if last.isdecimal() else chr(ord(last) - 1))

    return all(before(number) in (None, *numbering) for number in numbering)
