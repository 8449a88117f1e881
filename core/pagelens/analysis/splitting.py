"""Splits a question into questions that are answered apart, or into searches for its parts."""

import itertools
import re

from pagelens.analysis import instructions, operations, phrases
from pagelens.analysis.naming import Names
from pagelens.analysis.operations import Operation, Quantity
from pagelens.answering.intent import Intent, intent_of
from pagelens.text.terms import terms

_MOST_PARTS = 4
_ASKS = r"(?:what|which|who|whom|when|where|why|how)\b"
_NEXT_QUESTION = re.compile(
    rf"(?<=\?)\s*(?:and )?(?={_ASKS})|[,;]? and (?:also )?(?=(?:(?:in|at|by|for|on) )?{_ASKS})",
    re.IGNORECASE,
)
_YEARS = re.compile(
    r"(?P<head>.*\b(?:in|for|of|during) (?:fiscal )?)"
    r"(?P<years>(?:(?:FY ?)?\d{4}(?:, |,? and |,? (?:vs\.?|versus) ))+(?:FY ?)?\d{4})"
    r"(?P<tail>\b.*)",
    re.IGNORECASE,
)
_LISTED = re.compile(
    r"(?P<head>what (?:were|are|was|is) |compare )(?P<list>.+?,? (?:and|with|vs\.?|versus) .+?)"
    r"(?P<tail>(?: (?:in|for|at|during|as of) .+)?)",
    re.IGNORECASE,
)
_BRIDGE = re.compile(
    r"(?<=\w) (?:whose|(?:where|when)(?= the )|in which|with the (?=\w+est\b|most\b)"
    r"|than(?= \w+ \w)|compar(?:ed|ing) (?:to|with)|versus|but not)\b",
    re.IGNORECASE,
)
_SETS_SIDE_BY_SIDE = re.compile(
    r"\b(both|respectively|more .+ or|or .+ more|greater|consistent)\b", re.I
)
_JOINT = re.compile(r",? (?:and|or) |[,?] ", re.IGNORECASE)
_WIDE = re.compile(
    r"\b(how many|list|all|every|enumerate|(what|which) (are|were|\w+s)|among|most|total"
    r"|gap|difference|compar\w+|combined|collectively|sum)\b",
    re.IGNORECASE,
)


def questions_in(question: str, names: Names) -> list[str]:
    """Two or more, or none if it is one question."""
    text = question.strip()
    parts = [part.strip(" ?,") + "?" for part in _NEXT_QUESTION.split(text)]
    if len(parts) > 1 and all(len(part.split()) > 2 for part in parts[:-1]):
        return parts if len(parts) <= _MOST_PARTS and re.search(_ASKS, parts[0], re.I) else []
    text = re.sub(r"(?i),? respectively", "", text).rstrip("?. ")
    if len(instructions.read(text).sentences) != 1 or _operation_in(text):
        return []
    if match := _YEARS.fullmatch(text):
        head = re.sub(r"(?i)^compare ", "What was ", match["head"])
        years = re.findall(r"(?i)(?:FY ?)?\d{4}", match["years"])
        parts = [f"{head}{year}{match['tail']}?" for year in years]
        is_a_figure = re.match(r"(?i)what (was|were)|how (much|many)", head) or names.named(head)
        return parts if is_a_figure and len(parts) <= _MOST_PARTS else []
    if match := _LISTED.fullmatch(text):
        listed = re.split(r"(?i),? (?:and|with|vs\.?|versus) |, ", match["list"])
        found = [names.named(one) for one in listed]
        whole = names.named(match["list"])
        is_one = whole is not None and all(one and one.rest >= whole.rest for one in found)
        if all(found) and not is_one and len(listed) <= _MOST_PARTS:
            return [f"What was {one}{match['tail']}?" for one in listed]
    return []


def searches_for(question: str) -> list[str]:
    """One for each thing that the question compares or links. None if it has one subject."""
    text = "? ".join(instructions.read(question).sentences)
    if intent_of(text) is not Intent.FACT:
        return []
    # "What share of voters…" is mostly stated, and is one thing to look for.
    if (operation := _operation_in(text)) and operation.operator != "share":
        parts = [one.text for one in operation.parts if isinstance(one, Quantity)]
    else:
        parts = _BRIDGE.split(text)
        if len(parts) == 1 and _SETS_SIDE_BY_SIDE.search(text):
            parts = _JOINT.split(text)
    by_terms = {frozenset(terms(part)) - phrases.ASKING: part for part in parts}
    distinct = [" ".join(part.replace(" ,", " ").split()) for has, part in by_terms.items() if has]
    return distinct if 1 < len(distinct) <= _MOST_PARTS else []


def is_wide(question: str) -> bool:
    """Whether its evidence is likely to run on from one page to the next."""
    return bool(_WIDE.search(question))


def _operation_in(text: str) -> Operation | None:
    every = itertools.islice(operations.readings(text), 2)
    return next((one for one in every if isinstance(one, Operation)), None)
