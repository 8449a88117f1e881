"""Says yes or no only where one clause restates the question, or plainly denies it.

Anywhere else the quoted sentence stands alone, since a wrong "yes" is worse than none.
"""

import re

from pagelens.text.terms import pieces, terms

_DENIAL = re.compile(
    r"\b(no|not|never|cannot|neither|nor|none|non|without)\b|n['’]t\b", re.IGNORECASE
)
_HEDGE = re.compile(
    r"\b(unless|except\w*|only|if|when|whether|provided|may|might|could|would|should|until|rarely"
    r"|few|some|fail\w*|un(able|likely)|expect\w*|plan\w* to|alleg\w+|claim\w*|deni\w+)\b|\?",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;()]|\b(?:and|but|while|whereas|although|because|which)\b")
_OF_THE_ASKER = re.compile(r"\W*\w+ (i|we|you)\b", re.IGNORECASE)
_UNSAID = frozenset(terms("ever really still currently possible"))
_MOST_WORDS_BETWEEN = 1


def yes_or_no(question: str, sentence: str) -> str | None:
    asked = [term for term in terms(question) if term not in _UNSAID]
    hedges = {hedge[0].lower() for hedge in _HEDGE.finditer(sentence)}
    if len(asked) < 2 or _DENIAL.search(question) or " or " in question:
        return None
    if hedges - set(pieces(question)):
        return None
    for clause in _CLAUSE_END.split(sentence):
        held = terms(_DENIAL.sub(" ", clause))
        if not set(asked) <= set(held):
            continue
        places = [held.index(term) for term in asked]
        between = set(held[min(places) : max(places)]) - set(asked)
        # "Did A buy B?" is not answered by "B bought A". "Can I ..." is by a passive.
        in_order = places[0] == min(places) or _OF_THE_ASKER.match(question)
        denials = len(_DENIAL.findall(sentence))
        if len(between) <= _MOST_WORDS_BETWEEN and in_order and denials <= _denials(clause, asked):
            return ("Yes", "No", None)[min(denials, 2)]
    return None


def _denials(clause: str, asked: list[str]) -> int:
    """Those of a clause that bear on the question: one of its words follows within three."""
    following = (terms(clause[denial.end() :])[:3] for denial in _DENIAL.finditer(clause))
    return sum(bool(set(words) & set(asked)) for words in following)
