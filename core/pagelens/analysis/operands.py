"""Gathers a calculation's operands, combines them, and doubts those that do not go together."""

import contextlib
import re
import string
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pagelens.analysis import formulas, numbers, phrases
from pagelens.analysis.figures import Figure
from pagelens.analysis.line_items import Found
from pagelens.analysis.results import Kind, Operand
from pagelens.analysis.sources import cite
from pagelens.analysis.wordings import Operator
from pagelens.text.terms import terms

_NAME_WORDS = 12
_SYMBOL = re.compile(r"[A-Z]\d*")
_WORDING: dict[Operator, tuple[str, str]] = {
    "gap": ("abs({0} - {1})", "difference between {0} and {1}"),
    "minus": ("{0} - {1}", "{0} less {1}"),
    "relative": ("({0} - {1}) / {1}", "{0} against {1}"),
    "shortfall": ("({0} - {1}) / {0}", "shortfall of {1} against {0}"),
    "share": ("{0} / {1}", "{0} as a share of {1}"),
    "ratio": ("{0} / {1}", "ratio of {0} to {1}"),
    "change": ("{0} - {1}", "change in {0}"),
    "fall": ("{1} - {0}", "fall in {0}"),
    "growth": ("({0} - {1}) / {1}", "growth of {0}"),
    "percent change": ("({0} - {1}) / {1}", "percentage change in {0}"),
    "cagr": ("({0} / {1}) ** (1 / {years}) - 1", "compound annual growth of {0}"),
    "sum": ("{sum}", "sum of {all}"),
    "mean": ("({sum}) / {count}", "average of {all}"),
    "highest": ("max({list})", "highest of {all}"),
    "lowest": ("min({list})", "lowest of {all}"),
}
_FROM_A_BASE: list[Operator] = ["relative", "growth", "percent change", "cagr"]
_IN_POINTS: dict[Operator, Operator] = {
    "relative": "minus",
    "shortfall": "minus",
    "growth": "change",
}
"""What these come to between figures that are percentages already."""
_KINDS: dict[Operator, Kind] = {
    **dict.fromkeys(_FROM_A_BASE, "percent"),
    "shortfall": "percent",
    "share": "percent",
    "ratio": "ratio",
    "highest": "highest",
    "lowest": "lowest",
}


class Term(NamedTuple):
    formula: str
    """A symbol, or in brackets."""
    kind: Kind
    name: str


