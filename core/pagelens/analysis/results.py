"""What analysis adds to an answer. Plain values, with exact figures as text."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pagelens.analysis import formulas, numbers
from pagelens.answering.question import PageRef
from pagelens.pdf.geometry import Box

Kind = Literal["amount", "ratio", "percent", "points", "days", "highest", "lowest"]


@dataclass(frozen=True)
class Citation:
    document_index: int
    page: int
    """Counts from 1."""
    label: str
    """The number printed on the page."""
    boxes: tuple[Box, ...]
    passage: str
    """The table row with its headers, the sentence or the clause."""
    span: tuple[int, int] | None = None
    """The characters of `passage` that are lit up, if it is not all."""

    @property
    def ref(self) -> PageRef:
        return PageRef(self.document_index, self.page - 1)


@dataclass(frozen=True)
class Operand:
    symbol: str
    """Its letter in the formula."""
    name: str
    """As the page labels it."""
    period: str
    """Its year, or nothing."""
    value: str | None
    """Exact digits in `scale`, such as "-848.5". None where it was not found."""
    unit: str = ""
    """A currency, "%", a word such as "days", or nothing."""
    scale: int = 1
    citation: Citation | None = None
    """Its boxes are around the figure alone."""
    doubt: str | None = None
    """A sentence on why it cannot be relied on. While there is one, there is no result."""
    is_corrected: bool = False

    @property
    def in_ones(self) -> Decimal:
        """What it counts for in a formula. It must have been found."""
        assert self.value is not None
        value = Decimal(self.value) * self.scale
        return value / 100 if self.unit == "%" else value

    @property
    def shown(self) -> str:
        """Such as "$24,576 million"."""
        if self.value is None:
            return "not found"
        return numbers.written(Decimal(self.value), self.unit, self.scale)


@dataclass(frozen=True)
class Form:
    """How a result is to be written."""

    kind: Kind
    decimals: int | None = None
    scale: int | None = None


@dataclass(frozen=True)
class Calculation:
    name: str
    formula: str
    """Arithmetic over the operands' symbols, such as "A / ((B + C) / 2)"."""
    operands: tuple[Operand, ...]
    form: Form
    result: str | None = None
    """The figure alone, such as "3.46", "-3.65%" or "$1,577 million"."""
    unit: str = ""
    """What follows the result in a sentence, such as "days" or "percentage points"."""
    problem: str | None = None
    """A sentence on why there is no result."""

    @property
    def formula_shown(self) -> str:
        """With the signs that people write."""
        return formulas.typeset(self.formula)


@dataclass(frozen=True)
class Listing:
    """The outcome of going through every page."""

    criterion: str
    """A sentence on what was looked for, and so on what may be missing."""
    items: tuple[Citation, ...]
    """In document order."""


@dataclass(frozen=True)
class Part:
    """One of the questions that a question was split into."""

    question: str
    answer: str | None
    citations: tuple[Citation, ...]
    calculation: Calculation | None = None
