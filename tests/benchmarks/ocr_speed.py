"""Our OCR against PaddleOCR's own pipeline and defaults, on the same images and one thread.

    python -m tests.benchmarks.ocr_speed FILE.pdf:PAGE...

Each page must have a sound text layer, which is the truth. It is drawn as a scan would be.
Time is CPU time, and recall is the share of the page's words that come out exactly.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import psutil
import pymupdf

from tests import ocr_models

_DPI = 200


def _ours(models):
    from pagelens.ocr import service

    def read(image):
        tokens, _ = service.recognise(models, image, [])
        return "".join(token.text if token.glued else f" {token.text}" for token in tokens)

    return read


def _stock(models):
    from paddleocr import PaddleOCR

    (detector, detector_folder), (recogniser, recogniser_folder) = models
    pipeline = PaddleOCR(
        text_detection_model_name=detector,
        text_detection_model_dir=detector_folder,
        text_recognition_model_name=recogniser,
        text_recognition_model_dir=recogniser_folder,
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
        return_word_box=True,
        engine="onnxruntime",
        engine_config={"intra_op_num_threads": 1},
    )
    return lambda image: " ".join(pipeline.predict(np.asarray(image)[:, :, ::-1])[0]["rec_texts"])


def _measure(name, pages):
    from pagelens.ocr.scripts import networks_for

    folder = ocr_models.cached_folder()
    models = tuple(
        (network.name, str(folder / network.name)) for network in networks_for("default")
    )
    if name == "ours":
        # It takes half of the cores that it finds.
        psutil.cpu_count = lambda logical: 2
    read = {"ours": _ours, "stock": _stock}[name](models)
    seconds, right, total = 0.0, 0, 0
    for index, place in enumerate([pages[0], *pages]):
        path, number = place.rsplit(":", 1)
        page = pymupdf.open(path)[int(number) - 1]
        image = page.get_pixmap(dpi=_DPI).pil_image()
        start = time.process_time()
        text = read(image if index else image.crop((0, 0, 400, 400)))
        if index:
            seconds += time.process_time() - start
            truth = Counter(page.get_text(flags=0).replace("’", "'").split())
            right += (truth & Counter(text.replace("’", "'").split())).total()
            total += truth.total()
    print(json.dumps({"seconds_a_page": seconds / len(pages), "recall": right / total}))


def main(pages):
    environment = os.environ | {
        "ORT_DISABLE_TELEMETRY": "1",
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
        "OPENBLAS_NUM_THREADS": "1",
    }
    for name in ("stock", "ours"):
        command = [sys.executable, "-m", "tests.benchmarks.ocr_speed", f"--{name}", *pages]
        child, peak = psutil.Popen(command, env=environment, stdout=subprocess.PIPE), 0
        while child.status() != psutil.STATUS_ZOMBIE and child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
        result = json.loads(child.communicate()[0].splitlines()[-1])
        print(
            f"{name}: {result['seconds_a_page']:.1f} s a page, "
            f"word recall {result['recall']:.1%}, peak {peak / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    if sys.argv[1].startswith("--"):
        _measure(sys.argv[1][2:], sys.argv[2:])
    else:
        main(sys.argv[1:])
