"""Our OCR against PaddleOCR's own pipeline and defaults: same networks, cores and scanned PDFs.

Word accuracy is the share of the true words that come out exactly. Pages with a sound text layer
are turned into scans, so that their words are known. The real deck's are not, so there it is the
share of PaddleOCR's words.
"""

import re
import time
from collections import Counter
from pathlib import Path

import psutil
import pymupdf

from pagelens.ocr.scripts import networks_for
from tests.benchmarks.speed.measuring import apart, environment, print_table
from tests.engines import FACTS
from tests.pdfs import scanned_pdf
from tests.reading import finish, transcript_of

_DECK = "measuringsuccessonfacebooktwitterlinkedin-160317142140_95.pdf"
_DENSE = {"3M_2018_10K.pdf": (12, 58), "2312.04350v3.pdf": (3,), "STEPBACK.pdf": (5,)}


def scan(pages, path):
    with pymupdf.open() as scanned:
        for page in pages:
            image = page.get_pixmap(dpi=200, colorspace="gray").tobytes("jpeg", jpg_quality=75)
            scanned.new_page(-1, *page.rect[2:]).insert_image(page.rect, stream=image)
        scanned.save(path)
    return path


def ours(paths):
    from pagelens.ocr.recogniser import Recogniser

    def read(path):
        with transcript_of(path, recogniser) as transcript:
            finish(transcript)
            return " ".join(transcript.read(i).text for i in range(transcript.progress.total))

    recogniser = Recogniser()
    # Its worker ends with the last open document.
    with transcript_of(paths[0], recogniser):
        return _timed(read, paths)


def stock(paths):
    from paddleocr import PaddleOCR

    detector, recogniser = networks_for("default")
    pipeline = PaddleOCR(
        text_detection_model_name=detector.name,
        text_detection_model_dir=str(detector.folder()),
        text_recognition_model_name=recogniser.name,
        text_recognition_model_dir=str(recogniser.folder()),
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
        engine="onnxruntime",
        engine_config={"intra_op_num_threads": psutil.cpu_count(logical=False)},
    )
    return _timed(
        lambda path: " ".join(" ".join(page["rec_texts"]) for page in pipeline.predict(path)), paths
    )


def _timed(read, paths):
    """The seconds and text of each file but the first, which warms up."""
    results = []
    for path in paths:
        start = time.perf_counter()
        text = read(path)
        results.append((time.perf_counter() - start, text))
    return results[1:]


def _accuracy(text, truth):
    # Pagelens mends words that a line's end has broken, and sets "$" beside its figure.
    mended = (re.sub(r"(?i)(?<=[a-z])-\s*(?=[a-z])|(?<=\$)\s+", "", one) for one in (text, truth))
    found, true = (Counter(one.replace("’", "'").split()) for one in mended)
    return (found & true).total() / true.total()


def run(folder, home):
    dense = [pymupdf.open(Path(folder, file))[n - 1] for file in _DENSE for n in _DENSE[file]]
    deck = pymupdf.open(Path(folder, _DECK))
    deck.select(range(0, len(deck), 2))
    deck.save(home / "deck.pdf", garbage=1)
    slides = scanned_pdf(home / "slides.pdf", FACTS, size=(720, 405), font_size=24)
    kinds = {
        "A scanned deck": (home / "deck.pdf", None),
        "Plain slides": (slides, " ".join(FACTS)),
        "Dense pages": (
            scan(dense, home / "dense.pdf"),
            " ".join(p.get_text(flags=0) for p in dense),
        ),
    }
    paths = [scanned_pdf(home / "first.pdf", FACTS[:1]), *(path for path, _ in kinds.values())]
    we, they = (apart(reader, paths, env=environment(home)) for reader in (ours, stock))
    rows = []
    for (kind, (path, truth)), *results in zip(kinds.items(), we.output, they.output, strict=True):
        (our_s, _), (their_s, their_text) = results
        cells = [
            f"{seconds / len(pymupdf.open(path)):.2f} s, {_accuracy(text, truth or their_text):.1%}"
            for seconds, text in results
        ]
        rows.append([kind, *cells, f"{their_s / our_s:.1f}x"])
    memory = [f"{we.peak_gb:.1f} GB", f"{they.peak_gb:.1f} GB"]
    rows.append(["Peak memory", *memory, f"{they.peak_gb / we.peak_gb:.1f}x"])
    print_table(["A page, and word accuracy", "Pagelens", "PaddleOCR", "Ratio"], rows)
