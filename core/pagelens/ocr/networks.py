"""PaddleOCR's detector and recogniser on onnxruntime. Only the OCR worker imports this."""

import os
import sys
import types
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import psutil

from pagelens.ocr.int8_graph import Int8First

# PaddleX imports this only to download models, and it brings in torch: 3 s and 450 MB.
sys.modules.setdefault("modelscope", types.ModuleType("modelscope"))

from paddleocr import TextDetection, TextRecognition  # noqa: E402

LINE_HEIGHT = 48
_PIXELS_PER_STEP = 8
_WIDEST_LINE = 3200
_MOST_CORES = 6
_PADDING = 48
"""After a short line, as the network saw in training."""
_TRAINED_WIDTH = 320
_SQUEEZE = 0.85
"""Narrower lines cost less. Below about 0.8, repeated letters and digits start to merge."""
_CHECKED_IN_INT8 = "PP-OCRv6_small_rec"
"""What int8 costs the other recognisers in accuracy has not been measured."""


class LineReading(NamedTuple):
    text: str
    """From left to right as printed, whatever the script."""
    places: list[float]
    """Where each character is, as a fraction of the line's length."""
    score: float
    ink: tuple[float, float]
    """The top and bottom of the letters, as fractions of the line's height."""


class Networks:
    def __init__(self, detector: tuple[str, str], recogniser: tuple[str, str]) -> None:
        """Each is a model's name and its folder."""
        cv2.setNumThreads(1)
        self._detector = TextDetection(
            model_name=detector[0],
            model_dir=detector[1],
            limit_side_len=4000,
            limit_type="max",
            thresh=0.3,
            box_thresh=0.6,
            unclip_ratio=1.5,
            **_engine(cores()),
        )
        name, folder = recogniser
        self._recogniser = TextRecognition(model_name=name, model_dir=folder, **_engine(1))
        predictor = self._recogniser.paddlex_predictor
        # It would pad every line to 320 pixels, and a table's cells are a third of that.
        predictor.pre_tfs["ReisizeNorm"].rec_image_shape = [3, LINE_HEIGHT, _PIXELS_PER_STEP]
        if name == _CHECKED_IN_INT8:
            runner = predictor.runner
            runner.session = Int8First(runner.session, Path(folder, "inference.onnx"))

    def detect(self, image: np.ndarray, scale: float) -> list[np.ndarray]:
        """The corners of each line, clockwise from the top left, found at `scale`."""
        size = np.array(image.shape[1::-1])
        small_size = np.maximum(1, np.round(size * scale / 32)).astype(int) * 32
        small = cv2.resize(image, tuple(small_size), interpolation=cv2.INTER_AREA)
        (found,) = self._detector.predict(small)
        return [(quad * size / small_size).astype(np.float32) for quad in found["dt_polys"]]

    def read(self, image: np.ndarray, quad: np.ndarray) -> LineReading:
        """The line that runs from the first corner to the second.

        One line at a time: a batch is padded to its longest, which on a CPU only adds work.
        """
        length, height = extent(quad)
        target = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
        line = cv2.warpPerspective(
            image,
            cv2.getPerspectiveTransform(quad, target),
            (max(1, round(length)), max(1, round(height))),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        width = LINE_HEIGHT * length / height
        width = round(min(_WIDEST_LINE, max(8, min(width, _TRAINED_WIDTH), width * _SQUEEZE)))
        method = cv2.INTER_AREA if height > LINE_HEIGHT else cv2.INTER_LINEAR
        line = cv2.resize(line, (width, LINE_HEIGHT), interpolation=method)
        padding = max(0, min(_PADDING, _TRAINED_WIDTH - width))
        padded = cv2.copyMakeBorder(line, 0, 0, 0, padding, cv2.BORDER_CONSTANT, value=[127] * 3)
        (result,) = self._recogniser.predict(padded, return_word_box=True)
        _, (_, groups, steps, _) = result["rec_text"]
        characters = [character for group in groups for character in group]
        places = [(step + 0.5) * _PIXELS_PER_STEP / width for group in steps for step in group]
        return LineReading("".join(characters), places, float(result["rec_score"]), _ink(line))


def _ink(line: np.ndarray) -> tuple[float, float]:
    """The run of rows about the middle that letters cross, whatever their colour."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY)
    _, dark = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    bare = np.flatnonzero((dark[:, 1:] == dark[:, :-1]).all(axis=1))
    middle = LINE_HEIGHT // 2
    top, bottom = (
        bare[bare < middle].max(initial=-1) + 1,
        bare[bare > middle].min(initial=LINE_HEIGHT),
    )
    return float(top / LINE_HEIGHT), float(bottom / LINE_HEIGHT)


def extent(quad: np.ndarray) -> tuple[float, float]:
    """A line's length and height."""
    length, height = np.linalg.norm(quad[[1, 3]] - quad[0], axis=1)
    return max(1.0, float(length)), max(1.0, float(height))


def cores() -> int:
    """The worker has a low priority, so it gives them up to the window and the model."""
    count = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        count = min(count, len(os.sched_getaffinity(0)))
    return min(count, _MOST_CORES)


def _engine(threads: int) -> dict:
    # A memory pattern serves one size of image, and nearly every image has its own.
    config = {"intra_op_num_threads": threads, "enable_mem_pattern": False}
    return {"engine": "onnxruntime", "device": "cpu", "engine_config": config}
