"""Pagelens beside its alternatives. Run it on a quiet machine; it prints docs/speed.md's tables."""

import argparse
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.speed import cpu, flops, gpu, ocr, waits

_PARTS = {
    "cpu": lambda asked, home: cpu.run(asked.documents, asked.home or home, asked.llama_bench),
    "laptop": lambda asked, home: cpu.run(
        asked.documents, asked.home or home, asked.llama_bench, like_a_laptop=True
    ),
    "ocr": lambda asked, home: ocr.run(asked.documents, home),
    "waits": lambda asked, home: waits.run(asked.documents, home),
    "scan": lambda asked, home: waits.run_scan(asked.documents, home),
    "gpu": lambda *_: gpu.run(),
    "flops": lambda *_: flops.run(),
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.speed", description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder of MMLongBench-Doc's PDFs")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=list(_PARTS))
    parser.add_argument("--llama-bench", default=shutil.which("llama-bench"), metavar="PROGRAM")
    parser.add_argument("--home", type=Path, help="keeps the index of cpu and laptop between runs")
    asked = parser.parse_args()
    for part in asked.only:
        print(f"## {part}\n", flush=True)
        with tempfile.TemporaryDirectory() as home:
            _PARTS[part](asked, Path(home))


main()
