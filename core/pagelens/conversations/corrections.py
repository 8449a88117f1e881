"""A saved answer with an operand put right, in the whole question's calculation or in a part's."""

from dataclasses import replace

from pagelens.analysis.calculating import corrected
from pagelens.answering.answer import Answer


def with_operand(answer: Answer, part: int | None, symbol: str, typed: str) -> Answer:
    """Raises InputError."""
    if part is None:
        return corrected(answer, symbol, typed)
    parts = list(answer.parts)
    alone = corrected(replace(answer, calculation=parts[part].calculation), symbol, typed)
    parts[part] = replace(parts[part], answer=alone.answer, calculation=alone.calculation)
    found = [each.answer for each in parts if each.answer]
    if len(found) < len(parts):
        return replace(answer, parts=tuple(parts), answer=None, status="not_found")
    return replace(answer, parts=tuple(parts), answer="; ".join(found), status="answered")
