"""What the user must know about the pages that an answer could not use."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pagelens.answering.answer import Answer

_NAMED_PAGES = 12


def coverage(answer: Answer) -> str:
    """How much of the documents an answer rests on, so that a part never passes for the whole."""
    used, searched = answer.pages_used, answer.pages_searched
    of_all = f"{used:,} of {searched:,} pages"
    if used == searched:
        of_all = "the only page" if searched == 1 else f"all {searched:,} pages"
    if answer.listing:
        return f"Went through {of_all}."
    return f"Rests on {of_all}." if answer.answer else ""


def unfinished(done: int, total: int) -> str:
    return (
        f"Indexing is not finished ({done:,} of {total:,} pages), "
        "so this rests on what is known so far."
    )


def without_vectors(count: int) -> str:
    return f"The index has no room for {count:,} pages, so those were searched by keyword alone."


def unread_pages(name: str, problems: Mapping[int, str]) -> list[str]:
    """A sentence for each cause, naming the pages unless the cause does."""
    grouped: defaultdict[str, list[int]] = defaultdict(list)
    for page_index, problem in sorted(problems.items()):
        grouped[problem].append(page_index + 1)
    return [
        cause if name in cause else f"{_listed(numbers)} of {name}: {cause}"
        for cause, numbers in grouped.items()
    ]


def _listed(numbers: list[int]) -> str:
    more = len(numbers) - _NAMED_PAGES
    named = ", ".join(map(str, numbers[:_NAMED_PAGES])) + (
        f" and {more:,} more" if more > 0 else ""
    )
    return f"Page{'s' if len(numbers) > 1 else ''} {named}"


def files_left_out(names: Sequence[str]) -> str:
    return f"This looks only at the files that name {' or '.join(names)}."
