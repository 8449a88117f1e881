"""Puts the kept pages, their OCR tokens and the question to the model."""

import contextlib
import functools
import itertools
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelens.answering.decoding import decode, prefill
from pagelens.answering.instructions import question_ids
from pagelens.answering.intent import Intent
from pagelens.answering.learned_tokens import learned_tokens
from pagelens.errors import PageError
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.index.run import Run
from pagelens.models import ocr_weights
from pagelens.models.ocr_encoder import OcrEncoder, soft_segment
from pagelens.retrieval.heatmaps import hot_picture
from pagelens.retrieval.ranked import Retrieved
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.settings import Settings

_ANSWER_TOKENS = {Intent.EXPLANATION: 256}
_SHORT_ANSWER_TOKENS = 48
_PROMPT_TOKENS = 1400
"""Room in the context for the longest question and its answer."""
_WEAKER_BY = 1.0
"""A passage whose log odds trail the best one's by more than this only distracts a small model."""


class Reading(NamedTuple):
    text: str
    confidence: float
    """The probability of its least likely token."""


class Reader:
    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._model = index.model
        self._encode = index.model.backbone.tokenizer.encode

    def read(
        self,
        question: str,
        intent: Intent,
        retrieved: Retrieved,
        settings: Settings,
        stop: threading.Event | None,
    ) -> Iterator[Reading]:
        """The answer so far, after each token."""
        backbone = self._model.backbone
        run, kept = self._pages(retrieved, settings, stop)
        ocr_tokens: list[int] = []
        if settings.reference:
            run.append(reference_question(backbone, question)[0], stop)
        else:
            budget = self._budget(run, kept, settings)
            if settings.ocr_tokens == "words":
                ocr_tokens = self._all_words(retrieved, budget)
            elif settings.ocr_tokens == "selected":
                ocr_tokens = self._selected(retrieved, budget, settings)
            elif settings.ocr_tokens == "learned":
                words = [ranked.page.words for ranked in retrieved.kept]
                is_global = settings.ocr_pages == "global"
                soft = learned_tokens(self._encoder, words, question, is_global, budget, stop)
                if len(soft):
                    run.append(soft_segment(backbone.decoder, soft), stop)
                    kept.append(len(run.parts) - 1)
            follows_text = bool(ocr_tokens) or settings.ocr_tokens == "learned"
            asked = question_ids(self._model, question, intent, follows_text)
            run.append(backbone.decoder.text_segment(ocr_tokens + asked), stop)

        steps = decode(run, *prefill(run, kept, stop), stop, source=ocr_tokens)
        tokens, confidence = [], 1.0
        for token, logits in itertools.islice(
            steps, _ANSWER_TOKENS.get(intent, _SHORT_ANSWER_TOKENS)
        ):
            if token in backbone.stop_ids:
                return
            tokens.append(token)
            confidence = min(confidence, float(logits.softmax(dim=-1)[token]))
            # A character of several bytes may be only half written.
            yield Reading(backbone.tokenizer.decode(tokens).strip().rstrip("\ufffd"), confidence)

    def pictured(self, retrieved: Retrieved, settings: Settings) -> list[Page]:
        """The kept pages whose image tokens the model reads."""
        pages = [ranked.page for ranked in retrieved.kept]
        if retrieved.run is not None or (settings.ocr_tokens == "none" and not settings.reference):
            return pages
        # Image tiles are slow on a CPU, so only the best page is looked at, and only if it must be.
        seen = self._model.pages_seen
        readable = (page for page in pages[: seen or 1] if page.place not in self._index.unreadable)
        return [page for page in readable if seen or self._index.is_picture(page)]

    def _pages(
        self, retrieved: Retrieved, settings: Settings, stop: threading.Event | None
    ) -> tuple[Run, list[int]]:
        """A run that ends before the question, and which of its parts go on."""
        pictured = self.pictured(retrieved, settings)
        if retrieved.run is not None:
            retrieved.run.rewind(len(retrieved.run_pages))
            run, kept = retrieved.run, sorted(map(retrieved.run_pages.index, pictured))
        else:
            run = self._own_run(pictured, retrieved, settings, stop)
            kept = list(range(len(run.parts)))
        is_default = settings.ocr_tokens == "selected" and not settings.reference
        if is_default and retrieved.kept and (crop := hot_picture(retrieved)):
            with contextlib.suppress(PageError):
                run.append(
                    self._index.image_segment(retrieved.kept[0].page, crop, "low", stop), stop
                )
                kept.append(len(run.parts) - 1)
        return run, kept

    def _own_run(
        self,
        pictured: Sequence[Page],
        retrieved: Retrieved,
        settings: Settings,
        stop: threading.Event | None,
    ) -> Run:
        """For a model that ranks pages alone, only the kept ones pass the early layers again."""
        run = Run(self._model)
        room = self._model.entry.context - _PROMPT_TOKENS
        for page in pictured:
            image = self._index.image_segment(page, page.clip, self._index.detail, stop)
            if run.parts and run.length + len(image) > room:
                break
            run.append(image, stop)
        if settings.reference and (words := self._all_words(retrieved, room - run.length)):
            run.append(
                self._model.backbone.decoder.text_segment(words + self._encode("\n\n")), stop
            )
        return run

    def _budget(self, run: Run, kept: Sequence[int], settings: Settings) -> int:
        """Most OCR tokens: what the images leave of the context, or fewer if the user says so."""
        images = sum(len(run.parts[index].hidden) for index in kept)
        room = max(self._model.entry.context - _PROMPT_TOKENS - images, 1)
        return min(room, settings.ocr_budget or room)

    def _selected(self, retrieved: Retrieved, budget: int, settings: Settings) -> list[int]:
        """The best passages that fit. The best of all comes last, next to the question."""
        left = min(budget, settings.ocr_budget or self._model.entry.ocr_budget)
        passages, texts = retrieved.passages, list[str]()
        for ranked in passages:
            left -= len(self._encode(ranked.passage.text))
            if texts and (left < 0 or ranked.score < passages[0].score - _WEAKER_BY):
                break
            texts.insert(0, ranked.passage.text)
        return self._encode(" " + "\n\n".join(texts))[-budget:] if texts else []

    def _all_words(self, retrieved: Retrieved, room: int) -> list[int]:
        """Best page first, so that the context cuts off the least likely."""
        text = "\n\n".join(ranked.page.content.text for ranked in retrieved.kept).strip()
        return self._encode(" " + text)[: max(room, 0)] if text else []

    @functools.cached_property
    def _encoder(self) -> OcrEncoder:
        """Loaded at the first question that needs it, since most users never choose it."""
        file = ocr_weights.required_file(self._model.entry)
        return OcrEncoder.load(file, self._model.backbone.decoder)
