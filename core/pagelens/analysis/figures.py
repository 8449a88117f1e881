"""Each figure of a page's tables, with all that says what it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pagelens.analysis import implied_scales, numbers, phrases
from pagelens.analysis.columns import Piece
from pagelens.analysis.phrases import keys
from pagelens.analysis.tables import Row, Table, tables_on
from pagelens.index.page import Page
from pagelens.text.asides import without_asides

_CAPTION_WORDS = 45
_TITLE_LINES = 3
_UNSCALED = re.compile(rf"{implied_scales.UNSCALED}|\bdays\b|\brate\b", re.IGNORECASE)
_PERCENT = re.compile(r"(?i)^(?!.*\bexcept\b)(% |.*(\(%\)|\bin %| %$|\bpercent(age)?\b))")
_SCALE_NOTE = re.compile(r"\(?\b(\w+ )?in (\w+ions|thousands)\b[^)]*\)?", re.IGNORECASE)
_CLOSES_A_GROUP = re.compile(r"total\b|net cash\b|$", re.IGNORECASE)
_LEADERS = re.compile(r"( ?[.…·_]){2,}\s*$|( \.|:)$|(?<=[a-z]{3})\d(,\d)*$")
"""Dots that lead to the figures, and the number of a footnote."""
_SPLIT_YEAR = re.compile(r"\b\d{4} ?[-–/] ?(?=\d{4})")
_DATING = frozenset(keys("fiscal fy year years ended ending end period amount"))


@dataclass(frozen=True, eq=False)
class Figure:
    page: Page
    words: tuple[int, ...]
    value: Decimal
    unit: str
    scale: int | None
    label: str
    """Its row's label, or its own clause of a sentence."""
    group: str
    """The heading of its group of rows."""
    header: str
    year: int | None
    passage: str
    setting: "Setting"
    is_ambiguous: bool = False
    row: Row | None = None

    @property
    def size(self) -> Decimal:
        return self.value * (self.scale or 1)


@dataclass(frozen=True, eq=False)
class Setting:
    """What the figures of one table or sentence share."""

    around: str
    """The caption and the page's title, or the sentence's subject and its end."""
    table: Table | None = None
    common: frozenset[str] = frozenset()
    """The keys that all its columns' headers have."""
    distinctive: frozenset[str] = frozenset()
    """The keys that only some of its rows or columns have."""


def header_keys(header: str) -> frozenset[str]:
    return frozenset(keys(phrases.without_dates(_SCALE_NOTE.sub(" ", header)))) - _DATING


def table_figures(page: Page) -> list[Figure]:
    lines = [line for line in page.content.text.splitlines() if line][:_TITLE_LINES]
    title = " ".join(line for line in lines if len(line.split()) <= 12 and "\t" not in line)
    return [figure for table in tables_on(page.words) for figure in _figures(page, table, title)]


def _figures(page: Page, table: Table, title: str) -> Iterator[Figure]:
    # Of a paragraph above the table, only the last sentence is about it.
    above = re.split(r"(?<=[a-z)]{2}\.)\s+(?=[A-Z][a-z]* [a-z])", table.caption)[-1]
    caption = " ".join([*above.split()[-_CAPTION_WORDS:], table.headers[0]])
    columns = [header_keys(header) for header in table.headers[1:]]
    common = frozenset.intersection(*columns) if len(columns) > 1 else frozenset()
    labels = frozenset(key for row in table.rows for key in keys(row.label))
    setting = Setting(f"{title}\n{caption}", table, common, labels.union(*columns) - common)
    printed = " ".join(cell.text for row in table.rows for cell in row.cells[1:] if cell)
    currency = numbers.stated_currency(f"{printed} {' '.join(table.headers)} {caption[-80:]}")
    table_scale, notes = table.scale, "\n".join([table.caption, *table.headers])
    first_units: dict[tuple[str, int], str] = {}
    for row, label, group in _labelled(table.rows):
        cells = [(h, c) for h, c in zip(table.headers[1:], row.cells[1:], strict=True) if c]
        values = "; ".join(f"{h}: {c.text}" if h else c.text for h, c in cells)
        passage = f"{', '.join(filter(None, [group, label]))} - {values}"
        is_money = "shares" not in label and not implied_scales.counts_shares(label, group)
        share_scale = implied_scales.of_share_counts(label, group, notes)
        for header, cell in cells:
            amount = numbers.amount_in_cell(cell.text, table.mark)
            if amount is None or _is_a_reference(header):
                continue
            # A column of percentages has the sign in its first row only.
            first = first_units.setdefault((group, row.cells.index(cell)), amount.unit)
            is_percent = not amount.unit and (
                first == "%" or any(map(_PERCENT.search, [label, header, table.headers[0]]))
            )
            unit = "%" if is_percent else amount.unit
            is_plain = unit == "%" or _UNSCALED.search(f"{label} {_per_share(group)}")
            scale = amount.scale or share_scale or numbers.stated_scale(f"{label}\n{header}")
            if not is_plain:
                unit, scale = unit or currency * is_money, scale or table_scale
            years = (
                phrases.years_in(_SPLIT_YEAR.sub("", header))
                or _own_year(label)
                or _own_year(group)
            )
            yield Figure(
                page=page,
                words=cell.words,
                value=amount.value,
                unit=unit,
                scale=None if unit == "%" else scale,
                label=label,
                group=group,
                header=header,
                year=years[0] if len(set(years)) == 1 else None,
                passage=passage,
                setting=setting,
                is_ambiguous=amount.is_ambiguous and _mixes_whole_numbers(cell, printed),
                row=row,
            )


def _labelled(rows: Sequence[Row]) -> Iterator[tuple[Row, str, str]]:
    """Each row of figures, with its whole label and its group's heading."""
    group = earlier = ""
    for above, row in zip([None, *rows], rows, strict=False):
        if row.is_heading:
            # What stands in brackets is a note, such as the scale.
            if without_asides(row.label).strip():
                group, earlier = row.label.rstrip(":"), group
            continue
        # Reading order may run a heading and the first label under it together.
        heading, _, label = _LEADERS.sub("", row.label).rpartition(": ")
        if len(heading.split()) > 3:
            group = heading
        elif heading:
            label = f"{heading}: {label}"
        if above and above.is_heading and label[:1].islower() and above.label[-1:] != ":":
            label, group = f"{group} {label}", earlier
        yield row, f"Total {group}".strip() if label.lower() in ("", "total") else label, group
        if _CLOSES_A_GROUP.match(label):
            group = ""


def _per_share(group: str) -> str:
    return (
        "per" if re.search(r"^(?!.*\bshares\b).*\bper (\w+ )?share", group, re.IGNORECASE) else ""
    )


def _own_year(label: str) -> list[int]:
    """A row is of a year if its label is little else, unlike "Notes due 2026"."""
    return phrases.years_in(label) if len(header_keys(label)) <= 1 else []


def _is_a_reference(header: str) -> bool:
    return bool(re.fullmatch(r"(notes?|schedule|page|ref\.?)( (no\.?|number))?", header.lower()))


def _mixes_whole_numbers(cell: Piece, printed: str) -> bool:
    """Beside 1.234 and 5.678, a bare 912 suggests that the point groups thousands."""
    return bool(re.search(r"(?<![\d.])[1-9]\d{1,2}(?![\d.])", printed.replace(cell.text, "")))
