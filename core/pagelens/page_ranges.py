"""Pages as people type and read them: "3-9", "4", "12-" or "1, 3-5"."""

import itertools
import re
from collections.abc import Iterable

from pagelens.errors import InputError

_RANGE = re.compile(r"\s*(?P<first>\d{1,6})\s*(?:(?P<dash>[-–—])\s*(?P<last>\d{1,6})?\s*)?")


def parse_pages(text: str, page_count: int) -> frozenset[int]:
    """Their indices. A range may run on past the last page, but not start there."""
    indices: set[int] = set()
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if match is None or not 1 <= int(match["first"]) <= int(match["last"] or match["first"]):
            raise InputError("Give pages as numbers and ranges, such as 3-9 or 1, 4-6.")
        first = int(match["first"])
        if first > page_count:
            raise InputError(f"There is no page {first:,}: the last page is {page_count:,}.")
        last = int(match["last"] or (page_count if match["dash"] else first))
        indices.update(range(first - 1, min(last, page_count)))
    return frozenset(indices)


def page_runs(page_indices: Iterable[int]) -> str:
    """Page numbers, with each run given as its first and last."""
    pages = enumerate(sorted({index + 1 for index in page_indices}))
    runs = [
        [number for _, number in run]
        for _, run in itertools.groupby(pages, key=lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
