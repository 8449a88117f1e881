"""A conversation as a Markdown file."""

import re
from collections.abc import Iterable

from pagelens.answering.answer import Evidence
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
        blocks += _lines(wording.outcome(exchange))
        if exchange.answer is None:
            continue
        blocks += [f"*{_line(note)}*" for note in exchange.answer.notes]
        if exchange.answer.evidence:
            blocks.append("Evidence:" if exchange.answer.answer else "Closest passages:")
        for rank, evidence in enumerate(exchange.answer.evidence, 1):
            blocks.append(f"**\\[{rank}\\] {_line(wording.citation(exchange, evidence))}**")
            blocks.append(_quotation(evidence))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _quotation(evidence: Evidence) -> str:
    return "  \n".join(f"> {line}" for line in _lines(evidence.passage))


def _lines(text: str) -> list[str]:
    return [_line(line) for line in text.splitlines() if line.strip()]


def _line(text: str) -> str:
    """One line that renders as exactly this text."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
