"""The index's first tier: what is known of each page alone, in whatever order pages arrive."""

import threading
import zlib
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pagelens.errors import PageError
from pagelens.index.page import Page
from pagelens.index.page_cache import PageCache, Tier
from pagelens.index.run import Run
from pagelens.index.tensor_store import digest, get_tensors, put_tensors
from pagelens.models.model import Model
from pagelens.models.segment import Segment
from pagelens.models.word_tokens import word_segment
from pagelens.pdf.geometry import Box
from pagelens.settings import ImageDetail
from pagelens.text.terms import terms

_TERMS_FORMAT = 4
"""Raise it when terms or passages would come out differently."""
_WORDS_AT_ONCE = 400
"""A long page is encoded in stretches, so that its cost grows only with its length."""
_STAMP_WORDS = 40
_NO_PATCHES = torch.empty(0, 4)


class PageVectors(NamedTuple):
    vectors: Tensor  # [words or patches, head width]
    patch_boxes: Tensor  # [patches, 4] in fractions of the page's clip; empty for words


class PageTerms(NamedTuple):
    hashes: np.ndarray
    """Of every term, in order."""
    passage_starts: np.ndarray
    """For each term, the first word of its passage."""


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode())


def term_hashes(text: str) -> np.ndarray:
    return np.array([term_hash(term) for term in terms(text)], dtype=np.uint32)


class PageIndex:
    def __init__(self, model: Model, cache: PageCache) -> None:
        self.model = model
        self.detail: ImageDetail = "standard"
        self.unreadable: dict[tuple[str, int, Box], str] = {}
        """Places that could not be rendered, and why. Never stored: it may have been bad luck."""
        self._cache = cache
        self._run = Run(model)

    def retry_unreadable(self, document_hash: str) -> None:
        for place in [place for place in self.unreadable if place[0] == document_hash]:
            del self.unreadable[place]

    def encode_alone(self, segment: Segment, stop: threading.Event | None = None) -> Tensor:
        self._run.rewind(0)
        return self._run.append(segment, stop).vectors

    def is_picture(self, page: Page) -> bool:
        """Whether the page is represented by its image tokens."""
        if self.model.entry.page_tokens == "image":
            return True
        unread = page.content.problem is not None and len(page.words) < _STAMP_WORDS
        has_no_words = not page.words or unread
        waits = page.transcript.awaits_ocr(page.index)
        return bool(page.content.pictures or page.content.problem) and has_no_words and not waits

    def vectors_name(self, page: Page) -> str:
        if self.model.entry.page_tokens == "image":
            return digest(self.model.fingerprint, page.place, self.detail)
        waits = page.transcript.awaits_ocr(page.index)
        return digest(self.model.fingerprint, page.place, page.version, waits)

    def stored_vectors(self, page: Page) -> PageVectors | None:
        stored = get_tensors(self._cache, page.document_hash, Tier.VECTORS, self.vectors_name(page))
        return None if stored is None else PageVectors(**stored)

    def vectors(self, page: Page, stop: threading.Event | None = None) -> PageVectors:
        if stored := self.stored_vectors(page):
            return stored
        if page.place in self.unreadable:
            return PageVectors(self._no_vectors(), _NO_PATCHES)
        try:
            segments = self.segments(page, stop)
        except PageError:
            return self.vectors(page)
        name = self.vectors_name(page)
        vectors = torch.cat([self._no_vectors(), *(self.encode_alone(s, stop) for s in segments)])
        computed = PageVectors(vectors.half(), segments[0].patch_boxes if segments else _NO_PATCHES)
        put_tensors(self._cache, page.document_hash, Tier.VECTORS, name, computed._asdict())
        return computed

    def segments(self, page: Page, stop: threading.Event | None = None) -> list[Segment]:
        """The page's picture, or its words in stretches."""
        if self.is_picture(page):
            # Where words are the rule, one tile finds a picture and costs a fifth of five.
            detail = self.detail if self.model.entry.page_tokens == "image" else "low"
            return [self.image_segment(page, page.clip, detail, stop)]
        texts = [word.text for word in page.words]
        return [
            word_segment(self.model.backbone, texts[start : start + _WORDS_AT_ONCE])
            for start in range(0, len(texts), _WORDS_AT_ONCE)
        ]

    def image_segment(
        self, page: Page, area: Box, detail: ImageDetail, stop: threading.Event | None = None
    ) -> Segment:
        name = digest(self.model.fingerprint, page.place, area, detail)
        if stored := get_tensors(self._cache, page.document_hash, Tier.IMAGE_TOKENS, name):
            return Segment(**stored)
        backbone = self.model.backbone
        try:
            image = page.render(area, backbone.image_size(*page.size(area), detail))
        except PageError as error:
            self.unreadable[page.place] = str(error)
            raise
        segment = backbone.image_segment(image, stop)
        put_tensors(self._cache, page.document_hash, Tier.IMAGE_TOKENS, name, vars(segment))
        return segment

    def terms(self, page: Page) -> PageTerms:
        def name() -> str:
            return digest(_TERMS_FORMAT, page.place, page.version)

        blob = self._cache.get(page.document_hash, Tier.WORDS, name())
        if blob is None:
            columns = [np.empty((2, 0), np.uint32)]
            for passage in page.passages:
                hashes = term_hashes(passage.text)
                columns.append(np.stack([hashes, np.full_like(hashes, passage.start)]))
            blob = np.concatenate(columns, axis=1).astype("<u4").tobytes()
            self._cache.put(page.document_hash, Tier.WORDS, name(), blob)
        return PageTerms(*np.frombuffer(blob, "<u4").reshape(2, -1))

    def _no_vectors(self) -> Tensor:
        return self._run.opening.vectors
