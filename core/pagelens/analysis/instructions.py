"""Parts a question from what it says about the answer's form, its sources and its definitions."""

import re
from typing import NamedTuple

from pagelens.analysis import numbers
from pagelens.analysis.numbers import NUMBER_WORDS

_MOST_DECIMALS = 10
_COUNT = rf"\d\d?|zero|no|{'|'.join(NUMBER_WORDS)}"
_DECIMALS = re.compile(
    rf"\(?\b(round\w* (\w+ ){{0,3}}?)?((to|with|in) )?(the )?(?P<count>{_COUNT})[- ]?"
    r"(decimals?( (places?|points?|digits?))?|d\.?p\b\.?)\)?"
    r"|\(?\b(round\w* (\w+ ){0,3}?)?to the nearest "
    r"(?P<nearest>whole \w+|integer|day|tenth|hundredth)\)?",
    re.IGNORECASE,
)
_SCALE = re.compile(
    r"\(?\b(answer )?in (units of )?(USD |EUR |GBP |US\$ ?|[$€£] ?)?"
    rf"(?P<scale>{'|'.join(numbers.SCALES)})s?( of \w+| USD| dollars)?\)?",
    re.IGNORECASE,
)
_AS_PERCENT = re.compile(
    r"\(?\b(in|as an?) (units of )?(percents?\b|percentages?\b|%)(?! of| points?)( terms?)?\)?"
    r"|\(%\)",
    re.IGNORECASE,
)
_DEFINITION = re.compile(
    r"(?:define|calculate|compute) (?P<told>.+?) as(?! an? (?:perc|%|share)):? (?P<as>.+)"
    r"|(?P<name>.+?) (?:(?:is |are )?(?:defined|calculated|computed) as|=):? (?P<formula>.+)",
    re.IGNORECASE,
)
_SOURCE = (
    r"(?:statements?(?: of (?:cash flows?|income|operations|financial position))?|balance sheets?"
    r"|p&l|report|filing|document|10-?k|table|contract|agreement|paper|slides?)"
)
_POINTER = r"(?:according to|bas(?:ed|ing) (?:\w+ ){0,2}(?:on|off)|using|from|per|as shown in|in)"
_SOURCE_CLAUSE = re.compile(
    rf"^(?:according to|bas(?:ed|ing)|using|regarding|by|when|considering|looking|from|in)\b"
    rf"[^,]*\b{_SOURCE}\b[^,]*,"
    rf"|\(?\b{_POINTER} (?:the |this |its )?(?:annual |cash ?flow |income |financial )?{_SOURCE}\b"
    rf"(?: and (?:the )?(?:cash ?flow |income )?{_SOURCE}\b)?\)?",
    re.IGNORECASE,
)
_AN_ORDER = re.compile(
    r"\W*(please|answer|round|write|format|respond|represent|keep|base|assume that you|you are"
    r"|approach|address|we (need|want)|give (a|an|your|me an?) (response|answer|\w+ integer)"
    r"|(provide|compute|calculate) (a|your|the) (response|answer)|here is|return me|e\.g"
    r"|calculate what was asked|(the|your) answer|for example)\b|\W*$",
    re.IGNORECASE,
)
_CHANGES_THE_SUM = re.compile(r"average|exclud|\badjust|instead|ignor|segment|quarter|divid", re.I)
_EITHER_WAY = re.compile(
    r"increase(?: ?/ ?| or | (?=\())\(?decrease\)?|absolute percentage change", re.IGNORECASE
)
_PREAMBLE = re.compile(r"^.*\b(following|this) question\b[^:?]*: ", re.IGNORECASE)
_WORKING = re.compile(r"\b(calculate|compute|work out|derive)\b", re.IGNORECASE)


class Asked(NamedTuple):
    sentences: tuple[str, ...]
    """What is asked, with the rest taken out."""
    definitions: tuple[tuple[str, str], ...]
    """Names, each with a formula in words."""
    decimals: int | None
    scale: int | None
    as_percent: bool
    wants_working: bool
    """Whether it says that the figure is to be calculated, and not looked up."""


def read(question: str) -> Asked:
    text = " ".join(question.replace("_", " ").replace("’", "'").split())
    text = _PREAMBLE.sub("", _EITHER_WAY.sub("change", text))
    decimals, scale = _DECIMALS.search(text), _SCALE.search(text)
    sentences, definitions = [], []
    for sentence in re.split(
        r"(?<=\?)\s*|(?<=[\w)\]]{2}[.!])(?<!Inc\.|Ltd\.|.Mr\.|.vs\.)\s+", text
    ):
        if _AN_ORDER.match(sentence) and not _CHANGES_THE_SUM.search(sentence):
            continue
        for pattern in (_DECIMALS, _SCALE, _SOURCE_CLAUSE, _AS_PERCENT):
            sentence = pattern.sub(" ", sentence).strip(" ?.!,")
        if match := _DEFINITION.fullmatch(sentence):
            definitions.append((match["told"] or match["name"], match["as"] or match["formula"]))
        elif sentence:
            sentences.append(" ".join(sentence.split()))
    return Asked(
        tuple(sentences or [name for name, _ in definitions[:1]] or [""]),
        tuple(definitions),
        _count(decimals) if decimals else None,
        numbers.scale_named(scale["scale"]) if scale else None,
        bool(_AS_PERCENT.search(text)),
        bool(decimals or scale or definitions or _WORKING.search(text)),
    )


def _count(match: re.Match[str]) -> int:
    word = (match["count"] or match["nearest"]).lower()
    spelt = NUMBER_WORDS | {"tenth": 1, "hundredth": 2}
    return min(int(word) if word.isdecimal() else spelt.get(word, 0), _MOST_DECIMALS)
