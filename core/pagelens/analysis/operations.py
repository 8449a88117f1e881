"""Reads the arithmetic in a question: what is done, to which quantities, for which years."""

import itertools
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.prose_figures import NUMBER_WORDS

Operator = Literal[
    "gap", "minus", "relative", "share", "ratio", "sum", "mean", "highest", "lowest",
    "change", "fall", "growth", "percent change", "cagr",
]  # fmt: skip


class Quantity(NamedTuple):
    text: str
    year: int | None = None
    """None is the latest."""
    years_back: int = 0


class Operation(NamedTuple):
    operator: Operator
    parts: tuple["Node", ...]
    """Over time, the latest is first."""
    years: int = 0
    """How many years it spans, if it is over time."""


Node = Quantity | Operation

_MOST_PARTS = 6
_MOST_YEARS = 12
_MORE = "more|higher|greater|larger|bigger|longer|better|faster|heavier"
_LESS = "less|fewer|lower|smaller|shorter|worse|slower|cheaper|lighter"
_THAN = r"(?:than|compar(?:ed|ing) (?:to|with)|versus|vs\.?|relative to)"
_PART = r"(?:percent(?:age)?|%|share|proportion|fraction|portion)"
_PERCENT = r"(?:by )?(?:what|how many|how much) (?:percent(?:age)?|%)(?! points?)"
_UNLESS_OVER_TIME = r"(?!.*(?:percent(?:age)?|%) difference.*\d{4}.*\d{4})"
_ONE_FIGURE = r"(?!.*(?:respectively|weighted.average))"
_BY = r"(?:by )?how (?:much|many)"

