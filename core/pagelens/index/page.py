"""A page, or the part of it that a question may use."""

from dataclasses import dataclass, replace
from functools import cached_property

from PIL.Image import Image

from pagelens.answering.question import PageRef
from pagelens.index.transcript import Transcript
from pagelens.pdf.geometry import WHOLE_PAGE, Box
from pagelens.pdf.words import PageWords, Word
from pagelens.text.passages import Passage, passages


@dataclass(frozen=True, eq=False)
class Page:
    """Lives for one question or one step of indexing."""

    transcript: Transcript
    ref: PageRef
    clip: Box = WHOLE_PAGE

    @property
    def index(self) -> int:
        return self.ref.page_index

    @property
    def document_hash(self) -> str:
        return self.transcript.document.content_hash

    @property
    def place(self) -> tuple[str, int, Box]:
        """Stands for the page's pixels."""
        return self.document_hash, self.index, self.clip

    @property
    def version(self) -> str | None:
        """Stands for the page's words: those that were fetched, if OCR has since replaced them."""
        if "_reading" in self.__dict__:
            return self._reading[0]
        return self.transcript.version(self.index)

    @property
    def content(self) -> PageWords:
        return self._reading[1]

    @property
    def words(self) -> tuple[Word, ...]:
        return self.content.words

    @cached_property
    def passages(self) -> list[Passage]:
        return passages(self.words)

    def fresh(self) -> "Page":
        """A copy that has fetched nothing, so that work on every page does not hold every word."""
        return replace(self)

    def size(self, area: Box) -> tuple[float, float]:
        width, height = self.transcript.document.sizes[self.index]
        return width * (area.x1 - area.x0), height * (area.y1 - area.y0)

    def render(self, area: Box, pixels: tuple[int, int]) -> Image:
        return self.transcript.document.render(self.index, *pixels, area, background=True)

    @cached_property
    def _reading(self) -> tuple[str | None, PageWords]:
        while True:
            version = self.transcript.version(self.index)
            content = self.transcript.layer(self.index)
            if version == self.transcript.version(self.index):
                break
        if self.clip == WHOLE_PAGE:
            return version, content
        return version, replace(content, words=_inside(content.words, self.clip))


def _inside(words: tuple[Word, ...], clip: Box) -> tuple[Word, ...]:
    """The words in a region. Each takes over the strongest break among those cut after it."""
    kept: list[Word] = []
    for word in words:
        if clip.contains(*word.box.centre):
            kept.append(word)
        elif kept:
            breaks = ["", " ", "\t", "\n", "\n\n"]
            kept[-1] = kept[-1]._replace(after=max(kept[-1].after, word.after, key=breaks.index))
    return tuple(kept)
