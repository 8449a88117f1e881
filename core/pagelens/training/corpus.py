"""The pages that annotated questions are about, read as the product reads them."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pagelens.answering.question import PageRef
from pagelens.api import Documents, Library
from pagelens.errors import InputError
from pagelens.evaluation.document_files import locate
from pagelens.evaluation.samples import Sample
from pagelens.index.page import Page

_HELD_OPEN = 128


@dataclass(frozen=True)
class Example:
    sample: Sample
    pages: tuple[Page, ...]
    """In document order."""
    evidence: tuple[int, ...]
    """Indices into `pages`."""


class Corpus:
    """Opens every file when made, so that a bad one shows now, and not hours into a run."""

    def __init__(
        self, samples: Sequence[Sample], folder: Path, library: Library, max_pages: int
    ) -> None:
        self.samples = samples
        self._library = library
        self._max_pages = max_pages
        self._paths = locate((name for sample in samples for name in sample.files), folder)
        self._open: OrderedDict[tuple[str, ...], Documents] = OrderedDict()
        self.content_hashes: list[str] = []
        counts = {}
        try:
            for files in dict.fromkeys(sample.files for sample in samples):
                pages = self._pages(files)
                counts[files] = len(pages)
                self.content_hashes += dict.fromkeys(page.document_hash for page in pages)
        except BaseException:
            self.close()
            raise
        self.mislabelled = sum(
            any(not 1 <= number <= counts[sample.files] for number in sample.evidence_pages)
            for sample in samples
        )
        """Questions with an evidence page that their document lacks, as the benchmarks have."""

    def example(self, sample: Sample) -> Example:
        every = self._pages(sample.files)
        allowed = [at for at in range(len(every)) if sample.question.scope.allows(PageRef(0, at))]
        if not allowed:
            raise InputError(f"{sample.files[0]} has none of the pages that a question is about.")
        evidence = [at for at in allowed if at + 1 in sample.evidence_pages]
        shown = nearest_pages(allowed, evidence, self._max_pages)
        return Example(sample, tuple(every[at] for at in shown), tuple(map(shown.index, evidence)))

    def read(self, page: Page) -> Page:
        """The page with its final words, by OCR if it needs that."""
        list(Documents(self._library, [page.transcript]).pages([page.index]))
        return page.fresh()

    def close(self) -> None:
        while self._open:
            self._close_oldest()

    def _pages(self, files: tuple[str, ...]) -> list[Page]:
        if files not in self._open:
            self._open[files] = self._library.open([self._paths[name] for name in files])
        self._open.move_to_end(files)
        if len(self._open) > _HELD_OPEN:
            self._close_oldest()
        return [
            Page(transcript, PageRef(number, page_index))
            for number, transcript in enumerate(self._open[files].transcripts)
            for page_index in range(transcript.document.page_count)
        ]

    def _close_oldest(self) -> None:
        # Closing the Documents would stop the OCR worker, which all of them share.
        for transcript in self._open.popitem(last=False)[1].transcripts:
            transcript.document.close()


def nearest_pages(pages: Sequence[int], evidence: Sequence[int], most: int) -> list[int]:
    """All the evidence, and its neighbours up to `most` pages, in order.

    The neighbours are taken from fixed blocks of the document and not from either side, or a model
    could learn that the evidence is in the middle. Questions then share their pages more often too.
    """

    def distance(at: int) -> tuple[bool, int]:
        blocks = (abs(at // most - pages.index(page) // most) for page in evidence)
        return pages[at] not in evidence, min(blocks, default=0)

    chosen = sorted(range(len(pages)), key=distance)[: max(most, len(evidence))]
    return [pages[at] for at in sorted(chosen)]
