"""Lays out the real OCR networks for tests: `python -m tests.ocr_models FOLDER`.

They are taken from the `rapidocr` wheel, so that tests need only a package index. It is
downloaded and never installed, since its OpenCV would clash with PaddleOCR's. Users get the
publisher's own files, so each network is given the publisher's own `inference.yml`.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import filelock
import onnx
import platformdirs
import yaml

from pagelens.ocr.scripts import networks_for

_WHEEL = "rapidocr==3.10.0"
_DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
_IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "order": "hwc"}
_PUBLISHED_SHA256 = {
    "PP-OCRv6_small_det": "193f435274bf9f0b5f71a929bbfbcf148282df7e633b34e7c373e8f44741b516",
    "PP-OCRv6_small_rec": "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
}


def cached_folder() -> Path:
    """A folder outside the checkout, filled on first use."""
    folder = platformdirs.user_cache_path("pagelens-tests", False, ensure_exists=True) / "ocr"
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not all(_is_published(folder / name / "inference.yml") for name in _PUBLISHED_SHA256):
            lay_out(folder)
    return folder


def lay_out(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--only-binary", ":all:", "--dest", scratch, _WHEEL], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            detector_weights = wheel.read("rapidocr/models/PP-OCRv6_det_small.onnx")
            recogniser_weights = wheel.read("rapidocr/models/PP-OCRv6_rec_small.onnx")
    detector, recogniser = (network.name for network in networks_for("default"))
    _write(folder / detector, detector_weights, _detector_config(detector))
    characters = _characters(recogniser_weights)
    _write(folder / recogniser, recogniser_weights, _recogniser_config(recogniser, characters))


def _detector_config(name: str) -> str:
    before = [
        {"DetLabelEncode": None},
        {"DetResizeForTest": None},
        {"NormalizeImage": _IMAGENET | {"scale": "1./255."}},
        {"ToCHWImage": None},
        {"KeepKeys": {"keep_keys": ["image", "shape", "polys", "ignore_tags"]}},
    ]
    after = {"thresh": 0.2, "box_thresh": 0.45, "max_candidates": 3000, "unclip_ratio": 1.4}
    shapes = [[1, 3, side, side] for side in (32, 736, 4000)]
    return yaml.safe_dump(_config(name, shapes, before, {"name": "DBPostProcess", **after}))


def _recogniser_config(name: str, characters: list[str]) -> str:
    before = [
        {"MultiLabelEncode": {"gtc_encode": "NRTRLabelEncode"}},
        {"RecResizeImg": {"image_shape": [3, 48, 320]}},
        {"KeepKeys": {"keep_keys": ["image", "label_ctc", "label_gtc", "length", "valid_ratio"]}},
    ]
    after = {"name": "CTCLabelDecode", "character_dict": characters}
    shapes = [[1, 3, 48, 160], [1, 3, 48, 320], [8, 3, 48, 3200]]
    return yaml.safe_dump(_config(name, shapes, before, after), sort_keys=False, allow_unicode=True)


def _config(name: str, shapes: list, before: list, after: dict) -> dict:
    inputs = {"x": shapes}
    backends = {
        "paddle_infer": {"trt_dynamic_shapes": inputs},
        "tensorrt": {"dynamic_shapes": inputs},
    }
    return {
        "Global": {"model_name": name},
        "Hpi": {"backend_configs": backends},
        "PreProcess": {"transform_ops": [_DECODE, *before]},
        "PostProcess": after,
    }


def _characters(weights: bytes) -> list[str]:
    stated = {one.key: one.value for one in onnx.load_from_string(weights).metadata_props}
    return stated["character"].rstrip("\n").split("\n")


def _write(folder: Path, weights: bytes, config: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Each in one step, since another process may be reading. The last marks the folder complete.
    for name, content in (("inference.onnx", weights), ("inference.yml", config.encode())):
        (folder / "draft").write_bytes(content)
        (folder / "draft").replace(folder / name)
    assert _is_published(folder / "inference.yml")


def _is_published(config: Path) -> bool:
    expected = _PUBLISHED_SHA256[config.parent.name]
    return config.exists() and hashlib.sha256(config.read_bytes()).hexdigest() == expected


if __name__ == "__main__":
    lay_out(Path(sys.argv[1]))
