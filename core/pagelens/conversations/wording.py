"""How pages, limits and answers are put into words, in the window and in what leaves it."""

import itertools
from collections.abc import Iterable

from pagelens.answering.answer import Evidence
from pagelens.answering.question import PageRef
from pagelens.conversations.exchange import Exchange


def page_name(page_number: int, label: str) -> str:
    """The printed number, with the position in the file where they differ: "p. 59 (PDF 61)"."""
    if label in ("", str(page_number)):
        return f"p. {page_number}"
    return f"p. {label} (PDF {page_number})"


def citation(exchange: Exchange, evidence: Evidence) -> str:
    source = exchange.sources[evidence.document_index]
    return f"{source.name}, {page_name(evidence.page, evidence.label)}"


def page_runs(page_indices: Iterable[int]) -> str:
    """Page numbers, with each run given as its first and last."""
    numbers = enumerate(sorted({index + 1 for index in page_indices}))
    runs = [
        [number for _, number in run]
        for _, run in itertools.groupby(numbers, key=lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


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
        parts.append(f"only PDF pages {page_runs(scope.page_indices)}")
    if scope.pinned:
        parts.append(f"with {named(scope.pinned)}")
    if scope.excluded:
        parts.append(f"without {named(scope.excluded)}")
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]


def outcome(exchange: Exchange) -> str:
    """The answer, or the sentence that stands in its place."""
    if exchange.answer is None:
        return exchange.problem or "Not answered yet."
    if exchange.answer.answer is None:
        where = "these documents" if len(exchange.sources) > 1 else "this document"
        return f"No answer was found in {where}."
    return exchange.answer.answer


def with_citations(exchange: Exchange) -> str:
    """Plain text for the clipboard."""
    evidence = exchange.answer.evidence if exchange.answer else ()
    cited = [f"[{rank}] {citation(exchange, item)}" for rank, item in enumerate(evidence, 1)]
    return "\n".join([outcome(exchange), "", *cited]).strip()
