"""The kind of answer that a question wants: a number, a share, a time, a name, an address."""

import re

from pagelens.analysis.numbers import NUMBER_WORDS
from pagelens.text.terms import YEAR

_NUMBER = re.compile(
    rf"\d|\b(zero|{'|'.join(NUMBER_WORDS)}|hundred|thousand|million|half|quarters?|thirds?|dozen"
    r"|nil|none|no|free|once|twice|unlimited)\b",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\w+day|spring|summer|autumn|fall|winter"
    r"|when|after|before|during|if|every|each|once|daily|week|month|year|annual|noon|night)",
    re.IGNORECASE,
)
_MEASURED = "many|much|long|old|big|far|tall|high|heavy|large|fast|thick|wide|deep|cold|hot|bright"
_KINDS = [
    (rf"\bhow ({_MEASURED})\b", _NUMBER),
    (r"\b(what|which) (percent|percentage|share|proportion|portion|fraction)\b", _NUMBER),
    (r"^\W*(the |total )?(number|share|percent(age)?) of\b", _NUMBER),
    (r"\b(what|which) (year|date)\b", re.compile(r"\d")),
    (r"^\W*when\b", _TIME),
    (r"^\W*who\b", re.compile(r"^[^$€£]*[^\W\d_a-z]")),
    (r"\be-?mail( address)?\W*$|\be-?mail address (of|for)\b", re.compile(r"\w@\w")),
    (r"\b((tele)?phone|fax) (number|no)\b", re.compile(r"\d{3}")),
    (r"\b(what|whats)\b.*\baddress\W*$", re.compile(r"\d|\w[.@]\w")),
]


def is_of_another_kind(question: str, answer: str) -> bool:
    for asking, answering in _KINDS:
        if re.search(asking, question, re.IGNORECASE):
            is_a_year = answering is _NUMBER and YEAR.fullmatch(answer)
            return bool(is_a_year) or not answering.search(answer)
    return False
