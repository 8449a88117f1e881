"""Pagelens on a GPU, beside stock transformers and URaG as published, from PDF file to answer.

    python -m tests.benchmarks.speed.gpu [--tiny]

The weights are random and nothing is downloaded. It needs 20 GB of temporary disk space. --tiny
runs the same code on the CPU, on a toy model, and its figures mean nothing.
"""

import contextlib
import gc
import math
import os
import random
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import torch
from transformers import Qwen2_5_VLForConditionalGeneration

from pagelens.answering.answer import Draft
from pagelens.answering.question import Question
from pagelens.api import Library
from pagelens.models import downloads, hardware
from pagelens.models.checkpoint import load_weights
from pagelens.pdf.document import Document
from pagelens.retrieval.reference_prompt import SUFFIX
from pagelens.settings import Settings
from tests.benchmarks.speed import random_checkpoint
from tests.benchmarks.speed.gpu_baselines import KEPT_PAGES, Baselines
from tests.pdfs import LETTER, text_pdf

CAP_GIB = 4.8
STOCK, PUBLISHED, STOCK_NF4 = "Stock, all pages", "URaG as published", "Stock in NF4"

_WORDS = """board budget cargo contract cost crew depot engine fleet freight fuel harbour income
lease margin notice office permit pier rate repair route staff supplier tariff vessel wage yard"""
_QUESTIONS = [f"What is the {topic}?" for topic in ("fuel cost", "lease rate", "crew wage")]
_TEXT = " ".join([_WORDS, *_QUESTIONS, SUFFIX, "You are a helpful assistant. system user"])


@dataclass(frozen=True)
class Row:
    system: str
    pages: int
    first_s: float = math.nan
    """From opening a new file to the first token."""
    answer_s: float = math.nan
    """From opening it to the end of the answer."""
    later_s: float = math.nan
    """From a later question to its first token."""
    tokens_per_s: float = math.nan
    peak_gib: float = math.nan
    note: str = ""


def run(shape="3B", page_counts=(20, 100), long_pages=1000, tunings=("off", "on", "compile")):
    """Prints the table and returns its rows. The longest file is for Pagelens's memory alone."""
    is_tiny = shape == "tiny"
    if not (is_tiny or torch.cuda.is_available()):
        print("PyTorch sees no NVIDIA GPU, so the GPU benchmark is skipped.")
        return []
    device, detail = ("cpu", "low") if is_tiny else ("cuda", "standard")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        reader = random_checkpoint.save_reader(folder / "reader", shape, device, _TEXT)
        selector = random_checkpoint.save_selector(folder / "selector", shape, _TEXT)
        settings = Settings(str(reader), device, precision="nf4", image_detail=detail)
        files = {count: _pdf(folder, count) for count in {1, *page_counts, long_pages} - {None}}
        rows = []
        for tuning in tunings:
            counts = [*page_counts, *([long_pages] if long_pages and tuning == "on" else [])]
            with _capped(), _isolated(selector, replace(settings, gpu_tuning=tuning)) as library:
                ours, size, tokens = _pagelens(library, files, counts)
                rows += ours
            del library
        rows = [*_baselines(settings, files, page_counts, size, tokens), *rows]
    where = "the CPU" if is_tiny else torch.cuda.get_device_name()
    print(f"Qwen2.5-VL, {shape}, random weights, on {where}. Answers have {tokens} tokens.\n")
    print(table(rows))
    return rows


