"""What a question takes for granted: its names, job titles and years.

A model will gladly give 2017's figure for 2012, or one company's for another's.
"""

import re

from pagelens.index.page_index import term_hash
from pagelens.text.terms import FILLER, YEAR, pieces, terms

_NAME = re.compile(r"(?<=[\s(\"“])(?<![.?!:] )[A-Z][\w&]+(?: [A-Z][\w&]+)*")
_PLACES = frozenset(
    terms("page slide figure fig table chart section chapter appendix pdf document")
)
_NAME_LETTERS = 6
_WHO_IS_THE = re.compile(
    r"\W*who(?: is| was|['’]?s) (?:the |\S+['’]s )((?:(?!of )[\w(]+ ){0,4}\(?(?:officer|president"
    r"|director|manager|governor|chair|secretary|treasurer|counsel|dean)\w*)",
    re.IGNORECASE,
)
_NOT_OF_A_TITLE = FILLER | {"company", "current", "new", "board"}
_TITLE_LETTERS = 5
_AGAIN = re.compile(r"\bre-?(\w+ed)\b", re.IGNORECASE)


def names(question: str) -> list[str]:
    """Its runs of capitalised words, unless it is all in capitals or title case. One that is
    explained in brackets is left out, since a document may use either form."""
    found = _NAME.findall(re.sub(r"\S* \([^)]*\)", " ", question))
    words = len(" ".join(found).split())
    is_shouted = words > 2 and words >= len(question.split()) - 1
    return [] if is_shouted else [name for name in found if set(terms(name)) - _PLACES]


def lacks_the_title(question: str, text: str) -> bool:
    """Whether it asks who holds a job that the text does not name, in full or by its initials.
    A governor is not a lieutenant governor."""
    asked = _WHO_IS_THE.match(question)
    if asked is None:
        return False
    title = [word for word in pieces(asked[1].rpartition("(")[2]) if word not in _NOT_OF_A_TITLE]
    held = {piece[:_TITLE_LETTERS] for piece in pieces(text)}
    has_initials = len(title) > 1 and "".join(word[0] for word in title) in held
    return not has_initials and not {word[:_TITLE_LETTERS] for word in title} <= held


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


def is_redone(question: str, sentence: str) -> bool:
    """Whether it tells of the act in question and of its redoing, as in "named ... and renamed" or
    "scheduled ... then rescheduled". A few words from either half would mislead."""
    done, redone = terms(_AGAIN.sub("", sentence)), terms(" ".join(_AGAIN.findall(sentence)))
    return bool(set(terms(question)) & set(done) & set(redone))
