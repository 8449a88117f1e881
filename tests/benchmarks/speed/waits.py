"""Everything else that a user waits for, on a small file and a large one, from an empty index."""

import json
import time
from pathlib import Path

import pymupdf

from tests.benchmarks.speed import ocr
from tests.benchmarks.speed.cpu import MANUAL
from tests.benchmarks.speed.measuring import apart, environment, pagelens, print_table, seconds_of

_FILES = {
    "Independents-Report.pdf": "What share of adults identify as independents?",
    MANUAL: "Which Python version is required?",
}
_SCANNED = "3M_2018_10K.pdf"
_THUMBNAILS = 8


def in_python(path, question, home):
    import pagelens
    from pagelens.pdf.navigation import Highlight

    waits, start = {}, time.perf_counter()
    with pagelens.open(path) as documents:
        evidence = documents.ask(question).evidence
        waits["Python: `open` and a first `ask`, indexed"] = time.perf_counter() - start
        waits["Python: a later `ask`"] = seconds_of(lambda: documents.ask(question.lower()))
        transcript = documents.transcripts[0]
        document = transcript.document
        lit = [Highlight(one.page - 1, one.boxes, question) for one in evidence]
        others = {
            "Find a word on every page": lambda: list(transcript.find("model")),
            f"{_THUMBNAILS} thumbnails": lambda: [
                document.render(index, 240, 310) for index in range(_THUMBNAILS)
            ],
            "Save a highlighted copy": lambda: document.save_highlighted(f"{home}/lit.pdf", lit),
        }
        return waits | {name: seconds_of(work) for name, work in others.items()}


def in_the_window(path, question):
    """From launch, asking at once, as the most impatient user would."""
    start = time.perf_counter()
    from PySide6.QtCore import QTimer

    from pagelens_app.window import application

    qt = application.create()
    window = application.start([path])
    desk, turns, waits = window.desk, [], {}
    moments = {
        "the window": lambda: window.windowHandle().isExposed(),
        "the first page": lambda: window.reader.view.sharp,
        "the model": lambda: desk.model.stage == "ready",
        "the first answer": lambda: turns and turns[0].stage == "done",
    }

    def look():
        if desk.workspace.current and not turns:
            turns.append(desk.conversation.ask(question, [desk.workspace.current]))
        for moment, has_come in moments.items():
            if has_come():
                waits.setdefault(f"Launch to {moment}", time.perf_counter() - start)
        if len(waits) == len(moments):
            window.close()

    timer = QTimer(window, interval=20)
    timer.timeout.connect(look)
    timer.start()
    qt.exec()
    desk.shut_down()
    return waits


def _waits(path, question, home):
    env, stored = environment(home), home / "stored"
    env_stored = environment(stored)
    window = apart(in_the_window, path, question, env=env | {"QT_QPA_PLATFORM": "offscreen"})
    index = pagelens("index", path, env=env_stored)
    waits = window.output | {
        "`index`, with OCR of pictures": index.seconds,
        "`index`, reopening": pagelens("index", path, env=env_stored).seconds,
        "`ask`, indexed": pagelens("ask", path, "-q", question, env=env_stored).seconds,
        "`text`, indexed": pagelens("text", path, env=env_stored).seconds,
        "`--help`": pagelens("--help", env=env_stored).seconds,
    }
    waits |= apart(in_python, path, question, home, env=env_stored).output
    size = sum(file.stat().st_size for file in stored.glob("index/*/*"))
    return waits, [f"{size / len(pymupdf.open(path)) / 1e3:.0f} kB", f"{index.peak_gb:.1f} GB"]


def run(folder, home):
    paths = {Path(folder, name): question for name, question in _FILES.items()}
    (small, small_sizes), (large, large_sizes) = (
        _waits(path, question, home / path.stem) for path, question in paths.items()
    )
    rows = [
        [wait, f"{small[wait]:.2f} s", f"{large[wait]:.2f} s"]
        for wait in sorted(large, key=large.get, reverse=True)
    ]
    rows += zip(["Index, a page", "Peak memory of `index`"], small_sizes, large_sizes, strict=True)
    print_table(["", *(f"{len(pymupdf.open(path))} pages" for path in paths)], rows)


def run_scan(folder, home):
    path = ocr.scan(pymupdf.open(Path(folder, _SCANNED)), home / "scan.pdf")
    env = environment(home / "scan")
    seconds, peak_gb, _ = pagelens("index", path, env=env)
    asked = pagelens("ask", path, "-q", "How many people did 3M employ?", "--json", env=env)
    print(
        f"A scan of {len(pymupdf.open(path))} dense pages is searchable after {seconds:.0f} s, "
        f"in {peak_gb:.1f} GB. Asked for its staff, it says {json.loads(asked.output)['answer']}.\n"
    )
