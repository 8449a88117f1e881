"""Places in a document that a reader can go to or mark."""

from collections.abc import Sequence
from typing import NamedTuple

from pagelens.pdf.geometry import Box


class OutlineEntry(NamedTuple):
    level: int
    """Counts from 1, and is at most one more than the entry before."""
    title: str
    page_index: int
    y: float
    """A fraction of the page's height as displayed."""


class Link(NamedTuple):
    box: Box
    page_index: int | None
    y: float
    url: str | None
    """Only ever http, https or mailto."""


class Highlight(NamedTuple):
    page_index: int
    boxes: Sequence[Box]
    note: str = ""


class Match(NamedTuple):
    page_index: int
    boxes: tuple[Box, ...]
