"""Questions whose answer must be worked out, which a reader that only quotes cannot do.

Asked for a difference, it would give one of the two figures. So where `pagelens.analysis` has not
done the working, its answer stands only if the page has, and says so.
"""

import re

from pagelens.text.terms import terms

NOTE = "This needs counting, comparing or a calculation, and what that takes was not found."

_CHANGE = (
    "increase decrease higher lower more less fewer up down gap difference change grew growth "
    "rose fell improve gain decline drop better worse times longer faster slower"
)
_ASKED_AND_STATED = [
    (
        r"how (much|many) (\w+ )?(more|less|fewer|higher|lower|greater|larger|bigger|smaller)\b"
        r"|\b(difference|gap) (between|in|of)\b|percent(age)? (change|gap|difference|increase)"
        r"|\bcompar(ed|ing) (to|with)\b",
        _CHANGE,
    ),
    (
        r"\b(sum of|combined|collectively)\b"
        r"|how (much|many) .+ and .+ (together|altogether|in total)\b",
        "total combined together aggregate sum",
    ),
    (r"\bratio\b", "ratio"),
    (r"\bmargins?\b", "margin"),
    (r"\bcagr\b", "cagr compound"),
    (r"\baverage\b.*\b\d{4}\b.*\b\d{4}\b", "average"),
    (r"\bturnover\b", "turnover"),
    (r"\breturn on\b", "return"),
    (
        r"how many (\w+ ){0,2}(figures|tables|charts|graphs|diagrams|images|pictures|photos|icons"
        r"|bars|slides|pages)\b(?! (can|per|a minute)\b)|how many times .+ (appear|mention)",
        "",
    ),
]
_SUPERLATIVE = re.compile(
    r"\b(which|who)\b.*\b(has|have|had|with|is|was|got) the "
    r"((high|low|long|short|larg|small|bigg|great|few)est|most|least)\b",
    re.IGNORECASE,
)
_SUPERLATIVE_STATED = re.compile(
    r"\b(\w{3,}est|most|least|top|leading|best|worst)\b", re.IGNORECASE
)


def is_left_undone(question: str, statement: str) -> bool:
    """Whether the question needs working out that the statement has not done."""
    stated = set(terms(statement))
    for asking, words in _ASKED_AND_STATED:
        if re.search(asking, question, re.IGNORECASE) and not stated & set(terms(words)):
            return True
    return bool(_SUPERLATIVE.search(question)) and not _SUPERLATIVE_STATED.search(statement)
