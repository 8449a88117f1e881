"""Finishes an index for a caller that waits. Pages are read while the model loads and encodes."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from pagelens.index.transcript import Transcript

if TYPE_CHECKING:
    from pagelens.engine import Engine

Report = Callable[[str, int, int], None]
"""Told what is being done, and how many of how many pages are finished."""

_LOOK_AGAIN_S = 0.1


def read_and_index(
    transcripts: Sequence[Transcript], load: Callable[[], "Engine"], report: Report
) -> None:
    stop = threading.Event()
    # The thread only waits for the worker processes that do the reading.
    with ThreadPoolExecutor(1, "reading") as thread:
        try:
            readings = [thread.submit(_read, one, stop) for one in transcripts]
            engine = load()
            for transcript, reading in zip(transcripts, readings, strict=True):
                label, total = f"Indexing {transcript.document.name}", transcript.progress.total
                while True:
                    was_read = reading.done()
                    if not engine.advance(transcript):
                        if was_read:
                            break
                        wait([reading], _LOOK_AGAIN_S)
                    indexed, _ = engine.progress(transcript)
                    report(label, min(indexed, transcript.progress.finished), total)
                reading.result()
        finally:
            stop.set()


def _read(transcript: Transcript, stop: threading.Event) -> None:
    while transcript.advance(stop):
        pass
