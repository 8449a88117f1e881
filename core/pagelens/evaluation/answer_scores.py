"""The benchmarks' scores for one answer, each from 0 to 1. None is an answer that was declined.

Their own scripts have a language model cut a response down to a number or a list first. Here
`matching` does that by rule, so that nothing leaves the machine.
"""

import math
import re
from collections.abc import Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from pagelens.evaluation import matching
from pagelens.evaluation.samples import Sample

# Where one wrong character is a wrong answer: addresses, files, pages, numbers, times and dates.
_LITERAL = re.compile(
    r".*https://.*|.*(\.py|ipynb)|page.*|.*[ap]\.m\..*|[\w.%+-]+@[\w.-]+\.[a-z]{2,}"
    r"|\d+([-\s]\d+)?|\d{4}([-\s]\d\d){2}"
)
_UNITS = re.compile(r"(?<=[\d ])(kg|mm?|meters|acres|minutes|miles?|[mb]illion|thousand)$")


def anls(sample: Sample, answer: str | None) -> float:
    """Normalised Levenshtein similarity, as in DocVQA, and for lists as in DUDE."""
    if answer is None or not sample.answers:
        return float(answer is None and not sample.answers)
    if sample.answer_format != "list":
        return max(_similarity(each, _unstopped(answer, each)) for each in sample.answers)

    import networkx

    items = matching.list_items(answer)
    pairs = networkx.Graph()
    for i, expected in enumerate(sample.answers):
        for j, item in enumerate(items):
            pairs.add_edge(("expected", i), ("given", j), weight=_similarity(expected, item))
    total = sum(pairs.edges[pair]["weight"] for pair in networkx.max_weight_matching(pairs))
    return total / max(len(set(sample.answers)), len(items))


def exact_match(sample: Sample, answer: str | None) -> float:
    """The same words, apart from articles, case, punctuation and number format."""
    if answer is None or not sample.answers:
        return anls(sample, answer)

    def words(text: str) -> list[str]:
        found = matching.tokens(text)
        return [word for word in found if word not in ("a", "an", "the", "and", "percent")] or found

    if sample.answer_format == "list":
        given = matching.list_items(answer)
        return float(sorted(map(words, given)) == sorted(map(words, sample.answers)))
    return float(words(answer) in map(words, sample.answers))


def generalised_accuracy(sample: Sample, answer: str | None) -> float:
    """MMLongBench-Doc's rule for each answer format, with LongDocURL's changes on its own data."""
    if answer is None or not sample.answers:
        return anls(sample, answer)
    lenient = sample.benchmark == "LongDocURL"
    expected = [_cleaned(each, lenient) for each in sample.answers]
    if sample.answer_format == "list":
        items = [_cleaned(item, lenient) for item in matching.list_items(answer)]
        return (_partial_list_score if lenient else _list_score)(expected, items) if items else 0.0
    if sample.answer_format == "text":
        given = _cleaned(answer, lenient)
        return max(_text_score(each, _unstopped(given, each)) for each in expected)
    number = matching.main_number(answer, sample.question.text)
    target = _number(matching.plain_numbers(expected[0]))
    if number is None or target is None:
        return 0.0
    if sample.answer_format == "int":
        return float(target == (number if lenient else math.modf(number)[1]))
    # A share may be given as a fraction or as a percentage.
    return float(any(_is_close(each, number) for each in (target, target * 100, target / 100)))


def _similarity(expected: str, given: str) -> float:
    one, other = (" ".join(text.lower().split()) for text in (expected, given))
    similarity = Levenshtein.normalized_similarity(one, other)
    return similarity if similarity >= 0.5 else 0.0


def _unstopped(answer: str, expected: str) -> str:
    """A closing full stop belongs to the sentence, not to the answer."""
    return answer if expected.endswith(".") else answer.strip().removesuffix(".")


def _cleaned(text: str, lenient: bool) -> str:
    text = text.lower().strip()
    if lenient:
        text = _UNITS.sub("", text.replace(",", "")).lstrip("£")
    text = re.sub(r"\s*\([^)]*\)", "", text).strip()
    return re.sub(r"^['\"]|['\"]$", "", text).strip().lstrip("$").removesuffix("%.").strip(" %")


def _near(expected: str, given: str) -> float:
    """Unlike in ANLS, a similarity of exactly one half earns nothing."""
    similarity = _similarity(expected, given)
    return similarity if similarity > 0.5 else 0.0


def _text_score(expected: str, given: str) -> float:
    return float(expected == given) if _LITERAL.fullmatch(expected) else _near(expected, given)


def _is_literal_list(items: Sequence[str]) -> bool:
    return _number(items[0]) is not None or bool(_LITERAL.fullmatch(items[0]))


def _list_score(expected: list[str], given: list[str]) -> float:
    expected, given = sorted(expected), sorted(given)
    if len(expected) != len(given) or _is_literal_list(expected):
        return float(expected == given)
    return min(map(_near, expected, given))


def _partial_list_score(expected: list[str], given: list[str]) -> float:
    if _is_literal_list(expected):
        return float(expected == given)
    found = fmean(max(_near(each, item) for item in given) for each in expected)
    return found * math.sqrt(min(1, len(expected) / len(given)))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _is_close(target: float, number: float) -> bool:
    """Within 1%, or equal at the fewer decimals of the two, but at no fewer than two."""
    decimals = max(2, min(len(str(each).partition(".")[2]) for each in (target, number)))
    same = round(target, decimals) == round(number, decimals)
    return same or math.isclose(target, number, rel_tol=0.01)
