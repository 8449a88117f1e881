"""Finding a benchmark's documents in a folder, and joining page images into one document."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from pagelens.errors import InputError


def locate(names: Iterable[str], folder: Path) -> dict[str, Path]:
    """Each name's file, at any depth: the benchmarks unpack into folders of their own."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    by_name = defaultdict(list)
    for path in folder.rglob("*"):
        by_name[path.name].append(path)
    found, absent = {}, []
    for name in dict.fromkeys(names):
        parts = PurePosixPath(name).parts
        paths = [p for p in by_name[PurePosixPath(name).name] if p.parts[-len(parts) :] == parts]
        if folder / name in paths:
            paths = [folder / name]
        if len(paths) > 1:
            raise InputError(f"{name} could be {paths[0]} or {paths[1]}: name a narrower folder.")
        if paths:
            found[name] = paths[0]
        else:
            absent.append(name)
    if absent:
        others = f" and {len(absent) - 1} more of the questions' files" if absent[1:] else ""
        raise InputError(f"The folder {folder} lacks {absent[0]}{others}.")
    return found


@contextlib.contextmanager
def as_one_document(paths: Sequence[Path]) -> Iterator[Path]:
    """The file itself, or a lossless TIFF of page images that lasts as long as the context."""
    if len(paths) == 1:
        yield paths[0]
        return
    with tempfile.TemporaryDirectory(prefix="pagelens-") as folder:
        joined = Path(folder) / f"{paths[0].stem}.tiff"
        with joined.open("w+b") as file:
            _append(paths, file)
        yield joined


def _append(paths: Sequence[Path], file: BinaryIO) -> None:
    """Pillow's writer reads the file again as it is freed, so the file has to outlive it."""
    tiff = TiffImagePlugin.AppendingTiffWriter(file)
    for path in paths:
        _page(path).save(tiff, "TIFF", compression="tiff_adobe_deflate")
        tiff.newFrame()


def _page(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except (OSError, Image.DecompressionBombError):
        raise InputError(f"{path} is not a readable image.") from None
