"""How pages, limits and answers are put into words, in the window and in what leaves it."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

from pagelens.analysis import numbers
from pagelens.analysis.results import Calculation, Citation, Operand, Part
from pagelens.answering.answer import Answer, Evidence
from pagelens.answering.notes import coverage
from pagelens.answering.question import PageRef
from pagelens.conversations.exchange import Exchange
from pagelens.page_ranges import page_runs

RANK_AT_LINE_END = re.compile(r"\[(\d{1,5})\][ \t]*$", re.MULTILINE)
_AT_A_GLANCE = 120


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def page_name(page_number: int, label: str) -> str:
    """The printed number, with the position in the file where they differ: "p. 59 (PDF 61)"."""
    if label in ("", str(page_number)):
        return f"p. {page_number}"
    return f"p. {label} (PDF {page_number})"


def citation(exchange: Exchange, cited: Evidence | Citation, *, brief: bool = False) -> str:
    """A brief one names the file only where several were asked."""
    page = page_name(cited.page, cited.label)
    if brief and len(exchange.sources) == 1:
        return page
    return f"{exchange.sources[cited.document_index].name}, {page}"


def pdf_pages(page_indices: Collection[int]) -> str:
    return f"PDF {'pages' if len(page_indices) > 1 else 'page'} {page_runs(page_indices)}"


def limits(exchange: Exchange) -> str:
    """What the question was limited to, or nothing."""
    scope, sources = exchange.scope, exchange.sources

    def named(pages: Iterable[PageRef]) -> str:
        return ", ".join(
            f"PDF page {page.page_index + 1}"
            + (f" of {sources[page.document_index].name}" if len(sources) > 1 else "")
            for page in sorted(pages)
        )

    parts = [f"across {len(sources)} documents"] if len(sources) > 1 else []
    if scope.region is not None:
        parts.append(f"only a region of {named([scope.region[0]])}")
    elif scope.page_indices is not None:
        parts.append(f"only {pdf_pages(scope.page_indices)}")
    if scope.pinned:
        parts.append(f"with {named(scope.pinned)}")
    if scope.excluded:
        parts.append(f"without {named(scope.excluded)}")
    return capitalised("; ".join(parts))


def outcome(exchange: Exchange) -> str:
    """The answer, or the sentence that stands in its place."""
    if exchange.answer is None:
        return exchange.problem or "Not answered yet."
    if calculation := exchange.answer.calculation:
        return _result(calculation)
    if shows_parts(answer := exchange.answer):
        return "\n".join(
            f"{capitalised(part.question)} {part_outcome(part)}"
            + "".join(f" [{answer.evidence_position(cited) + 1}]" for cited in part.citations[:1])
            for part in answer.parts
        )
    if exchange.answer.answer is None:
        where = "these documents" if len(exchange.sources) > 1 else "this document"
        return f"No answer was found in {where}."
    return exchange.answer.answer


def found_something(exchange: Exchange) -> bool:
    answer = exchange.answer
    return answer is not None and bool(answer.answer or answer.calculation or shows_parts(answer))


def shows_parts(answer: Answer) -> bool:
    """What was found for one half of a question is shown even if the other has no answer."""
    return any(part.answer or part.calculation for part in answer.parts)


def part_outcome(part: Part) -> str:
    if part.calculation:
        return _result(part.calculation)
    # Its own marks count evidence that has since been merged with the other part's.
    return " ".join(RANK_AT_LINE_END.sub("", part.answer or "No answer was found.").split())


def calculations(exchange: Exchange) -> dict[int | None, Calculation]:
    """By the position of their part, or under None for the whole question's."""
    if (answer := exchange.answer) is None:
        return {}
    if answer.calculation:
        return {None: answer.calculation}
    return {at: part.calculation for at, part in enumerate(answer.parts) if part.calculation}


def headline(exchange: Exchange) -> str:
    """The outcome, with a list that is too long to read at a glance only counted."""
    text, listing = outcome(exchange), exchange.answer and exchange.answer.listing
    if listing and listing.items and (is_itemised(text) or len(text) > _AT_A_GLANCE):
        pages = {(item.document_index, item.page) for item in listing.items}
        return f"{counted(len(listing.items), 'item')} on {counted(len(pages), 'page')}"
    return text


def is_itemised(text: str) -> bool:
    return RANK_AT_LINE_END.search(text) is not None


def basis(exchange: Exchange) -> str:
    """What was looked for, and in how many pages."""
    if (answer := exchange.answer) is None:
        return ""
    criterion = answer.listing.criterion if answer.listing else ""
    return f"{coverage(answer) if answer.pages_searched else ''} {criterion}".strip()


def formula(calculation: Calculation) -> str:
    return f"{capitalised(calculation.name)} = {calculation.formula_shown}"


def unit_of(operand: Operand) -> str:
    """What a typed figure is taken to be in, such as "$ million"."""
    return numbers.written(Decimal(0), operand.unit, operand.scale).replace("0", "", 1).strip()


def origin(exchange: Exchange, operand: Operand, *, brief: bool = False) -> list[str]:
    """An operand's period and page, and whether the user has set it."""
    place = operand.citation and citation(exchange, operand.citation, brief=brief)
    return [
        part for part in (operand.period, place, operand.is_corrected and "set by hand") if part
    ]


def operand_line(exchange: Exchange, operand: Operand) -> str:
    source = "; ".join(origin(exchange, operand))
    line = f"{operand.symbol} = {operand.shown}: {operand.name}{f' ({source})' if source else ''}"
    return f"{line}. In doubt: {operand.doubt}" if operand.doubt else line


def workings(exchange: Exchange) -> list[str]:
    """Each calculation's formula, then a line for each of its operands."""
    return [
        line
        for each in calculations(exchange).values()
        for line in (formula(each), *(operand_line(exchange, one) for one in each.operands))
    ]


def listed(exchange: Exchange) -> list[str]:
    """A line for each item of a complete list, which then stands in for the evidence."""
    items = exchange.answer.listing.items if exchange.answer and exchange.answer.listing else ()
    return [f"{' '.join(item.passage.split())} ({citation(exchange, item)})" for item in items]


def with_citations(exchange: Exchange) -> str:
    """Plain text for the clipboard."""
    evidence = exchange.answer.evidence if exchange.answer else ()
    cited = [f"{number}. {line}" for number, line in enumerate(listed(exchange), 1)] or [
        f"[{rank}] {citation(exchange, item)}" for rank, item in enumerate(evidence, 1)
    ]
    blocks = [headline(exchange)], workings(exchange), cited, [basis(exchange)]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _result(calculation: Calculation) -> str:
    return calculation.problem or f"{calculation.result} {calculation.unit}".strip()