# `a` and `b` are the operands, `list` is several of them, and `c` and `d` belong to them all.
_WORDINGS: list[tuple[Operator, str]] = [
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
    ("minus", rf"(?P<c>.*?){_BY} (?P<b>.*?\b(?:{_LESS})\b.*?) ?{_THAN} (?P<a>.+)"),
    ("minus", rf"(?P<c>.*?){_BY} (?P<a>.+) (?:exceed|outperform|surpass)s? (?P<b>.+)"),
    (
        "gap",
        rf"{_UNLESS_OVER_TIME}(?P<c>.*?)\b(?:difference|gap|spread)\b(?P<d>.*?) between (?P<list>.+)",
    ),
    ("gap", rf"(?P<c>.*?)\b(?:difference|gap) (?:between|in) (?P<a>.+?) (?:as )?{_THAN} (?P<b>.+)"),
    ("gap", r"between (?P<list>.+?), (?:how \w+|what)(?P<c>.*?)\b(?:difference|gap)\b(?P<d>.*)"),
    ("gap", rf"{_UNLESS_OVER_TIME}(?P<c>.*?)\b(?:difference|gap) (?:of|in) (?P<list>.+)"),
    ("gap", rf"(?P<c>.*?){_BY} (?P<a>.+) differs? from (?P<b>.+)"),
]
_INNER_WORDINGS: list[tuple[Operator, str]] = [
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
_MOVES = f"{_RISES}|{_FALLS}"
_ADDS = "sum|combined|cumulative|together|aggregate|in total|both"
_WITHOUT_A_VERB = (rf"{_PERCENT}(?=.*\b(?:{_MOVES}))", rf"{_YEARLY}|how fast")
_BETWEEN = r"(?P<c>.*)\b(?:between|from) (?P<b>.+) (?:and|to) (?P<a>.+)"
_OVER_TIME: list[tuple[Operator, str]] = [
    ("cagr", r"cagr|compound(?:ed)? (?:annual )?growth(?: rate)?|annuali[sz]ed growth(?: rate)?"),
    ("percent change", _WITHOUT_A_VERB[0]),
    ("percent change", rf"(?:percent(?:age)?|%|rate of) (?:{_MOVES}|growth|difference)"),
    ("growth", "growth(?: rate)?"),
    ("growth", _WITHOUT_A_VERB[1]),
    ("fall", _FALLS),
    ("change", rf"{_RISES}|difference(?=.*\bfrom\b)"),
    ("mean", "(?<!weighted.)(?:average|mean)(?!.*respectively)"),
    ("sum", rf"(?:{_ADDS}|altogether)(?!.*respectively)"),
    ("sum", "total(?!.*respectively)"),
]
_SPAN = rf"(?P<span>\d\d?|{'|'.join(NUMBER_WORDS)})[- ]years?"
_TIME_WORDS = re.compile(
    rf"(?<!\w)(?:{_SPAN}|{_YEARLY}|how much|(?:last|past|prior|previous)(?= (?:\w+[- ])?years?\b)"
    rf"|percentage points?|{_THAN})\b",
    re.IGNORECASE,
)
_COMPARING = re.compile(rf"\b(?:{_MORE}|(?<! or )(?:{_LESS}))\b", re.IGNORECASE)
_LAST_YEAR = re.compile(r"\b(?:last|prior|previous) year\b|\byear (?:before|earlier)\b", re.I)
_SEPARATOR = re.compile(r"(,? (?:and|or|plus) |, )", re.IGNORECASE)
_TAIL = re.compile(r" (?:for|in|on|at|among) (?!.* (?:for|in|on|at|among) ).*\w.*", re.IGNORECASE)


def readings(text: str, year: int | None = None, back: int = 0, depth: int = 0) -> Iterator[Node]:
    """The ways to read a text, since "and" may part two labels or lie within one.

    The first is that it names one quantity, as "research and development" does.
    """
    years = list(dict.fromkeys(phrases.years_in(text)))
    if len(years) == 1:
        year, back = years[0], 0
    if len(years) <= 1:
        yield Quantity(" ".join(phrases.without_dates(text).split()), year, back)
    if depth == 2:
        return
    # Once a wording fits, a looser one must not get a second try at the same words.
    for found in (
        _worded(_WORDINGS, text, year, back, depth),
        _over_time(text, years, year, depth),
        _worded(_INNER_WORDINGS, text, year, back, depth),
    ):
        if first := next(found, None):
            yield from itertools.chain([first], found)
            return


def _over_time(text: str, years: list[int], year: int | None, depth: int) -> Iterator[Node]:
    for operator, wording in _OVER_TIME:
        rest, count = re.subn(rf"(?i)(?<!\w)(?:{wording})(?!\w)", " ", text, count=1)
        if not count:
            continue
        if operator in ("percent change", "growth") and wording in _WITHOUT_A_VERB:
            rest = re.sub(rf"(?i)\b(?:{_MOVES}|growth)\b", " ", rest, count=1)
        if operator not in ("mean", "sum", "cagr") and len(years) < 2:
            yield from _worded([(operator, _BETWEEN)], _TIME_WORDS.sub(" ", rest), year, 0, depth)
            if re.search(r"(?i)\bbetween\b", rest):
                return
        backs, last = _years_back(operator, text, years), max(years, default=year)
        if 2 <= len(backs) <= (_MOST_YEARS if operator in ("mean", "sum") else 2):
            inner = _TIME_WORDS.sub(" ", phrases.without_dates(rest))
            series = [
                readings(inner, last and last - back, 0 if last else back, depth + 1)
                for back in backs
            ]
            for parts in zip(*series, strict=True):
                yield Operation(operator, parts, backs[-1])
        return


def _years_back(operator: Operator, text: str, years: list[int]) -> list[int]:
    """How far each year that is meant lies before the latest."""
    stated = re.search(_SPAN, text, re.IGNORECASE)
    span = int(NUMBER_WORDS.get(stated["span"].lower(), stated["span"])) if stated else 0
    backs = sorted(max(years) - one for one in years)
    if operator not in ("mean", "sum"):
        return backs if len(years) > 1 else [0, span or 1]
    is_listed = re.search(r"\d,? and\b", text) and not re.search(r"(?i)\bbetween\b", text)
    # "Total revenue in 2016 and 2017" asks for two figures.
    if operator == "sum" and is_listed and not re.search(f"(?i){_ADDS}", text):
        return []
    is_a_range = len(years) == 2 and not is_listed
    return list(range(backs[-1] + 1 if is_a_range else span)) or backs


def _worded(
    wordings: list[tuple[Operator, str]], text: str, year: int | None, back: int, depth: int
) -> Iterator[Node]:
    for operator, wording in wordings:
        match = re.fullmatch(wording, text, re.IGNORECASE)
        if match is None:
            continue
        found = match.groupdict()
        shared = f"{found.get('c') or ''} {found.get('d') or ''}"
        order = sorted("ab", key=match.start) if "a" in found else []
        pairs = [[_COMPARING.sub(" ", found[name]) for name in order]] if order else []
        for texts in pairs or _partitions(found["list"], 2 if operator == "gap" else None):
            ways = [
                readings(own, year and year - earlier, back + earlier * (not year), depth + 1)
                for own, earlier in _completed(texts, shared)
            ]
            few = itertools.product(*(itertools.islice(way, 3) for way in ways))
            for parts in itertools.islice(few, 9):
                yield Operation(operator, parts[::-1] if order == ["b", "a"] else parts)


def _partitions(text: str, count: int | None) -> Iterator[list[str]]:
    """The fewest parts first."""
    pieces = _SEPARATOR.split(phrases.DAY.sub(" ", text))
    joints = range(1, len(pieces), 2)
    for cuts in range(1, count or len(joints) + 1) if len(joints) < _MOST_PARTS else ():
        for chosen in itertools.combinations(joints, cuts):
            bounds = itertools.pairwise([-1, *chosen, len(pieces)])
            yield ["".join(pieces[start + 1 : stop]) for start, stop in bounds]


def _completed(texts: list[str], shared: str) -> Iterator[tuple[str, int]]:
    """Each part with what it leaves to the others to say, and 1 if it is of the year before."""
    bare = [_LAST_YEAR.sub(" ", phrases.without_dates(text)) for text in texts]
    has_words = [bool(set(phrases.keys(text)) - phrases.ASKING) for text in bare]
    fullest = next(itertools.compress(bare, has_words), "")
    tail = _TAIL.search(re.sub(r"(?i)\b(in|for|at|on)\W*(fiscal)?\W*$", "", bare[-1]))
    for text, own, is_full in zip(texts, bare, has_words, strict=True):
        earlier = bool(_LAST_YEAR.search(text))
        added = fullest if not is_full else tail[0] if tail and not _TAIL.search(own) else ""
        context = phrases.without_dates(shared) if phrases.years_in(text) or earlier else shared
        yield f"{_LAST_YEAR.sub(' ', text)} , {added} , {context}", earlier


def formula_reading(text: str) -> tuple[str, list[str]]:
    """A formula in words as arithmetic over x0, x1 and so on, and the words for each of those."""
    for words, sign in {
        "divided by": "/",
        "plus": "+",
        "minus|less": "-",
        "times|x|×": "*",
    }.items():
        text = re.sub(rf"(?i) (?:{words}) ", f" {sign} ", text)
    pieces = re.split(r"([()+*/]| [-−–] )", text.replace("[", "(").replace("]", ")"))
    formula, named = [], []
    for piece in pieces:
        if re.search(r"[^\W\d]", piece):
            formula.append(f"x{len(named)}")
            named.append(piece)
        else:
            formula.append(piece.replace("–", "-"))
    return " ".join(formula), named
