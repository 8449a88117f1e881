"""Turns one reading of a question into a formula over operands from the pages."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pagelens.analysis import formulas, operations, phrases
from pagelens.analysis.figure_search import Wanted, find_together
from pagelens.analysis.glossary import FUNCTIONS, Item
from pagelens.analysis.line_items import LineItems
from pagelens.analysis.naming import AVERAGE, MARGIN, Named, Names
from pagelens.analysis.operands import Operands, Term
from pagelens.analysis.operations import Node, Operation, Quantity
from pagelens.analysis.phrases import keys
from pagelens.analysis.sources import Sources

MOST_NARROWING_WORDS = 3


class UnreadableError(Exception):
    """This reading makes no sense of the question, or of these pages."""


class _Place(NamedTuple):
    year: int | None
    documents: frozenset[int]
    narrowing: frozenset[str] = frozenset()

    def before(self, years: int = 1) -> "_Place":
        if self.year is None:
            raise UnreadableError
        return self._replace(year=self.year - years)


class Working:
    def __init__(
        self,
        sources: Sources,
        names: Names,
        items: LineItems,
        defined: Mapping[str, str],
        as_stated: bool = False,
    ) -> None:
        """`defined` has the question's own formulas in words, by the key that each replaces.
        With `as_stated`, a measure is looked for by its name, and not calculated."""
        self._as_stated = as_stated
        self.operands = Operands()
        self.unused = set(defined)
        self._sources, self._names, self._items = sources, names, items
        self._defined = dict(defined)

    def term(self, node: Node) -> Term:
        if isinstance(node, Quantity):
            return self._quantities([node])[0]
        leaves = [part for part in node.parts if isinstance(part, Quantity)]
        found = iter(self._quantities(leaves))
        terms = [next(found) if isinstance(p, Quantity) else self.term(p) for p in node.parts]
        if len({term.formula.strip("()") for term in terms}) < len(terms):
            raise UnreadableError
        return self.operands.combined(node.operator, terms, node.years)

    def named(self, text: str) -> Named | None:
        """A text that says much besides a name only happens to hold it."""
        named = None if self._as_stated else self._names.named(text)
        rest = self._sources.beyond_names(named.rest) if named else frozenset()
        return Named(named.key, rest) if named and len(rest) <= MOST_NARROWING_WORDS else None

    def _quantities(self, quantities: Sequence[Quantity]) -> list[Term]:
        """From the statements where the glossary knows them, else from wherever they are named."""
        said = [frozenset(keys(one.text)) for one in quantities]
        named = _shared(
            [self.named(one.text) for one in quantities], said, self._names, self._sources.own_names
        )
        places = [
            self._place(one, name, own)
            for one, name, own in zip(quantities, named, said, strict=True)
        ]
        terms = [
            name and self._from_the_glossary(name, place)
            for name, place in zip(named, places, strict=True)
        ]
        # The glossary may sign a line otherwise than the page does, so one line takes one route.
        routes = set(zip(named, map(bool, terms), strict=True))
        if len(routes) > len(set(named)):
            raise UnreadableError
        wanted = {
            at: Wanted(own, frozenset().union(*said) - own, *places[at][:2])
            for at, own in enumerate(said)
            if not terms[at]
        }
        for at, found in zip(
            wanted, find_together(list(wanted.values()), self._sources), strict=True
        ):
            if found is None:
                raise UnreadableError
            terms[at] = self.operands.add(found, quantities[at].text)
        return [term for term in terms if term]

    def _place(self, quantity: Quantity, named: Named | None, said: frozenset[str]) -> _Place:
        place = _Place(quantity.year, self._sources.documents_named(said))
        if place.year is None and named:
            statements = [
                *self._items.statements("income", place.documents)[:1],
                *self._items.statements("balance", place.documents)[:1],
            ]
            place = place._replace(year=max((y for s in statements for y in s.years), default=None))
        if place.year is None and quantity.years_back:
            (latest,) = find_together([Wanted(said, documents=place.documents)], self._sources)
            place = place._replace(year=latest.figure.year if latest else None)
        return place.before(quantity.years_back) if quantity.years_back else place

    def _from_the_glossary(self, named: Named, place: _Place) -> Term | None:
        """None leaves it to be looked for by its own words."""
        entry, key = self._names.glossary[named.key], named.key
        is_an_amount = isinstance(entry, Item) or entry.kind == "amount"
        if is_an_amount and MARGIN in named.rest:
            place = place._replace(narrowing=named.rest - {MARGIN})
            parts = [self._entry(key, place), self._entry("revenue", place)]
            return self.operands.combined("share", parts)._replace(name=f"{parts[0].name} margin")
        if is_an_amount and named.rest == {AVERAGE} and _is_a_balance(entry):
            parts = [self._entry(key, place), self._entry(key, place.before())]
            return self.operands.combined("mean", parts)._replace(name=f"average {parts[0].name}")
        if isinstance(entry, Item) and key not in self._defined:
            is_there = self._items.find(entry, place.year, place.documents) or (
                entry.otherwise and self._items.lacks(entry, place.year, place.documents)
            )
            if named.rest or not is_there:
                return None
        return self._entry(key, place._replace(narrowing=named.rest))

    def _entry(self, key: str, place: _Place, is_optional: bool = False) -> Term:
        entry = self._names.glossary[key]
        name = entry.names[0]
        if key in self._defined:
            kind = None if isinstance(entry, Item) or not entry.formula else entry.kind
            term = self._as_defined(key, place)
            return term._replace(kind=kind or term.kind, name=name)
        if not isinstance(entry, Item):
            return Term(self._formula(entry.formula, place), entry.kind, name)
        if place.narrowing:
            own = place.narrowing | frozenset(keys(name))
            wanted = Wanted(own, year=place.year, documents=place.documents)
            found = [one for one in find_together([wanted], self._sources) if one]
            if entry.is_cost:
                found = [
                    f._replace(figure=replace(f.figure, value=abs(f.figure.value))) for f in found
                ]
        else:
            found = self._items.find(entry, place.year, place.documents)
        if found:
            return Term(
                f"({' + '.join(self.operands.add(one).formula for one in found)})", "amount", name
            )
        is_absent = not place.narrowing and self._items.lacks(entry, place.year, place.documents)
        if entry.otherwise and is_absent:
            return Term(self._formula(entry.otherwise, place), "amount", name)
        return self.operands.add_missing(name, place.year, is_nil=is_optional and is_absent)

    def _formula(self, formula: str, place: _Place) -> str:
        def written(node: ast.expr, place: _Place, is_optional: bool = False) -> str:
            match node:
                case ast.Name(key):
                    return self._entry(key, place, is_optional).formula
                case ast.Call(ast.Name("optional"), [inner]):
                    return written(inner, place, is_optional=True)
                case ast.Call(ast.Name("previous"), [inner]):
                    return written(inner, place.before(), is_optional)
                case ast.Call(ast.Name(function), [inner]):
                    now, then = (written(inner, p, is_optional) for p in (place, place.before()))
                    return (
                        f"(({now} + {then}) / 2)" if function == "average" else f"({now} - {then})"
                    )
            return formulas.rewritten(node, lambda inner: written(inner, place, is_optional))

        return written(formulas.parse(formula, FUNCTIONS), place)

    def _as_defined(self, key: str, place: _Place) -> Term:
        # Within its own definition, a name means the line of the statement.
        words = self._defined.pop(key)
        self.unused.discard(key)
        formula, parts = operations.formula_reading(words)
        try:
            formulas.parse(formula, ())
        except ValueError as error:
            raise UnreadableError from error
        terms = [self.term(self._known_reading(part, place)) for part in parts]
        self._defined[key] = words
        filled = re.sub(r"x(\d+)", lambda match: terms[int(match[1])].formula, formula)
        kind = "ratio" if "/" in formula else terms[0].kind if terms else "amount"
        return Term(f"({filled})", kind, "")

    def _known_reading(self, text: str, place: _Place) -> Node:
        def is_known(node: Node) -> bool:
            if isinstance(node, Operation):
                return all(map(is_known, node.parts))
            named = self.named(node.text)
            return named is not None and named.rest <= {AVERAGE}

        every = list(operations.readings(text, place.year, depth=1))
        if not every or place.narrowing:
            raise UnreadableError
        return next(filter(is_known, every), every[0])


def _is_a_balance(entry: object) -> bool:
    return not isinstance(entry, Item) or entry.statement == "balance"


def _shared(
    named: list[Named | None], said: list[frozenset[str]], names: Names, companies: frozenset[str]
) -> list[Named | None]:
    """In "AWS's margin less Retail's", both are margins. In "AWS's costs over sales", both are
    AWS's. `said` gains the words too."""
    known = [one for one in named if one]
    shared = list(named)
    for at, one in enumerate(named):
        narrowed = [other for other in known if other.rest - {AVERAGE, MARGIN}]
        if one is None and known and said[at] - phrases.ASKING <= companies:
            shared[at], said[at] = (
                known[0],
                said[at] | frozenset(keys(names.glossary[known[0].key].names[0])),
            )
        elif one is None and narrowed and names.is_measure(narrowed[0].key):
            shared[at] = Named(narrowed[0].key, said[at] - phrases.ASKING)
        elif one and not one.rest and not said[at] & phrases.TOTALS:
            for other in (other for other in narrowed[:1] if other.key != one.key):
                shared[at], said[at] = Named(one.key, other.rest), said[at] | other.rest
    return shared
