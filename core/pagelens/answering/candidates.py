"""Possible answers to a question of fact. Each is words on a page, so none can be invented.

They come from the reader's answer, from the checker's best spans, and from table look-up.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagelens.answering.boundaries import bounded
from pagelens.answering.premises import lacks_the_title
from pagelens.answering.quotes import Quote, occurrences
from pagelens.errors import check_stop
from pagelens.models.checker import Checker, Spans
from pagelens.retrieval.ranked import RankedPassage
from pagelens.retrieval.subjects import unnamed
from pagelens.text.terms import FILLER, pieces, spelling, terms

_CHECKED_PASSAGES = 6
_CHECKED_TABLES = 2
_BEHIND = 4.0
"""In log odds. A passage that trails the best by more all but never holds the answer."""
_LEAST_MARGIN = -8.0
_SPANS_A_PASSAGE = 3
_MOST_OCCURRENCES = 3
_LEAST_CELL_MATCH = 0.25
_WHERE_TO_LOOK = re.compile(
    r" ?\b((as )?(mentioned|shown|stated|listed) )?(according to|based on|in|on|from) "
    r"(th(e|is|ese) (\w+ )?(document|report|paper|pdf|slides?|page|chart|figure|table|guidebook)"
    r"|(page|slide|figure|table) \d+)\b( of the document)?,?",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(
    r"\b(what|whats|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Candidate:
    quote: Quote
    text: str
    margin: float
    """How far the checker prefers it to "no answer"."""
    cell_match: float
    """How well the question names its table cell, or 0."""


def worth_checking(passages: Sequence[RankedPassage]) -> list[RankedPassage]:
    """The best, and the tables with the best-named cells, which the selector underrates."""
    best = [one for one in passages[:_CHECKED_PASSAGES] if one.score >= passages[0].score - _BEHIND]
    others = [one for one in passages[len(best) :] if one.cell and one.cell.match > 0.6]
    others.sort(key=lambda one: -one.cell.match if one.cell else 0)
    return [*best, *others[:_CHECKED_TABLES]]


def candidates(
    question: str,
    reading: str,
    passages: Sequence[RankedPassage],
    checker: Checker,
    only_the_reading: bool,
    stop: threading.Event | None,
) -> list[Candidate]:
    asked, found = set(terms(question)), []
    for ranked in passages:
        check_stop(stop)
        if lacks_the_title(unnamed(question, ranked.subject), ranked.passage.text):
            continue
        spans = checker.spans(as_full_question(ranked.addressed(question)), ranked.passage.text)
        quotes = _reading_quotes(reading, asked, ranked)
        if not only_the_reading:
            quotes += [*_span_quotes(spans, ranked), *_cell_quotes(ranked)]
        by_place: dict[range | None, Candidate] = {}
        for rough in sorted(quotes, key=lambda one: _margin(spans, one)):
            quote = bounded(rough, question)
            margin = max(_margin(spans, rough), _margin(spans, quote))
            by_place[quote.answer_words] = Candidate(
                quote, quote.answer, margin, _cell_match(quote)
            )
        found += [one for one in by_place.values() if _says_something(one, question)]
    return found


def is_same(one: str, other: str) -> bool:
    """Whether one answer is the other, or the other with a few more words."""
    short, long = sorted((_stems(one), _stems(other)), key=len)
    return bool(short) and short <= long and len(long) <= 2 * len(short) + 2


def _stems(text: str) -> set[str]:
    return set(spelling(" ".join(word for word in pieces(text) if word not in FILLER) or text))


def as_full_question(question: str) -> str:
    """The checker was trained on whole questions, and people also type "net sales 2016"."""
    question = _WHERE_TO_LOOK.sub("", question).strip("?., ") or question
    if not _QUESTION_WORD.search(question):
        return f"What is the {question}?"
    return f"{question[:1].upper()}{question[1:]}?"


def _reading_quotes(reading: str, asked: set[str], ranked: RankedPassage) -> list[Quote]:
    """Where the passage says the reader's answer, else what that adds to the question, else its
    first figure."""
    words = reading.split()
    added = [at for at, word in enumerate(words) if set(terms(word)) - asked]
    forms = [reading]
    if added:
        figures = [words[at] for at in added if any(map(str.isdigit, words[at]))]
        forms += [" ".join(words[added[0] : added[-1] + 1]), *figures[:1]]
    places = (list(occurrences(form, ranked)) for form in forms)
    return next(filter(None, places), [])[:_MOST_OCCURRENCES]


def _span_quotes(spans: Spans, ranked: RankedPassage) -> Iterator[Quote]:
    passage = ranked.passage
    for start, end in spans.best(_SPANS_A_PASSAGE):
        if spans.margin(start, end) < _LEAST_MARGIN:
            return
        statement, at = [(one, at) for one, at in passage.offsets() if at <= start + 1][-1]
        if statement.text.endswith(".") or statement.row:
            end = min(end, at + len(statement.text))
        places = list(occurrences(passage.text[start:end], ranked))
        yield from [quote for quote in places if statement in quote.statements][:1]


def _cell_quotes(ranked: RankedPassage) -> Iterator[Quote]:
    if ranked.cell and ranked.cell.match >= _LEAST_CELL_MATCH:
        statement, cell = ranked.cell.statement, ranked.cell.cell
        yield Quote(ranked, (statement,), range(cell.start, cell.end))


def _says_something(candidate: Candidate, question: str) -> bool:
    """Not punctuation, the page's number, or an echo of a question that offers no choice."""
    text, page = candidate.text, candidate.quote.ranked.page
    is_an_echo = terms(text) and set(terms(text)) <= set(terms(question)) and " or " not in question
    is_page_number = candidate.quote.statements[0].text == page.transcript.label(page.index)
    return any(map(str.isalnum, text)) and not is_an_echo and not is_page_number


def _margin(spans: Spans, quote: Quote) -> float:
    statement = quote.statements[0]
    start = next(at for one, at in quote.ranked.passage.offsets() if one is statement)
    within = quote.ranked.passage.text.find(quote.answer.split("\n")[0], start)
    if within < 0:
        return spans.margin(start, start + len(statement.text))
    return spans.margin(within, within + len(quote.answer))


def _cell_match(quote: Quote) -> float:
    named, words = quote.ranked.cell, quote.answer_words
    is_inside = named and words and named.cell.start <= words.start < words.stop <= named.cell.end
    return named.match if named and is_inside else 0.0
