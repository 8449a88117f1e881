"""Time and memory to read every text layer of a file, and of ten times as many pages.

python -m tests.benchmarks.text_layers FILE.pdf
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
import pymupdf

from pagelens.index.page_cache import PageCache
from tests.reading import transcript_of, workers_of


def measure(path, folder):
    start, peak = time.perf_counter(), 0
    own_at_start = psutil.Process().memory_info().rss
    with transcript_of(path, cache=PageCache(folder=folder)) as transcript:
        count = transcript.document.page_count
        for index in range(count):
            transcript.advance()
            if index % 50 == 0:
                processes = [psutil.Process(), *workers_of("pdf")]
                peak = max(peak, sum(process.memory_info().rss for process in processes))
        cpu = sum(sum(worker.cpu_times()[:2]) for worker in workers_of("pdf"))
    print(
        f"{count} pages: {time.perf_counter() - start:.1f} s ({cpu:.1f} s of the workers' CPU), "
        f"{(peak - own_at_start) / 1e6:.0f} MB more than at the start, workers included"
    )


def main(path):
    with tempfile.TemporaryDirectory() as scratch:
        longer = Path(scratch) / "longer.pdf"
        with pymupdf.open() as copies:
            for _ in range(10):
                copies.insert_pdf(pymupdf.open(path), links=False)
            copies.save(longer)
        measure(path, Path(scratch) / "short")
        measure(longer, Path(scratch) / "long")


if __name__ == "__main__":
    main(sys.argv[1])
