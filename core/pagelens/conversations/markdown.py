"""A conversation as a Markdown file."""

import re
from collections.abc import Iterable, Iterator

from pagelens.answering.answer import Answer, Evidence
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange

# Markup anywhere in a line, then what starts a list or a rule at the head of one.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def to_markdown(title: str, exchanges: Iterable[Exchange]) -> str:
    blocks = [f"# {_line(title)}"]
    for exchange in exchanges:
        blocks.append(f"## {_line(exchange.question)}")
        if limits := wording.limits(exchange):
            blocks.append(f"*{_line(limits)}*")
        blocks += _lines(wording.headline(exchange))
        if exchange.answer is not None:
            blocks += _support(exchange, exchange.answer)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _support(exchange: Exchange, answer: Answer) -> Iterator[str]:
    for calculation in wording.calculations(exchange).values():
        yield _line(wording.formula(calculation))
        operands = (wording.operand_line(exchange, one) for one in calculation.operands)
        yield "\n".join(f"- {_line(operand)}" for operand in operands)
    for note in filter(None, (wording.basis(exchange), *answer.notes)):
        yield f"*{_line(note)}*"
    if items := wording.listed(exchange):
        yield "\n".join(f"{number}. {_line(item)}" for number, item in enumerate(items, 1))
        return
    if answer.evidence:
        yield "Evidence:" if wording.found_something(exchange) else "Closest passages:"
    for rank, evidence in enumerate(answer.evidence, 1):
        yield f"**\\[{rank}\\] {_line(wording.citation(exchange, evidence))}**"
        yield _quotation(evidence)


def _quotation(evidence: Evidence) -> str:
    return "  \n".join(f"> {line}" for line in _lines(evidence.passage))


def _lines(text: str) -> list[str]:
    return [_line(line) for line in text.splitlines() if line.strip()]


def _line(text: str) -> str:
    """One line that renders as exactly this text."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
