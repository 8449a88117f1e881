"""Reads the arithmetic in a question: what is done, to which quantities, for which years."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from pagelens.analysis import phrases, wordings
from pagelens.analysis.numbers import NUMBER_WORDS
from pagelens.analysis.wordings import Operator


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

_LONGEST_TEXT = 300
_MOST_PARTS = 6
_MOST_YEARS = 12


def readings(text: str, year: int | None = None, back: int = 0, depth: int = 0) -> Iterator[Node]:
    """The ways to read a text, since "and" may part two labels or lie within one.

    The first is that it names one quantity, as "research and development" does.
    """
    years = list(dict.fromkeys(phrases.years_in(text)))
    if len(years) == 1:
        year, back = years[0], 0
    if len(years) <= 1:
        yield Quantity(" ".join(phrases.without_dates(text).split()), year, back)
    if depth == 2 or len(text) > _LONGEST_TEXT:
        return
    # Once a wording fits, a looser one must not get a second try at the same words.
    for found in (
        _worded(wordings.COMPARISONS, text, year, back, depth),
        _over_time(text, years, year, depth),
        _worded(wordings.COMBINATIONS, text, year, back, depth),
    ):
        if first := next(found, None):
            yield from itertools.chain([first], found)
            return


def _over_time(text: str, years: list[int], year: int | None, depth: int) -> Iterator[Node]:
    for operator, wording in wordings.OVER_TIME:
        rest, count = re.subn(rf"(?i)(?<!\w)(?:{wording})(?!\w)", " ", text, count=1)
        if not count:
            continue
        if operator in ("percent change", "growth") and wording in wordings.WITHOUT_A_VERB:
            rest = re.sub(rf"(?i)\b(?:{wordings.MOVES}|growth)\b", " ", rest, count=1)
        if operator not in ("mean", "sum", "cagr") and len(years) < 2:
            yield from _worded(
                [(operator, wordings.BETWEEN)], wordings.TIME_WORDS.sub(" ", rest), year, 0, depth
            )
            if re.search(r"(?i)\bbetween\b", rest):
                return
        backs, last = _years_back(operator, text, years), max(years, default=year)
        if 2 <= len(backs) <= (_MOST_YEARS if operator in ("mean", "sum") else 2):
            inner = wordings.TIME_WORDS.sub(" ", phrases.without_dates(rest))
            series = [
                readings(inner, last and last - back, 0 if last else back, depth + 1)
                for back in backs
            ]
            for parts in zip(*series, strict=True):
                yield Operation(operator, parts, backs[-1])
        return


def _years_back(operator: Operator, text: str, years: list[int]) -> list[int]:
    """How far each year that is meant lies before the latest."""
    stated = re.search(wordings.SPAN, text, re.IGNORECASE)
    span = int(NUMBER_WORDS.get(stated["span"].lower(), stated["span"])) if stated else 0
    backs = sorted(max(years) - one for one in years)
    if operator not in ("mean", "sum"):
        return backs if len(years) > 1 else [0, span or 1]
    is_listed = re.search(r"\d,? and\b", text) and not re.search(r"(?i)\bbetween\b", text)
    # "Total revenue in 2016 and 2017" asks for two figures.
    if operator == "sum" and is_listed and not re.search(f"(?i){wordings.ADDS}", text):
        return []
    is_a_range = len(years) == 2 and not is_listed
    return list(range(backs[-1] + 1 if is_a_range else span)) or backs


def _worded(
    known: list[tuple[Operator, str]], text: str, year: int | None, back: int, depth: int
) -> Iterator[Node]:
    for operator, wording in known:
        match = re.fullmatch(wording, text, re.IGNORECASE)
        if match is None:
            continue
        found = match.groupdict()
        shared = f"{found.get('c') or ''} {found.get('d') or ''}"
        order = sorted("ab", key=match.start) if "a" in found else []
        pairs = [[wordings.COMPARING.sub(" ", found[name]) for name in order]] if order else []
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
    pieces = wordings.SEPARATOR.split(phrases.DAY.sub(" ", text))
    joints = range(1, len(pieces), 2)
    for cuts in range(1, count or len(joints) + 1) if len(joints) < _MOST_PARTS else ():
        for chosen in itertools.combinations(joints, cuts):
            bounds = itertools.pairwise([-1, *chosen, len(pieces)])
            yield ["".join(pieces[start + 1 : stop]) for start, stop in bounds]


def _completed(texts: list[str], shared: str) -> Iterator[tuple[str, int]]:
    """Each part with what it leaves to the others to say, and 1 if it is of the year before."""
    bare = [wordings.LAST_YEAR.sub(" ", phrases.without_dates(text)) for text in texts]
    has_words = [bool(set(phrases.keys(text)) - phrases.ASKING) for text in bare]
    fullest = next(itertools.compress(bare, has_words), "")
    tail = wordings.TAIL.search(re.sub(r"(?i)\b(in|for|at|on)\W*(fiscal)?\W*$", "", bare[-1]))
    for text, own, is_full in zip(texts, bare, has_words, strict=True):
        earlier = bool(wordings.LAST_YEAR.search(text))
        added = (
            fullest if not is_full else tail[0] if tail and not wordings.TAIL.search(own) else ""
        )
        context = phrases.without_dates(shared) if phrases.years_in(text) or earlier else shared
        yield f"{wordings.LAST_YEAR.sub(' ', text)} , {added} , {context}", earlier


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
    formula: list[str] = []
    named: list[str] = []
    for piece in pieces:
        if re.search(r"[^\W\d]", piece):
            formula.append(f"x{len(named)}")
            named.append(piece)
        else:
            formula.append(piece.replace("–", "-"))
    return " ".join(formula), named
