"""The pages that the user has ruled in or out for the next question."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from pagelens.answering.question import PageRef, Scope
from pagelens.pdf.geometry import Box


@dataclass(frozen=True)
class Limits:
    """For one document."""

    pages: frozenset[int] | None = None
    region: tuple[int, Box] | None = None
    excluded: frozenset[int] = frozenset()
    pinned: frozenset[int] = frozenset()

    @property
    def confine(self) -> bool:
        """Whether a question stays within this document, however many are open."""
        return self.pages is not None or self.region is not None

    def with_pages(self, pages: frozenset[int] | None) -> "Limits":
        return dataclasses.replace(self, pages=pages, region=None)

    def with_region(self, region: tuple[int, Box] | None) -> "Limits":
        excluded = self.excluded - {region[0]} if region else self.excluded
        return dataclasses.replace(self, pages=None, region=region, excluded=excluded)

    def excluding(self, page_index: int) -> "Limits":
        free = self.freeing(page_index)
        region = None if self.region and self.region[0] == page_index else self.region
        return dataclasses.replace(free, excluded=free.excluded | {page_index}, region=region)

    def pinning(self, page_index: int) -> "Limits":
        free = self.freeing(page_index)
        return dataclasses.replace(free, pinned=free.pinned | {page_index})

    def toggling_exclusion(self, page_index: int) -> "Limits":
        return (self.freeing if page_index in self.excluded else self.excluding)(page_index)

    def toggling_pin(self, page_index: int) -> "Limits":
        return (self.freeing if page_index in self.pinned else self.pinning)(page_index)

    def within(self, page_count: int) -> "Limits":
        """What still applies after the file has been reloaded with this many pages."""
        there = frozenset(range(page_count))
        return Limits(
            pages=(self.pages and self.pages & there) or None,
            region=self.region if self.region and self.region[0] in there else None,
            excluded=self.excluded & there,
            pinned=self.pinned & there,
        )

    def freeing(self, page_index: int) -> "Limits":
        return dataclasses.replace(
            self, excluded=self.excluded - {page_index}, pinned=self.pinned - {page_index}
        )


def scope_of(limits: Sequence[Limits]) -> Scope:
    """A range or a region counts only when there is one document."""
    alone = limits[0] if len(limits) == 1 else Limits()
    numbered = list(enumerate(limits))
    return Scope(
        page_indices=alone.pages,
        excluded=frozenset(PageRef(at, page) for at, each in numbered for page in each.excluded),
        pinned=frozenset(PageRef(at, page) for at, each in numbered for page in each.pinned),
        region=alone.region and (PageRef(0, alone.region[0]), alone.region[1]),
    )
