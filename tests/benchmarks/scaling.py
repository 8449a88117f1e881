"""Time and peak memory of `pagelens index` and then `ask`, at 468 pages and at ten times that.

python -m tests.benchmarks.scaling [WORDS_A_PAGE]

Every page has its own words, so no cache entry can serve two.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed.measuring import pagelens
from tests.engines import FACTS, filler
from tests.pdfs import text_pdf


def main(words="200"):
    for count in (468, 4680):
        with tempfile.TemporaryDirectory() as scratch:
            pages, home = filler(count, int(words)), Path(scratch) / "home"
            pages[count * 3 // 4] += " " + FACTS[1]
            path = text_pdf(Path(scratch) / "long.pdf", pages)
            env = {"PAGELENS_HOME": str(home)}
            index_s, index_gb, _ = pagelens("index", path, env=env)
            stored = sum(file.stat().st_size for file in home.glob("index/*/*"))
            question = "How many people did the company employ?"
            ask_s, ask_gb, out = pagelens("ask", path, "-q", question, "--json", env=env)
            result = json.loads(out)
            print(
                f"{count} pages: index {index_s:.0f} s, {index_gb:.2f} GB, "
                f"{stored / count / 1e3:.0f} kB a page; ask {ask_s:.0f} s in all, {ask_gb:.2f} GB, "
                f"{result['timings']}, answer {result['answer']}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
