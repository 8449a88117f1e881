"""Page numbers and an outline, for files that print them but do not declare them."""

import re
import statistics
from collections import Counter
from collections.abc import Mapping

from pagelens.pdf.navigation import OutlineEntry
from pagelens.pdf.reading import Summary

_NEIGHBOURS = 3
_LEVELS = 3
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


def printed_number(pages: Mapping[int, Summary], page_index: int) -> str | None:
    """A number in the margin is the page's own if the pages around it count along with it."""
    own = _numberings(pages, page_index)
    before, after = (
        Counter(
            numbering
            for distance in range(1, _NEIGHBOURS + 1)
            for numbering in _numberings(pages, page_index + side * distance)
        )
        for side in (-1, 1)
    )
    votes = before + after
    # Two bare numbers in a row happen by chance, among a slide's dates and figures.
    by_chance = int(len(pages) > _NEIGHBOURS)
    if agreed := [one for one in own if votes[one] > (by_chance if one[0] == "" else 0)]:
        return own[max(agreed, key=lambda numbering: votes[numbering])]
    # Chapter openings and full-page pictures often leave their number off.
    for style, offset in before:
        if style != "roman" and after[style, offset]:
            return f"{style}{page_index + offset}"
    return None


def _numberings(pages: Mapping[int, Summary], page_index: int) -> dict[tuple[str, int], str]:
    """Each candidate, under what stays the same from page to page: its style and its offset."""
    summary = pages.get(page_index)
    numberings = {}
    for folio in summary.folios if summary else ():
        if match := re.fullmatch(r"(.*?)(\d+)", folio):
            numberings[match[1], int(match[2]) - page_index] = folio
        else:
            numberings["roman", _roman_value(folio) - page_index] = folio
    return numberings


def _roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.lower()]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)


def outline(pages: Mapping[int, Summary]) -> tuple[OutlineEntry, ...]:
    """Larger headings rank higher. What repeats on many pages is a running title."""
    body_sizes = [page.body_size for page in pages.values() if page.body_size]
    body_size = statistics.median(body_sizes) if body_sizes else 0.0
    repeats = Counter(heading.title for page in pages.values() for heading in page.headings)
    headings = [
        (page_index, heading)
        for page_index, page in sorted(pages.items())
        for heading in page.headings
        if heading.size >= 0.95 * body_size and repeats[heading.title] <= max(2, len(pages) // 20)
    ]
    entries = []
    open_sizes: list[float] = []
    for page_index, heading in headings:
        while open_sizes and open_sizes[-1] < 1.1 * heading.size:
            open_sizes.pop()
        open_sizes.append(heading.size)
        if len(open_sizes) <= _LEVELS:
            entries.append(OutlineEntry(len(open_sizes), heading.title, page_index, heading.y))
    return tuple(entries)