def table(rows):
    """Times are set against URaG as published, and decoding against stock in NF4."""

    def cell(value, unit, ratio=math.nan):
        shown = "" if math.isnan(value) else f"{value:.3g}{unit}"
        return shown if math.isnan(ratio) else f"{shown} ({ratio:.1f}x)"

    decoding = next(row.tokens_per_s for row in rows if row.system == STOCK_NF4)
    lines = [
        "| System | Pages | File to first token | File to answer | Later question | Tokens/s "
        "| Peak GPU memory | Note |",
        "|---" * 8 + "|",
    ]
    for row in sorted(rows, key=lambda row: row.pages):
        alike = (one for one in rows if (one.system, one.pages) == (PUBLISHED, row.pages))
        base = next(alike, Row("", 0))
        times = [
            cell(getattr(row, name), " s", getattr(base, name) / getattr(row, name))
            for name in ("first_s", "answer_s", "later_s")
        ]
        rate = cell(row.tokens_per_s, "", row.tokens_per_s / decoding)
        cells = [row.system, str(row.pages), *times, rate, cell(row.peak_gib, " GiB"), row.note]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _pagelens(library, files, counts):
    """Its rows, and the page size and answer length that the baselines must match."""
    name, engine = f"Pagelens, tuning {library.settings.gpu_tuning}", library.engine

    def token_times(documents, question):
        events = engine.ask(documents.transcripts, Question(question))
        return [time.perf_counter() for event in events if isinstance(event, Draft)]

    rows = []
    for count in [1, *counts]:
        _reset_peak()
        opened, later, rates = time.perf_counter(), [], []
        with library.open(files[count]) as documents:
            documents.index()
            first = token_times(documents, _QUESTIONS[0])
            answered = time.perf_counter()
            for question in _QUESTIONS[1:] if count > 1 else ():
                asked, times = time.perf_counter(), token_times(documents, question)
                later.append(times[0] - asked)
                rates.append(_rate(times))
        means = (statistics.mean(values or [math.nan]) for values in (later, rates))
        note = "The warm-up, with any compilation." if count == 1 else engine.note or ""
        rows.append(Row(name, count, first[0] - opened, answered - opened, *means, _peak(), note))
    size = engine.pipeline.model.backbone.image_size(*LETTER, library.settings.image_detail)
    return rows, size, len(first)


def _baselines(settings, files, counts, size, tokens):
    """They are never capped, and a later question finds the pages already rendered."""
    reader, nf4 = Path(settings.model), hardware.detect(settings)
    plans = [
        (replace(nf4, precision=nf4.dtype_name), [STOCK, PUBLISHED], counts),
        (nf4, [STOCK_NF4], [min(KEPT_PAGES, *counts)]),
    ]
    for used, systems, page_counts in plans:
        _reset_peak()
        is_nf4 = used.precision == "nf4"
        model = load_weights(Qwen2_5_VLForConditionalGeneration, reader, used, is_nf4)
        baselines = Baselines(reader, model)
        with Document(files[max(counts)]) as document:
            baselines.token_times([document.render(0, *size)], _QUESTIONS[0], 2, True)
            for count in page_counts:
                started = time.perf_counter()
                images = [document.render(index, *size) for index in range(count)]
                rendering = time.perf_counter() - started
                for system in systems:
                    yield _baseline(baselines, system, images, tokens, rendering)
        del model, baselines


def _baseline(baselines, system, images, tokens, rendering):
    _reset_peak()
    asked = time.perf_counter()
    try:
        times = baselines.token_times(images, _QUESTIONS[0], tokens, system == PUBLISHED)
    except torch.OutOfMemoryError:
        return Row(system, len(images), note="Out of memory.")
    first, last = times[0] - asked, times[-1] - asked
    return Row(
        system, len(images), rendering + first, rendering + last, first, _rate(times), _peak()
    )


def _rate(times):
    return (len(times) - 1) / (times[-1] - times[0])


def _pdf(folder, count):
    chance = random.Random(count)

    def paragraph():
        return " ".join(chance.choices(_WORDS.split(), k=70)).capitalize() + "."

    pages = ["\n\n".join(paragraph() for _ in range(5)) for _ in range(count)]
    return text_pdf(folder / f"{count}.pdf", pages)


@contextlib.contextmanager
def _isolated(selector, settings):
    """A library with an empty index and the random selector. On a CPU it is tuned all the same."""
    used = replace(hardware.detect(settings), tuning=settings.gpu_tuning)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        mock.patch.dict(os.environ, PAGELENS_HOME=home),
        mock.patch.object(downloads, "local_folder", lambda _: selector),
        mock.patch.object(hardware, "detect", lambda _: used),
    ):
        yield Library(settings)


@contextlib.contextmanager
def _capped():
    """If Pagelens does not fit, it steps down, and its row's note says so."""
    if not torch.cuda.is_available():
        yield
        return
    _reset_peak()
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, CAP_GIB * 2**30 / total))
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def _reset_peak():
    if torch.cuda.is_available():
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


def _peak():
    return torch.cuda.max_memory_allocated() / 2**30 if torch.cuda.is_available() else math.nan


if __name__ == "__main__":
    if "--tiny" in sys.argv:
        run("tiny", page_counts=(7,), long_pages=None)
    else:
        run()
