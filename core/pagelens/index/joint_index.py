"""The index's second tier: the early layers' state for pages encoded together, in order.

A page's state depends on every page before it, so its name is a hash chain over them.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pagelens.errors import check_stop
from pagelens.index.page_cache import PageCache, Tier
from pagelens.index.run import Run
from pagelens.index.tensor_store import digest, get_tensors, put_tensors
from pagelens.models.model import Model
from pagelens.models.segment import Segment


class JointPage(NamedTuple):
    name: str
    """Stands for the page's tokens."""
    segment: Callable[[], Segment]
    """Called only if the page's state has to be computed."""


class JointIndex:
    """Holds one run at a time, so that memory is bounded by the joint window."""

    def __init__(self, model: Model, cache: PageCache) -> None:
        self._cache = cache
        self._run = Run(model)
        self._links: list[str] = []
        self._stored = 0
        """How many of the run's first pages have been handed to the cache."""

    def run_of(
        self, pages: Sequence[JointPage], document: str | None, stop: threading.Event | None = None
    ) -> Run:
        """The run of exactly these pages. It is stored if they are the start of `document`."""
        links = list(self._chain(pages))
        shared, usable = 0, min(len(links), self._stored if document else len(self._links))
        while shared < usable and links[shared] == self._links[shared]:
            shared += 1
        self._stored = min(self._stored, shared)
        del self._links[shared:]
        self._run.rewind(shared)
        for page, link in zip(pages[shared:], links[shared:], strict=True):
            check_stop(stop)
            state = get_tensors(self._cache, document, Tier.JOINT, link) if document else None
            if state is not None:
                self._run.restore(state)
            else:
                self._run.append(page.segment(), stop)
                if document:
                    put_tensors(self._cache, document, Tier.JOINT, link, self._run.last_state())
            self._links.append(link)
            self._stored += document is not None
        return self._run

    def stored_count(self, pages: Sequence[JointPage], document: str) -> int:
        """How many of the first pages need no computing."""
        for count, link in enumerate(self._chain(pages)):
            if not self._cache.has(document, Tier.JOINT, link):
                return count
        return len(pages)

    def _chain(self, pages: Sequence[JointPage]) -> Iterator[str]:
        link = self._run.model.fingerprint
        for page in pages:
            link = digest(link, page.name)
            yield link
