"""Time and peak memory of `pagelens index` and then `ask`, at 468 pages and at ten times that.

python -m tests.benchmarks.scaling [WORDS_A_PAGE]

Every page has its own words, so no cache entry can serve two.
"""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.engines import FACTS, command, filler
from tests.pdfs import text_pdf


def measured(*words, home):
    """Seconds, the peak of resident memory summed over all its processes, and the output."""
    start, peak = time.perf_counter(), 0
    process = command(*words, env={"PAGELENS_HOME": str(home)})
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peak = max(peak, sum(one.memory_info().rss for one in [root, *root.children()]))
        time.sleep(0.2)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return time.perf_counter() - start, peak / 1e9, out


def main(words="200"):
    for count in (468, 4680):
        with tempfile.TemporaryDirectory() as scratch:
            pages, home = filler(count, int(words)), Path(scratch) / "home"
            pages[count * 3 // 4] += " " + FACTS[1]
            path = text_pdf(Path(scratch) / "long.pdf", pages)
            index_s, index_gb, _ = measured("index", path, home=home)
            stored = sum(file.stat().st_size for file in home.glob("index/*/*"))
            question = "How many people did the company employ?"
            ask_s, ask_gb, out = measured("ask", path, "-q", question, "--json", home=home)
            result = json.loads(out)
            print(
                f"{count} pages: index {index_s:.0f} s, {index_gb:.2f} GB, "
                f"{stored / count / 1e3:.0f} kB a page; ask {ask_s:.0f} s in all, {ask_gb:.2f} GB, "
                f"{result['timings']}, answer {result['answer']}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
