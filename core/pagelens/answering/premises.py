"""What a question takes for granted: its names, its years, and the kind of answer that it wants.

A model will gladly give 2017's figure for 2012, or one company's for another's.
"""

import re

from pagelens.index.page_index import term_hash
from pagelens.text.terms import YEAR, pieces, terms

_NAME = re.compile(r"(?<=[\s(\"“])(?<![.?!:] )[A-Z][\w&]+(?: [A-Z][\w&]+)*")
_PLACES = frozenset(
    terms("page slide figure fig table chart section chapter appendix pdf document")
)
_NAME_LETTERS = 6
_NUMBER = re.compile(
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|seventy|eighty|ninety|hundreds?|thousands?|millions?|half|quarter|third"
    r"|dozen|nil|none|no|free|once|twice)\b",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\w+day|spring|summer|autumn|fall|winter"
    r"|when|after|before|during|if|every|each|once|daily|week|month|year|annual|noon|night)",
    re.IGNORECASE,
)
_KINDS = [
    (r"\bhow (many|much|long|old|big|far|tall|high|heavy|large|fast|thick|wide)\b", _NUMBER),
    (r"\b(what|which) (percent|percentage|share|proportion|fraction)\b", _NUMBER),
    (r"\b(what|which) (year|date)\b", re.compile(r"\d")),
    (r"^\W*when\b", _TIME),
    (r"^\W*who\b", re.compile(r"^[^$€£]*[^\W\d_a-z]")),
]


def names(question: str) -> list[str]:
    """Its runs of capitalised words, unless it is all in capitals or title case. One that is
    explained in brackets is left out, since a document may use either form."""
    found = _NAME.findall(re.sub(r"\S* \([^)]*\)", " ", question))
    words = len(" ".join(found).split())
    is_shouted = words > 2 and words >= len(question.split()) - 1
    return [] if is_shouted else [name for name in found if set(terms(name)) - _PLACES]


def unknown_name(question: str, rarity: dict[int, float], nearby: str) -> str | None:
    """A name of which no page holds any part. In the `nearby` text its first letters are enough,
    as in a file name, a web address or "European" for "Europe"."""
    text = " ".join(pieces(nearby))
    for name in names(question):
        if not any(
            term_hash(term) in rarity or term[:_NAME_LETTERS] in text for term in terms(name)
        ):
            return name
    return None


def is_of_another_year(question: str, text: str) -> bool:
    asked, stated = set(YEAR.findall(question)), set(YEAR.findall(text))
    return bool(asked and stated and not asked & stated)


def is_of_another_kind(question: str, answer: str) -> bool:
    for asking, answering in _KINDS:
        if re.search(asking, question, re.IGNORECASE):
            is_a_year = answering is _NUMBER and YEAR.fullmatch(answer)
            return bool(is_a_year) or not answering.search(answer)
    return False
