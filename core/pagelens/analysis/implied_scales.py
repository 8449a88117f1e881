"""The scale of a figure that has none beside it, where that is not simply its table's."""

import re

from pagelens.analysis import numbers
from pagelens.text.terms import YEAR

UNSCALED = r"\bper\b|\bEPS\b|\bratio\b|number of|employees|headcount"
"""In a row's label, these exempt it from its table's "in millions"."""

_COUNTS_SHARES = re.compile(
    r"(?i)^(?!.*(par value|authori[sz]ed|\$)).*(weighted[ -]average.*\bshares\b"
    r"|\bshares (used|outstanding)|number of (\w+ )?shares|(basic|diluted) shares)"
)
_BASIC_OR_DILUTED = re.compile(r"(?i)(basic|diluted)\b(?!.*\bper\b)")
_SHARES_APART = re.compile(
    r"(?i)(?<=sands|lions)(?=(?P<excepting>[^()]{1,20}\bexcept\b)?)[^()]{0,60}?"
    r"(?:\bexcept(?: for)?|\band|[,;])\s+(?:the )?(?:number of )?shares?\b"
    r"(?:[^()]{0,50}?\bin\s+(?P<scale>thousand|million)s)?"
)
_LIST_GLUE = re.compile(r",? and |, ")
_MOST_TIMES_APART = 20


def counts_shares(label: str, group: str) -> bool:
    is_of_its_group = _BASIC_OR_DILUTED.match(label) and _COUNTS_SHARES.match(group)
    return bool(is_of_its_group or _COUNTS_SHARES.match(label))


def of_share_counts(label: str, group: str, caption: str) -> int | None:
    """For a row that counts shares, 1,000 under "(in millions, except shares in thousands)" and 1
    under "(in thousands, except share data)". None where the table's scale holds."""
    if not counts_shares(label, group):
        return None
    if own := numbers.stated_scale(f"{label}\n{group}"):
        return own
    apart = _SHARES_APART.search(caption)
    if apart and apart["scale"]:
        return numbers.scale_named(apart["scale"])
    return 1 if apart and apart["excepting"] else None


def without_share_counts(caption: str) -> str:
    """So that every scale left in it is one of the amounts."""
    return _SHARES_APART.sub("", caption)


def of_listed_sum(sentence: str, figure: re.Match[str]) -> int | None:
    """In "$5, $6 and $8 million for 2015, 2016 and 2017", the last sum's scale is that of all."""
    own, following = numbers.amount_of(figure, None), figure
    is_a_series = len(set(YEAR.findall(sentence))) > 1 or "respectively" in sentence
    if not own or own.scale or not numbers.is_currency(own.unit) or not is_a_series:
        return None
    while glue := _LIST_GLUE.match(sentence, following.end()):
        match = numbers.FIGURE.match(sentence, glue.end())
        if not match or not (last := numbers.amount_of(match, None)) or last.unit != own.unit:
            return None
        if last.scale:
            # "$950,000 and $1.2 million" is two sums in full.
            return last.scale if abs(own.value) <= _MOST_TIMES_APART * abs(last.value) else None
        following = match
    return None
