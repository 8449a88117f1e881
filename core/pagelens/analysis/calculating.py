"""From a formula and its operands to a result, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from pagelens.analysis import formulas, numbers
from pagelens.analysis.results import Calculation, Form, Operand
from pagelens.answering.answer import Answer
from pagelens.errors import InputError

_DECIMALS = 2
_LONGEST_FIGURE = 30
_UNITS = {"days": "days", "points": "percentage points"}


def worked_out(calculation: Calculation) -> Calculation:
    unsolved = replace(calculation, result=None, unit="")
    operands, form = calculation.operands, calculation.form
    if doubted := [one.symbol for one in operands if one.doubt or one.value is None]:
        named = f"{', '.join(doubted)} {'are' if len(doubted) > 1 else 'is'}"
        return replace(unsolved, problem=f"There is no result while {named} in doubt.")
    values = {one.symbol: one.in_ones for one in operands}
    try:
        value = formulas.evaluate(calculation.formula, values)
        if form.kind in ("highest", "lowest"):
            result, unit = " and ".join(o.name for o in operands if values[o.symbol] == value), ""
        elif form.kind == "amount":
            result, unit = _amount(value, form, operands)
        else:
            result, unit = _proportion(value, form), _UNITS.get(form.kind, "")
    except ArithmeticError:
        problem = "These figures have no result: the formula divides by zero or leaves the numbers."
        return replace(unsolved, problem=problem)
    return replace(calculation, result=result, unit=unit, problem=None)


def corrected(answer: Answer, symbol: str, typed: str) -> Answer:
    """The answer with one operand as the user typed it, in the operand's own unit and scale unless
    the text names a scale. Typing a doubted operand's own value confirms it."""
    calculation = answer.calculation
    if calculation is None or symbol not in (one.symbol for one in calculation.operands):
        raise InputError(f"This answer has no operand {symbol} to correct.")
    operands = tuple(
        _as_typed(one, typed) if one.symbol == symbol else one for one in calculation.operands
    )
    new = worked_out(replace(calculation, operands=operands))
    answer = replace(answer, calculation=new, answer=new.result)
    return replace(answer, status="not_found" if new.result is None else "answered")


def _as_typed(operand: Operand, typed: str) -> Operand:
    figure = typed.strip().removesuffix(operand.unit if operand.unit.isalpha() else "")
    # Figures are shown with a decimal point, so "1,234" and "1.234" are read that way too.
    amount = numbers.amount_in_cell(figure, ".") if len(figure) <= _LONGEST_FIGURE else None
    if amount is None:
        raise InputError("That is not a figure: type one such as 1,234.5, -20 or 3.1 billion.")
    if amount.unit and operand.unit and amount.unit != operand.unit:
        raise InputError(f"{operand.symbol} is in {operand.unit}, so type it in {operand.unit}.")
    return replace(
        operand,
        value=f"{amount.value:f}",
        unit=operand.unit or amount.unit,
        scale=amount.scale or operand.scale,
        doubt=None,
        is_corrected=True,
    )


def _proportion(value: Decimal, form: Form) -> str:
    if form.kind in ("percent", "points"):
        value *= 100
    if form.decimals is None and form.kind == "points":
        return numbers.written(_trimmed(value, 0))
    # A small ratio must not come out as 0.00.
    decimals = max(_DECIMALS, 1 - value.adjusted()) if value else _DECIMALS
    rounded = _rounded(value, decimals if form.decimals is None else form.decimals)
    return numbers.written(rounded, "%" if form.kind == "percent" else "")


def _amount(value: Decimal, form: Form, operands: Sequence[Operand]) -> tuple[str, str]:
    """In the finest scale of the operands, and as exact as they are."""
    counted = [one for one in operands if one.unit != "%"] or operands
    cited = [one for one in counted if one.citation or one.is_corrected] or counted
    unit = next((one.unit for one in counted if one.unit), "")
    finest = min(one.scale for one in cited)
    scale = form.scale or finest
    value = value * 100 if unit == "%" else value / scale
    printed = max(len((one.value or "").partition(".")[2]) for one in cited if one.scale == finest)
    value = _trimmed(value, printed) if form.decimals is None else _rounded(value, form.decimals)
    if form.scale:
        return numbers.written(value), numbers.scale_word(scale)
    if unit == "%" or numbers.is_currency(unit):
        return numbers.written(value, unit, scale), ""
    return numbers.written(value, "", scale), unit


def _trimmed(value: Decimal, decimals: int) -> Decimal:
    """To that many decimals, or to a few more where it needs them."""
    most = max(decimals, _DECIMALS, 2 - value.adjusted())
    exact = (places for places in range(decimals, most) if _rounded(value, places) == value)
    return _rounded(value, next(exact, most))


def _rounded(value: Decimal, decimals: int) -> Decimal:
    return value.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
