"""What a question takes for granted: its names, job titles and years.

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
_WHO_IS_THE = re.compile(
    r"\W*who(?: is| was|['’]?s) the (.+?)(?: (?:of|at|for|in) |$)", re.IGNORECASE
)
_OF_THE_SUBJECT = frozenset(terms("company current new"))


def names(question: str) -> list[str]:
    """Its runs of capitalised words, unless it is all in capitals or title case. One that is
    explained in brackets is left out, since a document may use either form."""
    found = _NAME.findall(re.sub(r"\S* \([^)]*\)", " ", question))
    words = len(" ".join(found).split())
    is_shouted = words > 2 and words >= len(question.split()) - 1
    return [] if is_shouted else [name for name in found if set(terms(name)) - _PLACES]


def title(question: str) -> set[str]:
    """The terms of the job that it asks about. A governor is not a lieutenant governor."""
    asked = _WHO_IS_THE.match(question)
    # An abbreviation has been spelt out in brackets, and a document may use either form.
    return set(terms(re.sub(r"\S* \([^)]*\)", " ", asked[1]))) - _OF_THE_SUBJECT if asked else set()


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
