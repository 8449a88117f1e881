"""How much of a page an explanation quotes: all of its steps, or a few sentences."""

import re
from collections.abc import Sequence

from pagelens.text.passages import Passage
from pagelens.text.statements import Statement

_STEP = re.compile(
    r"(\d{1,2}[.)]?|[a-z][.)]|[•●▪■◦*–-]|(step|method|option) \d+[.:]?)\s", re.IGNORECASE
)
_FIRST_STEP = re.compile(r"((step|method|option) )?[1a][.):]?\s", re.IGNORECASE)
_LATER_STEP = re.compile(r"((step|method|option) )?(\d{1,2}[.):]?|[b-z][.)])\s", re.IGNORECASE)
_FEWEST_WORDS, _LEADING_WORDS, _SENTENCE_WORDS, _STEP_WORDS = 20, 35, 55, 180


def extent(best: Statement, passages: Sequence[Passage], is_brief: bool) -> tuple[Statement, ...]:
    """The statement with what leads up to it, and on to the end of its steps or a few sentences."""
    if best.row and len(best.text.split()) > _FEWEST_WORDS / 2:
        return (best,)
    every = [one for passage in passages for one in passage.statements]
    at = every.index(best)
    first = _start(every, at, _LEADING_WORDS if is_brief else 2 * _LEADING_WORDS)
    return tuple(every[first : _end(every, first, at) + 1])


def whole_sentence(at: int, every: Sequence[Statement]) -> str:
    """A statement's text, with the start of its sentence if a line break has cut that off."""
    return f"{every[at - 1].text} {every[at].text}" if _runs_on(every, at) else every[at].text


def _start(every: list[Statement], best: int, leading_words: int) -> int:
    """Back to the first of its numbered steps, and on over what introduces it, up to a heading."""
    first, in_a_list = best, False
    for at in range(best, -1, -1):
        one = every[at]
        starts_line = not at or every[at - 1].ends_line
        if every[best].start - one.start > _STEP_WORDS or one.row:
            break
        if starts_line and _FIRST_STEP.match(one.text):
            first = at
            break
        in_a_list |= starts_line and bool(_LATER_STEP.match(one.text))
        if starts_line and (one.is_heading or not in_a_list) and not _runs_on(every, at):
            break
    start = every[first].start
    while first and (every[first - 1].is_heading or not _is_a_heading(every, first)):
        if every[first - 1].row or start - every[first - 1].start > leading_words:
            break
        first -= 1
    return first


def _end(every: list[Statement], first: int, best: int) -> int:
    last = best
    while last + 1 < len(every):
        in_steps = any(_STEP.match(one.text) for one in every[first : last + 1])
        goes_on = not every[last].ends_line or _runs_on(every, last + 1)
        is_a_step = (in_steps and goes_on) or bool(_STEP.match(every[last + 1].text))
        size = every[last].end - every[best].start
        is_complete = not (every[last].is_heading or every[last].text.endswith(":"))
        has_enough = is_complete and (in_steps or size > _FEWEST_WORDS) and not is_a_step
        if has_enough and _is_a_heading(every, last + 1):
            break
        if size > (_STEP_WORDS if is_a_step else _SENTENCE_WORDS):
            break
        last += 1
    return last


def _runs_on(every: Sequence[Statement], at: int) -> bool:
    """Whether a statement is the rest of a sentence, as after an icon or a stray line break."""
    before = every[at - 1]
    is_open = at > 0 and not before.is_heading and not before.row and before.text[-1] not in ".:!?"
    return is_open and not (_STEP.match(every[at].text) or every[at].is_heading or every[at].row)


def _is_a_heading(every: list[Statement], at: int) -> bool:
    return every[at].is_heading and not _STEP.match(every[at].text)
