"""Formulas: parsed to a tree and worked out in decimal arithmetic. Nothing is ever executed."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from typing import Any

_MOST_CHARACTERS = 400
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "max": max, "min": min}
_SIGNS = {"**": "^", "*": "×", "/": "÷", "-": "−"}


def parse(formula: str, functions: Collection[str]) -> ast.expr:
    """Raises ValueError, with a clause on the fault, unless the formula is plain arithmetic."""
    if len(formula) > _MOST_CHARACTERS:
        raise ValueError(f"is longer than {_MOST_CHARACTERS} characters")
    for typed, sign in _SIGNS.items():
        formula = formula.replace(sign, typed)
    try:
        tree = ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise ValueError("is not arithmetic, such as (cash + receivables) / 2") from error
    _check(tree, functions)
    return tree


def _check(node: ast.expr, functions: Collection[str]) -> None:
    match node:
        case ast.Name():
            return
        case ast.Constant(value) if type(value) in (int, float):
            return
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            _check(left, functions)
            _check(right, functions)
        case ast.UnaryOp(ast.USub(), inner):
            _check(inner, functions)
        case ast.Call(ast.Name(name), [inner], []) if name in functions:
            _check(inner, functions)
        case _:
            raise ValueError(f"cannot use {ast.unparse(node)}")


def names_in(tree: ast.expr) -> list[str]:
    """Its variables, without its functions."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]


def rewritten(node: ast.expr, rewrite: Callable[[ast.expr], str]) -> str:
    """A number, or an operation in brackets with each of its sides rewritten."""
    match node:
        case ast.BinOp(left, sign, right):
            node = ast.BinOp(ast.Name(rewrite(left)), sign, ast.Name(rewrite(right)))
        case ast.UnaryOp(sign, inner):
            node = ast.UnaryOp(sign, ast.Name(rewrite(inner)))
    return f"({ast.unparse(node)})"


def tidy(formula: str) -> str:
    """Without the brackets that it does not need."""
    return ast.unparse(ast.parse(formula, mode="eval"))


def evaluate(formula: str, values: Mapping[str, Decimal]) -> Decimal:
    """Raises ArithmeticError where there is no such number."""

    def value_of(node: ast.expr) -> Decimal:
        match node:
            case ast.Name(name):
                return values[name]
            case ast.Constant(value):
                return Decimal(str(value))
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](value_of(left), value_of(right))
            case ast.UnaryOp(ast.USub(), inner):
                return -value_of(inner)
            case ast.Call(ast.Name(name), arguments):
                return _FUNCTIONS[name](*map(value_of, arguments))
        raise ArithmeticError(ast.unparse(node))

    return value_of(ast.parse(formula, mode="eval").body)


def typeset(formula: str) -> str:
    for typed, sign in _SIGNS.items():
        formula = formula.replace(typed, sign)
    return formula
