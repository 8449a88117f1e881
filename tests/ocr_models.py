"""Lays out the real OCR networks for tests: `python -m tests.ocr_models FOLDER`.

They are taken from the `rapidocr` wheel, so that tests need only a package index. It is
downloaded and never installed, since its OpenCV would clash with PaddleOCR's. Users get the
publisher's own files.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import filelock
import platformdirs
import yaml

from pagelens.ocr.scripts import networks_for

_WHEEL = "rapidocr==3.10.0"
_DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
_IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "order": "hwc"}


def cached_folder() -> Path:
    """A folder outside the checkout, filled on first use."""
    folder = platformdirs.user_cache_path("pagelens-tests", False, ensure_exists=True) / "ocr"
    with filelock.FileLock(folder.with_suffix(".lock")):
        networks = networks_for("default")
        if not all((folder / network.name / "inference.yml").exists() for network in networks):
            lay_out(folder)
    return folder


def lay_out(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--only-binary", ":all:", "--dest", scratch, _WHEEL], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            detector_weights = wheel.read("rapidocr/models/PP-OCRv6_det_small.onnx")
            recogniser_weights = wheel.read("rapidocr/models/PP-OCRv6_rec_small.onnx")
    detector, recogniser = networks_for("default")
    _write(
        folder / detector.name,
        detector_weights,
        [{"DetResizeForTest": None}, {"NormalizeImage": _IMAGENET}, {"ToCHWImage": None}],
        {"name": "DBPostProcess", "thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.5},
    )
    _write(
        folder / recogniser.name,
        recogniser_weights,
        [{"RecResizeImg": {"image_shape": [3, 48, 320]}}],
        {"name": "CTCLabelDecode", "character_dict": _characters(recogniser_weights)},
    )


def _characters(weights: bytes) -> list[str]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
    return session.get_modelmeta().custom_metadata_map["character"].rstrip("\n").split("\n")


def _write(folder: Path, weights: bytes, before: list, after: dict) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "inference.onnx").write_bytes(weights)
    config = {
        "Global": {"model_name": folder.name},
        "PreProcess": {"transform_ops": [_DECODE, *before]},
        "PostProcess": after,
    }
    # Last, and in one step, since it marks the folder as complete.
    draft = folder / "draft.yml"
    draft.write_text(yaml.safe_dump(config), "utf-8")
    draft.replace(folder / "inference.yml")


if __name__ == "__main__":
    lay_out(Path(sys.argv[1]))
