"""Where a candidate answer starts and ends. The models' spans are often a little off."""

import re

from pagelens.answering.quotes import Quote, occurrences
from pagelens.text.terms import YEAR

_CELL_WORDS = 6
_AND = r"(?:,? and |, )"
_FIGURE = r"[$€£]?\(?\d+(?:[.,]\d+)*\)?(?:%| percent| [mb]illion| thousand)?"
_YEARS = re.compile(rf"{YEAR.pattern}(?:{_AND}(?:fiscal )?{YEAR.pattern})+")
_FIGURES = re.compile(rf"{_FIGURE}(?:{_AND}{_FIGURE})+")


def bounded(quote: Quote, question: str) -> Quote:
    return _whole_cell(quote) if quote.statements[0].row else _of_the_year(quote, question)


def _whole_cell(quote: Quote) -> Quote:
    """Part of a short cell, such as a figure without its unit, stands for the cell."""
    row, words = quote.statements[0].row, quote.answer_words
    for cell in row.cells if row and words else ():
        if (
            words
            and cell.start <= words.start
            and words.stop <= cell.end <= cell.start + _CELL_WORDS
        ):
            return Quote(quote.ranked, quote.statements, range(cell.start, cell.end))
    return quote


def _of_the_year(quote: Quote, question: str) -> Quote:
    """In "$5, $6 and $8 million for 2015, 2016 and 2017", each year has the figure in its place."""
    statement, asked = quote.statements[0], set(YEAR.findall(question))
    series = [YEAR.findall(run) for run in _YEARS.findall(statement.text)]
    if len(asked) != 1 or len(series) != 1 or not asked <= set(series[0]):
        return quote
    for run in _FIGURES.findall(statement.text):
        figures = re.split(_AND, run)
        is_quoted = quote.answer in run or any(figure in quote.answer for figure in figures)
        if len(figures) == len(series[0]) and is_quoted and not YEAR.search(run):
            places = occurrences(figures[series[0].index(*asked)], quote.ranked)
            return next((place for place in places if statement in place.statements), quote)
    return quote
