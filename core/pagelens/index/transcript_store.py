"""A page's reading, from the cache or else computed and put there."""

import threading

from pagelens.index.page_cache import PageCache, Tier
from pagelens.ocr.recogniser import Recognised, Recogniser
from pagelens.pdf.document import Document
from pagelens.pdf.reading import OcrRequest, Reading

# Raise one when its step gives other results. They are apart so that a better layout never
# costs anyone their OCR.
_LAYOUT_VERSION = 7
_OCR_VERSION = 1

_ILLEGIBLE = (
    "Some text could not be read by OCR: if it is in another script, choose that script for OCR."
)


class ReadingStore:
    def __init__(self, document: Document, cache: PageCache, recogniser: Recogniser) -> None:
        self._document = document
        self._cache = cache
        self._recogniser = recogniser
        self._layer = f"layer{_LAYOUT_VERSION}"
        self._ocr = f"ocr{_OCR_VERSION}-{recogniser.script}"
        self._final = f"{self._layer}-{self._ocr}"

    def best(self, page_index: int) -> Reading:
        """The best reading that can be had without running OCR."""
        if blob := self._get(self._final, page_index):
            return Reading.from_bytes(blob)
        if blob := self._get(self._layer, page_index):
            reading = Reading.from_bytes(blob)
        else:
            reading = self._document.read(page_index)
            self._put(self._layer, page_index, reading.to_bytes())
        if reading.summary.wants_ocr and (blob := self._get(self._ocr, page_index)):
            return self._combine(page_index, reading.summary.wants_ocr, Recognised.from_bytes(blob))
        return reading

    def recognise(self, page_index: int, stop: threading.Event | None) -> Reading:
        """The final reading."""
        reading = self.best(page_index)
        request = reading.summary.wants_ocr
        if request is None:
            return reading
        known = [word.box for word in reading.words] if request.trusts_layer else []
        recognised = self._recogniser.recognise(
            self._document, page_index, request.region, known, stop
        )
        self._put(self._ocr, page_index, recognised.to_bytes())
        return self._combine(page_index, request, recognised)

    def _combine(self, page_index: int, request: OcrRequest, recognised: Recognised) -> Reading:
        reading = self._document.read(page_index, recognised.tokens)
        # In a picture beside text, what fails to read is mostly a pattern or a blurred thumbnail.
        if not recognised.legible and request.reason == "scan":
            reading = reading._replace(summary=reading.summary._replace(problem=_ILLEGIBLE))
        self._put(self._final, page_index, reading.to_bytes())
        return reading

    def _get(self, step: str, page_index: int) -> bytes | None:
        return self._cache.get(self._document.content_hash, Tier.WORDS, f"{step}-{page_index}")

    def _put(self, step: str, page_index: int, blob: bytes) -> None:
        self._cache.put(self._document.content_hash, Tier.WORDS, f"{step}-{page_index}", blob)
