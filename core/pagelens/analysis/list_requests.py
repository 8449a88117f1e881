"""Reads a question that asks for everything of a kind: every mention, page, clause or caption."""

import re
from typing import Literal, NamedTuple

Shape = Literal["times", "pages", "page count", "items", "item count"]


class ListRequest(NamedTuple):
    shape: Shape
    """What the answer is: a count of mentions, the pages, their count, the items or their count."""
    topic: str
    unit: Literal["mention", "sentence", "paragraph", "thing", "any"]
    """A thing is of a kind that can be recognised, such as a date or a numbered figure.
    "Any" is where the question names no unit, as in "list all the warranties"."""


_LONGEST_TEXT = 300
_WHOLE = (
    r"(?:document|report|paper|contract|agreement|file|pdf|text|manual|filing|deck|book|lease)s?"
)
_IN_IT = re.compile(
    rf",? (?:(?:in|throughout|across|within|of|from) (?:th(?:e|is|ese)|all) (?:\w+ )?{_WHOLE}"
    r"|in (?:total|all)|altogether|anywhere)\b",
    re.IGNORECASE,
)
_NAMES = r"(?:mention|refer(?:ence)?|cite|name|discuss|talk|speak|use the (?:word|term|phrase))"
_NAMING = rf"{_NAMES}(?:s|ing|ed)?(?: to| about| of)?"
_NAMED = r"(?:mentioned|referenced|referred to|cited|named|discussed|appears?|appeared|occurs?)"
_HOLDS = r"(?:contains?|includes?|have|has|with|containing|says?|shows?)"
_ABOUT = (
    rf"(?:(?:that|which) )?(?:{_NAMING}|{_HOLDS}|about|on|regarding|concerning|covering|involving"
    r"|(?:is |are )?relat(?:e[sd]?|ing) to|deal(?:s|ing)? with|(?:cover|concern|addresse?)s?)"
)
_PAGES = r"(?:pages?|slides?)(?: numbers)?"
_PARTS = r"(?:clause|section|provision|paragraph|passage|article|place|sentence|statement)s?"
_MENTIONS = r"(?:mention|occurrence|instance|reference|use)s?"
_LIST = r"(?:list|find|show|give|name|enumerate|identify|extract|get|what are)(?: me| out)?"
_EVERY = r"(?:every(?: single)?|each|all(?: of)?(?: the)?)"
_DO = r"(?:is|are|was|were|do|does|did)"

_WORDINGS: list[tuple[Shape, str, str]] = [
    ("times", "mention", rf"how (?:many times|often) {_DO} (?P<t>.+?) {_NAMED}"),
    ("times", "mention", rf"how many times {_DO} (?P<t>the (?:word|term|phrase) .+?) used"),
    (
        "times",
        "mention",
        rf"how (?:many times|often) {_DO} (?:it|th(?:e|is) {_WHOLE})"
        rf" (?:{_NAMING}|say|use) (?P<t>.+)",
    ),
    (
        "times",
        "mention",
        rf"(?:how many|count(?: the| all)?) {_MENTIONS} (?:of|to) (?P<t>.+?)(?: are there)?",
    ),
    ("page count", "mention", rf"(?:on )?how many {_PAGES} {_DO} (?P<t>.+?) {_NAMED}(?: on)?"),
    ("page count", "mention", rf"how many {_PAGES} {_NAMING} (?P<t>.+)"),
    ("page count", "thing", rf"how many {_PAGES} {_HOLDS} (?P<t>.+)"),
    (
        "pages",
        "mention",
        rf"(?:(?:on|in) )?(?:which|what) (?:pages|slides) {_DO} (?P<t>.+?) {_NAMED}(?: on| in)?",
    ),
    ("pages", "mention", rf"where {_DO} (?P<t>.+?) (?:mentioned|referenced|referred to)"),
    (
        "pages",
        "mention",
        rf"(?:(?:which|what) (?:pages|slides)|{_LIST} (?:{_EVERY}|the) {_PAGES})"
        rf"(?: that| which| where)? (?:{_NAMING} (?P<t>.+)|(?P<u>.+?) (?:is |are )?{_NAMED})",
    ),
    (
        "pages",
        "thing",
        rf"(?:(?:which|what) (?:pages|slides)|{_LIST} (?:{_EVERY}|the) {_PAGES})"
        rf"(?: that| which)? {_HOLDS} (?P<t>.+)",
    ),
    ("items", "mention", rf"(?:{_LIST} )?{_EVERY} {_MENTIONS} (?:of|to) (?P<t>.+)"),
    (
        "items",
        "paragraph",
        rf"(?:(?:{_LIST} )?{_EVERY}|list the|(?:which|what)(?= \w+s )) (?P<part>{_PARTS})"
        rf" (?:{_ABOUT}|that|which|where|in which|under which) (?P<t>.+)",
    ),
    ("items", "paragraph", rf"{_LIST} {_EVERY} (?P<t>.+?) (?:clause|provision)s?"),
    ("item count", "paragraph", rf"how many (?P<part>{_PARTS}) {_ABOUT} (?P<t>.+)"),
    (
        "item count",
        "thing",
        r"how many (?P<t>[\w-]+(?: [\w-]+)??)(?: are| is| do(?:es)? .+? (?:have|contain))?"
        r"(?: there| included| appears?| shown| listed| mentioned| given)?",
    ),
    (
        "items",
        "any",
        rf"(?:list|enumerate|extract|find)(?: me| out)? {_EVERY} (?P<t>.+?)"
        rf"(?: (?:that (?:is|are) )?(?:{_NAMED}|listed|given))?",
    ),
]
QUOTED = re.compile(
    r"(?:the (?:word|term|phrase|name)s? )?[\"“'‘`](.+)[\"”'’`]|the (?:word|phrase) (.+)"
)


def list_request(question: str) -> ListRequest | None:
    first, *rest = re.split(
        r"(?<=\?)\s*|(?<=\w\w\.)\s+(?=[A-Z])(?<!Mr\. |Ms\. |Dr\. )", question, maxsplit=1
    )
    text = re.sub(r"(?i)^(please|can you|could you) ", "", _IN_IT.sub("", first)).strip(" ?.!")
    for shape, unit, wording in _WORDINGS if len(text) <= _LONGEST_TEXT else ():
        if match := re.fullmatch(wording, text, re.IGNORECASE):
            found = match.groupdict()
            topic = found["t"] or found["u"]
            if shape == "page count" and re.search(r"(?i)\blist .*\bpage", " ".join(rest)):
                shape = "pages"
            if unit == "thing" and QUOTED.fullmatch(topic):
                unit = "mention"
            elif shape.startswith("page") and re.search(r"(?i)\b(discuss|talk|speak)", text):
                unit = "paragraph"
            elif (found.get("part") or "").lower().startswith(("sentence", "statement")):
                unit = "sentence"
            return ListRequest(shape, topic, unit)  # type: ignore[arg-type]
    return None