class Operands:
    def __init__(self) -> None:
        self.figures: dict[str, Figure] = {}
        """By symbol, for the operands that are on a page."""
        self._all: dict[object, Operand] = {}

    def add(self, found: Found, asked: str = "") -> Term:
        """A cell that is used twice is one operand."""
        figure, doubt = found
        name = _name(figure, asked)
        if figure.is_ambiguous:
            doubt = doubt or "Its point may be a decimal point, or may group thousands."
        operand = self._kept(
            (figure.page, figure.words),
            Operand(
                symbol="",
                name=name,
                period=str(figure.year or ""),
                value=f"{figure.value + 0:f}",
                unit=figure.unit,
                scale=figure.scale or 1,
                citation=cite(figure.page, figure.words, figure.passage),
                doubt=doubt,
            ),
        )
        self.figures[operand.symbol] = figure
        if doubt:
            self._doubt([operand.symbol], doubt)
        return Term(operand.symbol, "percent" if figure.unit == "%" else "amount", name)

    def add_missing(self, name: str, year: int | None, is_nil: bool) -> Term:
        title = name[0].upper() + name[1:]
        operand = Operand("", title, str(year or ""), None, doubt="No such line was found.")
        if is_nil:
            operand = replace(operand, name=f"{title} (no such line)", value="0", doubt=None)
        return Term(self._kept((name, year), operand).symbol, "amount", name)

    def combined(self, operator: Operator, parts: Sequence[Term], years: int = 0) -> Term:
        kinds = {part.kind for part in parts}
        if operator == "below":
            operator = "minus"
        elif kinds == {"percent"}:
            operator = _IN_POINTS.get(operator, operator)
        kind = _KINDS.get(operator, parts[0].kind)
        if kind == "percent" and operator in ("gap", "minus", "change", "fall"):
            kind = "points"
        texts, names = [part.formula for part in parts], [part.name for part in parts]
        self._compare(texts, operator, is_mixed=len(kinds) > 1, is_over_time=years > 0)
        if operator in _FROM_A_BASE:
            self._check_base(*texts)
        formula, name = _WORDING[operator]
        if operator in ("gap", "minus") and names[0] == names[1]:
            name = "difference in {0}"
        formula = formula.format(
            *texts, sum=" + ".join(texts), list=", ".join(texts), count=len(texts), years=years
        )
        return Term(
            f"({formula})", kind, name.format(*names, all=" and ".join(dict.fromkeys(names)))
        )

    def check_months(self, asked: set[str]) -> None:
        """A balance at 30 June is not the year's closing one."""
        dated = [
            phrases.months_in(figure.header) or phrases.months_in(figure.setting.around)
            for figure in self.figures.values()
        ]
        if any(dated) and not asked <= set().union(*dated):
            self._doubt(list(self.figures), "This is not of the date that the question names.")

    def checked(self) -> tuple[Operand, ...]:
        """An operand that was not found takes the others' unit and scale, to be typed in."""
        found = [one for one in self._all.values() if one.citation and one.unit != "%"]
        if len({one.unit for one in found if numbers.is_currency(one.unit)}) > 1:
            self._doubt([one.symbol for one in found], "The figures are in different currencies.")
        if any(one.scale > 1 for one in found):
            bare = [s for s, f in self.figures.items() if f.row and not f.scale and f.unit != "%"]
            self._doubt(bare, "Its table gives no scale, and another figure has one.")
        return tuple(
            one
            if one.citation or not found
            else replace(one, unit=found[0].unit, scale=found[0].scale)
            for one in self._all.values()
        )

    def _kept(self, identity: object, operand: Operand) -> Operand:
        turn, letter = divmod(len(self._all), 26)
        symbol = string.ascii_uppercase[letter] + (str(turn + 1) if turn else "")
        return self._all.setdefault(identity, replace(operand, symbol=symbol))

    def _compare(
        self, texts: Sequence[str], operator: Operator, is_mixed: bool, is_over_time: bool
    ) -> None:
        """Figures that are set against each other must be of a kind."""
        symbols = [text.strip("()") for text in texts]
        figures = [self.figures[symbol] for symbol in symbols if symbol in self.figures]
        if is_mixed and operator != "ratio":
            self._doubt(_SYMBOL.findall(" ".join(texts)), "The figures are not of one kind.")
        if len(figures) < len(symbols):
            return
        units = {tuple(terms(one.unit)) or one.unit for one in figures}
        is_all_tabled = all(one.row for one in figures)
        if operator != "ratio" and len(units - ({""} if is_all_tabled else set())) > 1:
            self._doubt(symbols, "The figures are in different units.")
        if operator == "share" and figures[1].unit == "%":
            self._doubt(symbols, "These are shares already.")
        if is_over_time and len({(one.setting, _row_of(one)) for one in figures}) > 1:
            labels = {phrases.keys(phrases.without_dates(one.label)) for one in figures}
            self._doubt(symbols * (len(labels) > 1), "The years' figures have different labels.")

    def _check_base(self, now: str, base: str) -> None:
        """From -10 to 70 would come out as -800%. Either side may be a whole formula."""
        values = {one.symbol: one.in_ones for one in self._all.values() if one.value is not None}
        with contextlib.suppress(KeyError, ArithmeticError):
            if formulas.evaluate(base, values) < 0 < formulas.evaluate(now, values):
                self._doubt(_SYMBOL.findall(base), "Growth from below zero has no percentage.")

    def _doubt(self, symbols: Sequence[str], doubt: str) -> None:
        for identity, one in self._all.items():
            if one.symbol in symbols and not one.doubt:
                self._all[identity] = replace(one, doubt=doubt)


def in_reading_order(formula: str, operands: Sequence[Operand]) -> tuple[str, tuple[Operand, ...]]:
    """Lettered afresh, so that the formula starts with A."""
    used = dict.fromkeys(_SYMBOL.findall(formula))
    letters = {old: one.symbol for old, one in zip(used, operands, strict=False)}
    by_symbol = {one.symbol: one for one in operands}
    return (
        _SYMBOL.sub(lambda match: letters[match[0]], formula),
        tuple(replace(by_symbol[old], symbol=new) for old, new in letters.items()),
    )


def _row_of(figure: Figure) -> object:
    """Where the years run down the table, its column."""
    return figure.header if phrases.years_in(figure.label) or not figure.row else figure.label


def _name(figure: Figure, asked: str) -> str:
    """The page's own label, with the group and the column where the question names them."""
    if figure.row is None:
        said = set(phrases.keys(asked)) - phrases.ASKING
        words = figure.label.split()
        hits = [at for at, word in enumerate(words) if said & set(phrases.keys(word))]
        return " ".join(words[hits[0] : hits[-1] + 1] if hits else words[-_NAME_WORDS:]).strip(
            ",:;"
        )
    said = set(phrases.keys(asked))
    group = (
        figure.group
        if said & set(phrases.keys(figure.group)) - set(phrases.keys(figure.label))
        else ""
    )
    return ", ".join(filter(None, [group, figure.label, "" if figure.year else figure.header]))
