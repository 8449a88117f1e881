"""The ways in which people word arithmetic. In each list, the first that fits is tried first."""

import re
from typing import Literal

from pagelens.analysis.numbers import NUMBER_WORDS

Operator = Literal[
    "gap", "minus", "below", "relative", "shortfall", "share", "ratio", "sum", "mean", "highest",
    "lowest", "change", "fall", "growth", "percent change", "cagr",
]  # fmt: skip

_MORE = "more|higher|greater|larger|bigger|longer|better|faster|heavier"
_LESS = "less|fewer|lower|smaller|shorter|worse|slower|cheaper|lighter"
_THAN = r"(?:than|compar(?:ed|ing) (?:to|with)|versus|vs\.?|relative to)"
_PART = r"(?:percent(?:age)?|%|share|proportion|fraction|portion)"
_PERCENT = r"(?:by )?(?:what|how many|how much) (?:percent(?:age)?|%)(?! points?)"
_UNLESS_OVER_TIME = r"(?!.*(?:percent(?:age)?|%) difference.*\d{4}.*\d{4})"
_ONE_FIGURE = r"(?!.*(?:respectively|weighted.average))"
_BY = r"(?:by )?how (?:much|many)"

# `a` and `b` are the operands, `list` is several of them, and `c` and `d` belong to them all.
COMPARISONS: list[tuple[Operator, str]] = [
    (
        "highest",
        rf"which (?P<c>.*?)\b(?:{_MORE}|highest|largest)\b(?P<d>.*?)[,:] (?P<list>.+ or .+)",
    ),
    (
        "lowest",
        rf"which (?P<c>.*?)\b(?:{_LESS}|lowest|smallest)\b(?P<d>.*?)[,:] (?P<list>.+ or .+)",
    ),
    ("ratio", rf"(?P<c>.*?)how many times (?:{_MORE}) (?P<a>.+) {_THAN} (?P<b>.+)"),
    ("ratio", r"(?P<c>.*?)how many times (?:over )?(?P<a>.+) covers? (?P<b>.+)"),
    ("ratio", r"(?P<c>.*?)what multiple of (?P<b>.+?) (?:is|was|were|are) (?P<a>.+)"),
    ("relative", rf"(?P<c>.*?){_PERCENT} (?P<d>.*?)\b(?:{_MORE})\b(?P<a>.*) {_THAN} (?P<b>.+)"),
    ("minus", rf"(?P<c>.*?){_BY} (?P<a>.*?\b(?:{_MORE})\b.*?) ?{_THAN} (?P<b>.+)"),
    ("below", rf"(?P<c>.*?){_BY} (?P<b>.*?\b(?:{_LESS})\b.*?) ?{_THAN} (?P<a>.+)"),
    ("minus", rf"(?P<c>.*?){_BY} (?P<a>.+) (?:exceed|outperform|surpass)s? (?P<b>.+)"),
    (
        "gap",
        rf"{_UNLESS_OVER_TIME}(?P<c>.*?)\b(?:difference|gap|spread)\b(?P<d>.*?)"
        r" between (?P<list>.+)",
    ),
    ("gap", rf"(?P<c>.*?)\b(?:difference|gap) (?:between|in) (?P<a>.+?) (?:as )?{_THAN} (?P<b>.+)"),
    ("gap", r"between (?P<list>.+?), (?:how \w+|what)(?P<c>.*?)\b(?:difference|gap)\b(?P<d>.*)"),
    ("gap", rf"{_UNLESS_OVER_TIME}(?P<c>.*?)\b(?:difference|gap) (?:of|in) (?P<list>.+)"),
    ("gap", rf"(?P<c>.*?){_BY} (?P<a>.+) differs? from (?P<b>.+)"),
]
COMBINATIONS: list[tuple[Operator, str]] = [
    ("share", rf"(?P<a>.+?),? as an? {_PART} of (?P<b>.+)"),
    (
        "share",
        rf"(?P<c>.*?)(?:what|which) {_PART} of (?P<b>.+?) (?:(?:do|does|did) (?P<a>.+?) "
        r"(?:represent|account for|make up|contribute|constitute)(?P<d>.*))",
    ),
    (
        "share",
        rf"(?P<c>.*?)(?:(?:what|which) {_PART}|how much) of (?P<b>.+?) (?:(?:is|was) the"
        r"|(?:came|comes?|(?:is|was|were|are) (?:derived|generated|made up)) (?:from|by|of)"
        r"|(?:went|goes) (?:to|on)|(?:is|was) (?:spent on|paid out as)) (?P<a>.+)",
    ),
    (
        "share",
        rf"(?P<c>.*?)what {_PART} of (?P<b>(?:.+ )?(?:total|revenues?|sales|assets|income)\b.*?) "
        r"(?:is|was|were|are|did|does) (?P<a>.+)",
    ),
    (
        "share",
        rf"(?P<c>.*?)\b(?:the|what) {_PART} of (?P<a>.+?) "
        r"(?:out of|over|relative to|(?:in|to|of|among)(?= (?:the )?total)) (?P<b>.+)",
    ),
    ("share", r"(?P<a>.+?)(?:'s)? share of (?P<b>(?:.+ )?(?:total|revenues?|sales)\b.*)"),
    ("ratio", r"(?P<c>.*?)\bratio (?:of|between) (?P<a>.+?) (?:to|over|and) (?P<b>.+)"),
    ("ratio", r"(?P<a>.+)[- ]to[- ](?P<b>.+?) (?:ratio|multiple)\b(?P<d>.*)"),
    ("ratio", r"(?P<a>.+?)(?: divided by | ?/ ?(?=[^\W\d]{2}))(?P<b>.+)"),
    ("minus", r"(?P<a>.+)(?<! or) (?:minus|less(?! than)) (?P<b>.+)"),
    ("sum", r"(?P<c>.*?)\b(?:sum of|add up|add together) (?P<list>.+)"),
    ("sum", r"(?P<list>.+?),? (?:combined|together|in total|altogether|collectively)\b(?P<d>.*)"),
    (
        "sum",
        rf"{_ONE_FIGURE}(?!.*\d{{4}},? and)(?P<c>(?:[^,]+, )?(?:\S+ ){{0,5}}?)"
        r"(?:combined|total|aggregate) (?P<list>.+ and .+)",
    ),
    ("sum", r"(?P<list>.+ plus .+)"),
    ("mean", rf"{_ONE_FIGURE}(?P<c>.*?)\b(?:average|mean) (?:of )?(?P<list>.+ and .+)"),
]
_FALLS = r"(?:decreas|declin|shrink|shrank|fall|fell|drop|reduc)\w*|go down|went down"
_RISES = r"(?:increas|chang|improv|mov)\w*|grow|grew|grown|rise|rose|go up|went up"
_YEARLY = r"year[- ](?:on|over)[- ]year|yoy"
MOVES = f"{_RISES}|{_FALLS}"
ADDS = "sum|combined|cumulative|together|aggregate|in total|both"
WITHOUT_A_VERB = (rf"{_PERCENT}(?=.*\b(?:{MOVES}))", rf"{_YEARLY}|how fast")
BETWEEN = r"(?P<c>.*)\b(?:between|from) (?P<b>.+) (?:and|to) (?P<a>.+)"
OVER_TIME: list[tuple[Operator, str]] = [
    ("cagr", r"cagr|compound(?:ed)? (?:annual )?growth(?: rate)?|annuali[sz]ed growth(?: rate)?"),
    ("percent change", WITHOUT_A_VERB[0]),
    ("percent change", rf"(?:percent(?:age)?|%|rate of) (?:{MOVES}|growth|difference)"),
    ("growth", "growth(?: rate)?"),
    ("growth", WITHOUT_A_VERB[1]),
    ("fall", _FALLS),
    ("change", rf"{_RISES}|difference(?=.*\bfrom\b)"),
    ("mean", "(?<!weighted.)(?:average|mean)(?!.*respectively)"),
    ("sum", rf"(?:{ADDS}|altogether)(?!.*respectively)"),
    ("sum", "total(?!.*respectively)"),
]
SPAN = rf"(?P<span>\d\d?|{'|'.join(NUMBER_WORDS)})[- ]years?"
TIME_WORDS = re.compile(
    rf"(?<!\w)(?:{SPAN}|{_YEARLY}|how much|changed?"
    r"|(?:last|past|prior|previous)(?= (?:\w+[- ])?years?\b)"
    rf"|percentage points?|{_THAN})\b",
    re.IGNORECASE,
)
COMPARING = re.compile(rf"\b(?:{_MORE}|(?<! or )(?:{_LESS}))\b", re.IGNORECASE)
LAST_YEAR = re.compile(r"\b(?:last|prior|previous) year\b|\byear (?:before|earlier)\b", re.I)
SEPARATOR = re.compile(r"(,? (?:and|or|plus) |, )", re.IGNORECASE)
TAIL = re.compile(r" (?:for|in|on|at|among) (?!.* (?:for|in|on|at|among) ).*\w.*", re.IGNORECASE)
