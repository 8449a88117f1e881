"""Reading a PDF as the product does, and checking boxes against its pixels."""

import contextlib
from pathlib import Path

import numpy as np
import psutil

from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document
from pagelens.pdf.geometry import Box


@contextlib.contextmanager
def transcript_of(path, recogniser=None, password=None, cache=None, **options):
    with contextlib.ExitStack() as stack:
        recogniser = recogniser or stack.enter_context(contextlib.closing(Recogniser()))
        document = stack.enter_context(Document(path, password))
        yield Transcript(document, cache or PageCache(), recogniser, **options)


def finish(transcript) -> Transcript:
    while transcript.advance():
        pass
    return transcript


def layer_text(path: Path, page_index=0) -> str:
    with transcript_of(path) as transcript:
        return transcript.layer(page_index).text


def workers_of(package) -> list[psutil.Process]:
    """This process's live workers for "pdf" or "ocr"."""
    workers = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            workers += [child] * (f"pagelens.{package}.service" in child.cmdline())
    return workers


def red_ink(document, page_index=0) -> Box:
    """Where the rendered page is red, which owes nothing to the code that places words."""
    width, height = (round(2 * side) for side in document.sizes[page_index])
    red, green, _ = np.asarray(document.render(page_index, width, height), int).transpose(2, 0, 1)
    ys, xs = np.nonzero(red - green > 80)
    return Box(xs.min() / width, ys.min() / height, (xs.max() + 1) / width, (ys.max() + 1) / height)


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    both = Box(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:])).area
    return both / (first.area + second.area - both)
