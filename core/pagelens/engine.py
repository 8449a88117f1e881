"""The loaded model, as the window and the API use it. It steps down if the hardware is short."""

import gc
import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import torch

from pagelens.answering.answer import Answer, Draft, Ranking
from pagelens.answering.question import Question
from pagelens.errors import PagelensError
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.models import catalogue, downloads, hardware
from pagelens.models.decoder import NonFiniteError
from pagelens.pipeline import Pipeline
from pagelens.retrieval.fusion import DEFAULT_K
from pagelens.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

_SMALL_CHUNK = 256
_FEW_PAGES = 6
_FEW_KEPT = 3
_OUT_OF_MEMORY = re.compile("out of memory|CUBLAS_STATUS_ALLOC_FAILED|conversion of the weights")
"""Only torch's own allocator raises OutOfMemoryError. CUDA, cuBLAS and Metal just say so, and
transformers hides one that comes while it quantises behind a complaint about conversion."""


class Engine:
    """Use it from one thread. Everything in `catalogue.downloads_for(entry)` must be present."""

    def __init__(
        self,
        settings: Settings,
        cache: PageCache,
        stop: threading.Event | None = None,
        collect: Callable[[], object] = gc.collect,
    ) -> None:
        self.entry = hardware.choose_model(settings)
        self.hardware = hardware.detect(settings)
        self.settings = settings
        self.note: str | None = None
        """How it has stepped down, if it has. Every answer repeats this."""
        self._cache, self._collect = cache, collect
        self._pipeline: Pipeline | None = None
        self._most_kept: int | None = None
        self._guarded(lambda pipeline: None, stop)

    @property
    def pipeline(self) -> Pipeline:
        return self._loaded(None)

    def configure(self, settings: Settings) -> bool:
        """Apply new settings. False if they need another Engine."""
        old = self.settings
        if not settings.loads_like(old):
            return False
        self.settings = settings
        if settings.image_detail != old.image_detail:
            self.pipeline.indexer.forget()
        return True

    def advance(self, transcript: Transcript, stop: threading.Event | None = None) -> bool:
        """Index one page whose words are known. False if there is none for now."""
        return self._guarded(lambda pipeline: pipeline.indexer.advance(transcript, stop), stop)

    def progress(self, transcript: Transcript) -> tuple[int, int]:
        return self.pipeline.indexer.progress(transcript)

    def release(self, transcript: Transcript) -> None:
        self.pipeline.indexer.forget(transcript)

    def search(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        stop: threading.Event | None = None,
        top_k: int | None = None,
    ) -> Ranking:
        """Always k pages, where there are that many."""
        settings = replace(self.settings, top_k=top_k or self.settings.top_k or DEFAULT_K)
        ranking = self._guarded(lambda p: p.search(transcripts, question, settings, stop), stop)
        return self._noted(ranking)

    def ask(
        self,
        transcripts: Sequence[Transcript],
        question: Question,
        stop: threading.Event | None = None,
    ) -> Iterator[Ranking | Draft | Answer]:
        """A Ranking, then Drafts, then the Answer. After stepping down it starts again."""
        while True:
            settings = self.settings
            if self._most_kept:
                settings = replace(
                    settings, top_k=min(settings.top_k or DEFAULT_K, self._most_kept)
                )
            try:
                for event in self._loaded(stop).ask(transcripts, question, settings, stop):
                    yield event if isinstance(event, Draft) else self._noted(event)
                return
            except (RuntimeError, NonFiniteError) as error:
                self._step_down(error)

    def _guarded(self, work: Callable[[Pipeline], T], stop: threading.Event | None) -> T:
        while True:
            try:
                return work(self._loaded(stop))
            except (RuntimeError, NonFiniteError) as error:
                self._step_down(error)

    def _loaded(self, stop: threading.Event | None) -> Pipeline:
        if self._pipeline is None:
            if self.note:
                # After stepping down, the old model's memory must be free before the next loads.
                self._collect()
            torch.cuda.empty_cache()
            self._pipeline = Pipeline(self.entry, self.hardware, self._cache, stop)
        self._pipeline.indexer.pages.detail = self.settings.image_detail
        return self._pipeline

    def _step_down(self, error: Exception) -> None:
        """Raises the error again unless it shows that the hardware fell short."""
        is_known = isinstance(error, NonFiniteError | torch.OutOfMemoryError)
        if not (is_known or _OUT_OF_MEMORY.search(str(error))):
            raise error
        log.warning("Stepping down after: %s", error)
        pipeline = self._pipeline
        if isinstance(error, NonFiniteError):
            if self.hardware.dtype_name == "fp32":
                raise error
            is_quantised = self.hardware.precision in ("int8", "nf4")
            precision = self.hardware.precision if is_quantised else "fp32"
            self.hardware = replace(self.hardware, precision=precision, dtype_name="fp32")
            self._pipeline = self._most_kept = None
            self.note = (
                "The model's numbers overflowed, so it now computes in fp32, which is slower."
            )
        elif pipeline and pipeline.model.backbone.decoder.chunk_tokens > _SMALL_CHUNK:
            pipeline.model.backbone.decoder.chunk_tokens = _SMALL_CHUNK
            self.note = "The GPU ran out of memory, so pages now pass the model in smaller chunks."
        elif pipeline and not self._most_kept:
            self._most_kept = _FEW_KEPT
            pipeline.retriever.shortlist_pages = _FEW_PAGES
            pipeline.indexer.narrow_window(_FEW_PAGES)
            self.note = f"The GPU ran out of memory, so at most {_FEW_KEPT} pages are now read."
        else:
            self._move_to_the_cpu_model()

    def _move_to_the_cpu_model(self) -> None:
        on_cpu = Settings(device="cpu")
        entry = hardware.choose_model(on_cpu)
        if (entry, self.hardware.device) == (self.entry, "cpu"):
            raise PagelensError("There is not enough memory to run the model.")
        if downloads.missing(catalogue.downloads_for(entry)):
            raise PagelensError(
                f"The GPU has too little free memory for {self.entry.name}: close other programs "
                f"that use it, or choose the model {entry.name}, which needs a download."
            )
        self.note = f"The GPU ran out of memory, so {entry.name} now answers on the CPU."
        self.entry, self._pipeline, self._most_kept = entry, None, None
        self.hardware = replace(hardware.detect(on_cpu), gpu_note=self.note)

    def _noted(self, ranking: Ranking) -> Ranking:
        notes = filter(None, [self.pipeline.model.note, self.note])
        return replace(ranking, notes=(*ranking.notes, *notes))
