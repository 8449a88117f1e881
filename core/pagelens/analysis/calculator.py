"""Decides whether a question is a calculation, and which reading of it the pages bear out."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from pagelens.analysis import formulas, instructions, numbers, operations, phrases
from pagelens.analysis.calculating import worked_out
from pagelens.analysis.figure_search import Wanted, agree, find_together
from pagelens.analysis.glossary import Glossary, Item, Measure
from pagelens.analysis.line_items import LineItems
from pagelens.analysis.naming import AVERAGE, MARGIN, Names
from pagelens.analysis.operands import Operands, Term, in_reading_order
from pagelens.analysis.operations import Node, Operation, Quantity
from pagelens.analysis.results import Calculation, Form
from pagelens.analysis.sources import Sources
from pagelens.analysis.superlatives import superlative
from pagelens.analysis.wordings import Operator
from pagelens.analysis.working import MOST_NARROWING_WORDS, UnreadableError, Working

_MOST_READINGS = 16
_FRACTION_DECIMALS = 3
_FIGURE_WORDS = 6
_RELATIVE: dict[Operator, Operator] = {
    "change": "growth",
    "fall": "growth",
    "minus": "relative",
    "below": "shortfall",
}
_NOT_A_FIGURE = re.compile(
    r"^\W*(why|who|when|where|explain|describe|how (?!much|many|fast|large|big)"
    r"(?!(did|has|have) .* (change|grow|move)\w*( (from|between|in|over|since)\b|$))"
    r"|(is|are|was|were|does|do|did|has|have|should|will) )"
    r"|\b(define[sd]?|definition|means?|drove|drivers?|caused?|reasons?|factors?)\b(?! of \w+ and)",
    re.IGNORECASE,
)


class Calculator:
    """For one question. Making it reads no page, so other questions lose no time."""

    def __init__(self, question: str, sources: Sources, glossary: Glossary) -> None:
        self._asked = instructions.read(question)
        self._sources = sources
        self._defined: dict[str, str] = {}
        names = Names(glossary)
        for name, words in self._asked.definitions:
            bare = phrases.without_dates(name)
            named = names.named(bare)
            key = named.key if named and not named.rest else name
            glossary = glossary if key in glossary else {key: Measure((bare,), "")} | glossary
            self._defined[key] = words
        self._names = Names(glossary) if self._defined else names
        self._items = LineItems(sources, glossary)
        sentence, *others = self._asked.sentences
        every = (
            operations.readings(self._with_ratio(sentence))
            if not others and not _NOT_A_FIGURE.search(sentence)
            else ()
        )
        self._readings = list(itertools.islice(every, _MOST_READINGS))

    def _with_ratio(self, sentence: str) -> str:
        """People say "debt to assets", and leave "ratio" out."""
        sides = [
            Quantity(side) for side in re.split(r"[- ]to[- ]", phrases.without_dates(sentence))
        ]
        is_a_ratio = len(sides) == 2 and all(
            self._names.named(side.text) and not self._narrowing(side) for side in sides
        )
        return f"{sentence} ratio" if is_a_ratio and "ratio" not in sentence.lower() else sentence

    def first_choice(self) -> Calculation | None:
        """What answers the question ahead of the reader, or shows why nothing does."""
        if not any(map(self._needs_working, self._readings)) or self._best is None:
            return None
        node, calculation = self._best
        if isinstance(node, Operation):
            is_stated = node.operator == "cagr" and self._is_printed("cagr", calculation)
            is_first = calculation.result and self._needs_working(node) and not is_stated
            return calculation if is_first else None
        if self._asked.wants_working or not self._is_a_measure(node):
            is_plain = calculation.result or not self._narrowing(node)
            is_derived = is_plain and len(calculation.operands) > 1
            return (
                calculation
                if is_derived or (self._asked.wants_working and calculation.result)
                else None
            )
        return self._as_stated(node, calculation)

    def second_choice(self, read: str | None) -> Calculation | None:
        """What there is to offer where the reader found nothing, or misread a statement."""
        if read is not None:
            return self._line_unlike(read)
        if self._readings and (found := superlative(self._asked.sentences[0], self._sources)):
            return found
        if self._best is None:
            return None
        node, calculation = self._best
        is_worked = isinstance(node, Operation) or (
            self._is_a_measure(node) and not self._narrowing(node)
        )
        return calculation if calculation.result or is_worked else None

    def _line_unlike(self, read: str) -> Calculation | None:
        """Asked for the revenue, a reader may give the unearned revenue, or one segment's."""
        node, sources = next(iter(self._readings), None), self._sources
        named = self._names.named(node.text) if isinstance(node, Quantity) else None
        entry = self._names.glossary[named.key] if named else None
        if not isinstance(node, Quantity) or not isinstance(entry, Item) or self._narrowing(node):
            return None
        # "What is goodwill?" may want a definition, and "the dividend" the amount per share.
        if node.year is None or len(read.split()) > _FIGURE_WORDS or " per " in read:
            return None
        documents = sources.documents_named(phrases.keys(node.text))
        lines = self._items.find(entry, node.year, documents)
        if len(lines) != 1 or lines[0].doubt or not self._best:
            return None
        said = [numbers.amount_of(match, None) for match in numbers.FIGURE.finditer(read)]
        figure = lines[0].figure
        agrees = (
            agree(figure, replace(figure, value=one.value, scale=one.scale or figure.scale))
            for one in said
            if one
        )
        return self._best[1] if said and self._best[1].result and not any(agrees) else None

    def _needs_working(self, node: Node) -> bool:
        """A report often states a line item or last year's growth, and the reader can quote it."""
        if isinstance(node, Quantity):
            named = self._names.named(node.text)
            entry = self._names.glossary[named.key] if named else None
            may_be_derived = (
                isinstance(entry, Item) and entry.otherwise and not self._narrowing(node)
            )
            return bool(
                named and (self._asked.wants_working or may_be_derived or self._is_a_measure(node))
            )
        has_both_years = len(set(phrases.years_in(self._asked.sentences[0]))) > 1
        return self._asked.wants_working or node.years != 1 or has_both_years

    def _narrowing(self, quantity: Quantity) -> frozenset[str]:
        named = self._names.named(quantity.text)
        return self._sources.beyond_names(named.rest) if named else frozenset()

    def _is_a_measure(self, quantity: Quantity) -> bool:
        named = self._names.named(quantity.text)
        return bool(named and (self._names.is_measure(named.key) or MARGIN in named.rest))

    @cached_property
    def _best(self) -> tuple[Node, Calculation] | None:
        """The first reading with a result, else the one with the least doubt."""
        doubted = []
        for node, calculation in self._calculations():
            if calculation.result:
                return node, calculation
            if any(one.citation for one in calculation.operands):
                doubted.append((node, calculation))
        return min(doubted, key=lambda pair: _share_in_doubt(pair[1]), default=None)

    def _calculations(self) -> Iterator[tuple[Node, Calculation]]:
        operated = [node for node in self._readings if isinstance(node, Operation)]
        for node in self._readings:
            if isinstance(node, Operation):
                continue
            is_named = self._names.named(node.text) and "% of" not in node.text
            # "Change in sales" is no kind of sales, though "growth rate" may be a measure's name.
            most_words = 0 if operated else MOST_NARROWING_WORDS
            if is_named and len(self._narrowing(node) - {AVERAGE, MARGIN}) <= most_words:
                calculation = self._worked(node)
                yield from [(node, calculation)] if calculation else []
            elif operated and _may_be_one_label(operated[0]):
                calculation = self._worked(node, as_stated=True)
                if calculation and calculation.result:
                    return
        for as_stated in (False, True):
            for node in operated:
                if not as_stated or any(map(self._is_a_measure, _quantities(node))):
                    calculation = self._worked(self._as_a_percentage(node), as_stated)
                    yield from [(node, calculation)] if calculation else []

    def _as_a_percentage(self, node: Operation) -> Operation:
        relative = _RELATIVE.get(node.operator) if self._asked.as_percent else None
        return node._replace(operator=relative or node.operator)

    def _worked(self, node: Node, as_stated: bool = False) -> Calculation | None:
        working = Working(self._sources, self._names, self._items, self._defined, as_stated)
        try:
            term = working.term(node)
        except UnreadableError:
            return None
        # The "k = 5" of a question reads as a definition, and works out without any page.
        if not working.operands.figures:
            return None
        is_a_look_up = term.formula.strip("()") == "A"
        is_loose = is_a_look_up and (as_stated or not self._asked.wants_working)
        if working.unused or (self._asked.as_percent and term.kind in ("amount", "days")):
            return None
        if is_loose and not any(figure.row for figure in working.operands.figures.values()):
            return None
        working.operands.check_months(phrases.months_in(self._asked.sentences[0]))
        return self._calculation(term, working.operands)

    def _calculation(
        self, term: Term, gathered: Operands, decimals: int | None = None
    ) -> Calculation:
        asked, kind = self._asked, term.kind
        formula, operands = in_reading_order(formulas.tidy(term.formula), gathered.checked())
        decimals = decimals if asked.decimals is None else asked.decimals
        if kind == "ratio" and asked.as_percent:
            kind = "percent"
        elif (
            kind == "percent"
            and not asked.as_percent
            and (asked.decimals or 0) >= _FRACTION_DECIMALS
        ):
            kind = "ratio"
        if len({one.period for one in operands}) > 1 and kind in ("highest", "lowest"):
            operands = tuple(replace(one, name=f"{one.name}, {one.period}") for one in operands)
        name = term.name[:1].upper() + term.name[1:]
        form = Form(kind, decimals, asked.scale)
        return worked_out(Calculation(name, formula, operands, form))

    def _as_stated(self, measure: Quantity, calculation: Calculation) -> Calculation | None:
        """A company may define a measure its own way. Asked plainly, its own figure is meant."""
        said = frozenset(phrases.keys(measure.text))
        year = measure.year or max(
            (int(o.period) for o in calculation.operands if o.period), default=None
        )
        wanted = Wanted(said, year=year, documents=self._sources.documents_named(said))
        (found,) = find_together([wanted], self._sources)
        is_percent = calculation.form.kind == "percent"
        if not found or found.doubt or (found.figure.unit == "%") != is_percent:
            is_narrowed = self._narrowing(measure) - {MARGIN}
            return None if not calculation.result and (found or is_narrowed) else calculation
        decimals = max(0, -int(found.figure.value.as_tuple().exponent))
        rounded = worked_out(
            replace(calculation, form=replace(calculation.form, decimals=decimals))
        )
        if rounded.result and Decimal(re.sub(r"[^\d.-]", "", rounded.result)) == found.figure.value:
            return rounded
        if found.figure.row is None:
            return calculation if calculation.result else None
        stated = Operands()
        term = stated.add(found)._replace(kind=calculation.form.kind)
        return self._calculation(term._replace(name=f"{term.name}, as stated"), stated, decimals)

    def _is_printed(self, word: str, calculation: Calculation) -> bool:
        cited = (one.citation.passage.lower() for one in calculation.operands if one.citation)
        return not self._asked.wants_working and any(word in passage for passage in cited)


def _quantities(node: Node) -> Iterator[Quantity]:
    if isinstance(node, Quantity):
        yield node
    else:
        yield from itertools.chain.from_iterable(map(_quantities, node.parts))


def _may_be_one_label(node: Operation) -> bool:
    """As "total technology and content" may be, which then is no sum."""
    return node.operator in ("sum", "mean") and not node.years


def _share_in_doubt(calculation: Calculation) -> float:
    return sum(bool(one.doubt) for one in calculation.operands) / len(calculation.operands)
