"""Turns a follow-up, such as "and in 2016?", into a question that stands alone."""

import re
from collections.abc import Sequence

from pagelens.answering.question import Turn
from pagelens.text.terms import YEAR, terms

_LEAD_IN = re.compile(
    r"[\s.…]*(\W*(and|but|so|ok|okay),? )*(\W*((what|how) about|same for) )?", re.IGNORECASE
)
_AN_ORDER = re.compile(
    r"(summari[sz]e|explain|describe|calculate|compare)\b|(give|show|tell) me\b"
    r"|(list|find) (all|every|each|the)\b",
    re.IGNORECASE,
)
_WHOLE_QUESTION = re.compile(
    r"(what|which|who|whom|whose|when|where|why|how|is|are|was|were|do|does|did|can|has|have)\b",
    re.IGNORECASE,
)
_PREPOSITION = r"(?:in|for|of|at|on|among|from|by|during|with)"
_NAME = re.compile(r"(?<=\s)[A-Z][\w&.-]*(?: [A-Z][\w&.-]*)*")
_PERSON = re.compile(r"\b(he|she|him|his|her)\b", re.IGNORECASE)
_THING = re.compile(r"\b(it|its|they|them|their|that(?=\W*$)|those(?=\W*$))\b", re.IGNORECASE)
_MOST_TERMS_OF_A_FOLLOW_UP = 2
_TURNS_REMEMBERED = 6


def standalone(question: str, history: Sequence[Turn]) -> str:
    if not history:
        return question
    *earlier, last = history[-_TURNS_REMEMBERED:]
    previous = standalone(last.question, earlier).strip().rstrip("?")
    asked = question.strip().rstrip("? ")
    rest = _LEAD_IN.sub("", asked, count=1).strip()
    has_lead_in = rest != asked
    if _AN_ORDER.match(rest):
        return rest if has_lead_in else question
    if _WHOLE_QUESTION.match(rest) and " " in rest:
        return _with_pronoun_named(rest + "?", previous, last.answer) or question
    is_fragment = re.match(rf"{_PREPOSITION} ", rest, re.IGNORECASE) or YEAR.fullmatch(rest)
    if rest and (has_lead_in or (is_fragment and len(rest.split()) <= 3)):
        return _with_fragment(rest, previous) + "?"
    return question


def _with_fragment(fragment: str, previous: str) -> str:
    """The fragment takes the place of the part of the last question that is of its kind."""
    years = YEAR.findall(fragment)
    if years and set(terms(fragment)) <= {years[0], "fy", "year", "fiscal"}:
        changed, count = YEAR.subn(years[0], previous)
        return changed if count else f"{previous} in {years[0]}"
    if _WHOLE_QUESTION.fullmatch(fragment):
        return f"{fragment} {_subject(previous)}"
    bare = re.sub(rf"^{_PREPOSITION} (the )?", "", fragment, flags=re.IGNORECASE)
    names = list(_NAME.finditer(previous))
    if bare[0].isupper() and names:
        return previous[: names[-1].start()] + bare + previous[names[-1].end() :]
    if bare != fragment:
        phrase = rf"\b{fragment.split()[0]} (?!(19|20)\d\d)((?! {_PREPOSITION} ).)+"
        changed, count = re.subn(phrase, lambda _: fragment, previous, count=1, flags=re.IGNORECASE)
        return changed if count else f"{previous} {fragment}"
    kept_years = [] if years else YEAR.findall(previous)[:1]
    return " in ".join([f"What {'was' if kept_years or years else 'is'} {fragment}", *kept_years])


def _with_pronoun_named(question: str, previous: str, answer: str | None) -> str | None:
    """A short question whose pronoun has nothing in it to stand for."""
    if len(terms(question)) > _MOST_TERMS_OF_A_FOLLOW_UP:
        return None
    asked_for_a_name = answer and re.match(r"\W*(who|which)\b", previous, re.IGNORECASE)
    pronouns = _PERSON if _PERSON.search(question) else _THING
    # After a question about a figure, "it" is the figure; a new noun means a new subject.
    if not asked_for_a_name and pronouns is _THING and not set(terms(question)) <= _free(question):
        names = _NAME.findall(previous)
        name = names[-1] if names else None
    else:
        name = answer if asked_for_a_name else _subject(previous)
    if not name or not pronouns.search(question):
        return None
    if YEAR.search(question):
        name = YEAR.sub("", name).strip()
    return pronouns.sub(lambda _: name, question, count=1)


def _free(question: str) -> set[str]:
    return {*YEAR.findall(question), "chang", "increas", "decreas", "mean", "happen"}


def _subject(question: str) -> str:
    return " ".join(word for word in question.split() if terms(word))
