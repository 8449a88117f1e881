"""Each figure of a page's sentences, with its own clause and its year."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal

from pagelens.analysis import implied_scales, numbers, phrases
from pagelens.analysis.figures import Figure, Setting
from pagelens.analysis.numbers import NUMBER_WORDS
from pagelens.index.page import Page
from pagelens.text.running_text import RunningText
from pagelens.text.statements import Statement
from pagelens.text.terms import FILLER

_ONES = "|".join(word for word, value in NUMBER_WORDS.items() if value < 10)
_SPELT = re.compile(
    rf"(?<!hundred )(?<!hundred and )(?<!-)\b(?P<first>{'|'.join(NUMBER_WORDS)})"
    rf"(?:(?<=ty)[- ](?P<second>{_ONES}))?"
    r"(?= (?:(?:business|working|calendar) )?(?:hour|day|week|month|year)s?\b)",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[ -]?((?:business |working |square )?"
    r"(?:[a-z]+s|day|week|month|year|people|staff|feet|k[gm]))\b"
)
_REFERENCE = re.compile(
    r"(\b(section|clause|article|note|item|page|table|figure|unit|part|schedule|exhibit|no\.)s?"
    r" (\d[\d.]*(,|,? and| to) )*|§ ?|\[[\d, ]*|[^\W\d]-?)$",
    re.IGNORECASE,
)
_A_CHANGE = re.compile(
    r"\b(by|up|down|(in|de)creased?|declined?|rose|fell|grew|(increase|decrease|growth) of)"
    r"( (approximately|about))? ?$",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"[,;](?!\s*\d{4}\b)|\b(and|or|but|which|while|whereas|compared|versus|vs|from|to)\b"
)
_CONTRAST = re.compile(r"\b(from|compared|versus|vs|prior|previous|last|earlier)\b", re.IGNORECASE)
_LIST_GLUE = re.compile(r"\s*,?\s*(and)?\s*")

_Placed = tuple[int, int, numbers.Amount]
"""An amount, after the characters at which it starts and ends."""


def prose_figures(page: Page, wanted: frozenset[str]) -> Iterator[Figure]:
    """Of the sentences that have any of the wanted keys."""
    mark = numbers.decimal_mark(page.content.text)
    for passage in page.passages:
        for statement in passage.statements:
            if not statement.row and not wanted.isdisjoint(phrases.keys(statement.text)):
                yield from _figures(page, statement, mark)


def _figures(page: Page, statement: Statement, mark: numbers.Mark | None) -> Iterator[Figure]:
    words = page.words[statement.start : statement.end]
    running = RunningText([word.text + word.after[:1] for word in words])
    text = running.text
    found = sorted(_amounts(text, mark)) if "\t" not in text else []
    if not found:
        return
    leads, trails = _clauses(text, found)
    # The subject and the sentence's end may go with every figure. Another's clause does not.
    setting = Setting(f"{leads[0]} , {text[found[-1][1] + len(trails[-1]) :]}")
    runs = _runs(text, found)
    labels, years = _labels(runs, leads, trails), _years(text, found, runs, leads, trails)
    for (start, end, amount), label, year in zip(found, labels, years, strict=True):
        if _A_CHANGE.search(text[:start]):
            continue
        word = _UNIT.match(text, end)
        unit = amount.unit or (word[1] if word and word[1] not in FILLER else "")
        yield Figure(
            page=page,
            words=tuple(statement.start + at for at in running.words_at(start, end)),
            value=amount.value,
            unit=unit,
            scale=amount.scale,
            label=label,
            group="",
            header="",
            year=year,
            passage=statement.text,
            setting=setting,
        )


def _amounts(text: str, mark: numbers.Mark | None) -> Iterator[_Placed]:
    dates = [m.span() for date in (phrases.FISCAL_YEAR, phrases.DAY) for m in date.finditer(text)]
    for match in numbers.FIGURE.finditer(text):
        at, amount = match.start("digits"), numbers.amount_of(match, mark)
        is_a_date = any(start <= at < end for start, end in dates)
        if amount is None or (not amount.unit and (is_a_date or _is_a_name(text, match))):
            continue
        # In a sentence a dash is seldom a minus, unless it touches the figure and nothing else.
        is_minus = re.search(r"(^|[\s(])[-−][^\s\d]*$", text[:at])
        # Likewise brackets, unless they come after the currency: "$(5)" but "ninety (90)".
        is_bracketed = numbers.is_currency(amount.unit) and re.search(r"\S\($", match["before"])
        value = abs(amount.value) * (-1 if is_minus or is_bracketed else 1)
        scale = amount.scale or implied_scales.of_listed_sum(text, match)
        yield *match.span(), amount._replace(value=value, scale=scale)
    for match in _SPELT.finditer(text):
        count = sum(NUMBER_WORDS[word.lower()] for word in match.groups() if word)
        yield *match.span(), numbers.Amount(Decimal(count))


def _is_a_name(text: str, match: re.Match[str]) -> bool:
    """As in "Section 4", "GPT-4", "2nd", or the number that a clause starts with."""
    starts_a_clause = match.start() == 0 and re.match(r"\.? [A-Z]", text[match.end() :])
    is_joined = re.match(r"[^\W\d]", text[match.end() :])
    return bool(_REFERENCE.search(text[: match.start("digits")]) or starts_a_clause or is_joined)


def _clauses(text: str, found: list[_Placed]) -> tuple[list[str], list[str]]:
    """What leads up to each figure, and what follows it before the next clause starts."""
    leads, trails = [text[: found[0][0]]], []
    for (_, end, _), (start, _, _) in itertools.pairwise(found):
        cut = _BREAK.search(text, end, start)
        trails.append(text[end : cut.start() if cut else end])
        leads.append(text[cut.start() if cut else end : start])
    rest = text[found[-1][1] :]
    return leads, [*trails, re.split(r"[,;](?!\s*(and )?\d{4}\b)", rest)[0]]


def _runs(text: str, found: list[_Placed]) -> list[range]:
    """Figures that are listed together, as in "$1, $2 and $3"."""
    starts = [
        at
        for at in range(len(found))
        if at == 0 or not _LIST_GLUE.fullmatch(text, found[at - 1][1], found[at][0])
    ]
    return list(itertools.starmap(range, itertools.pairwise([*starts, len(found)])))


def _labels(runs: list[range], leads: list[str], trails: list[str]) -> list[str]:
    """A figure with no words of its own, as in "up from $41 million", is of the one before."""
    labels: list[str] = []
    for run in runs:
        own = phrases.without_dates(f"{leads[run[0]]} {trails[run[-1]]}")
        is_bare = not set(phrases.keys(_CONTRAST.sub("", own))) - phrases.ASKING - {"up", "down"}
        labels += [labels[-1] if is_bare and labels else " ".join(own.split())] * len(run)
    return labels


def _years(
    text: str, found: list[_Placed], runs: list[range], leads: list[str], trails: list[str]
) -> list[int | None]:
    every = phrases.years_in(text)
    years: list[int | None] = []
    for run in runs:
        lead, trail = leads[run[0]], trails[run[-1]]
        if len(run) > 1:
            # "was $1, $2 and $3 in 2015, 2016 and 2017" pairs them off in order.
            after = text[found[run[-1]][1] : found[run.stop][0] if run.stop < len(found) else None]
            listed = phrases.years_in(after) or phrases.years_in(lead) or every
            years += listed if len(listed) == len(run) else [None] * len(run)
            continue
        own = phrases.years_in(trail) or phrases.years_in(lead)
        if not own and len(set(every)) == 1 and not (years and _CONTRAST.search(lead + trail)):
            own = every
        years.append(own[0] if len(set(own)) == 1 else None)
    return years
