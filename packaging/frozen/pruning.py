"""What PyInstaller would bundle and the app never uses."""

import os
import re
import subprocess
import sys
from pathlib import PurePath

Entry = tuple[str, str, str]
"""PyInstaller's: the path in the app, the path of the source or a link's target, and the kind."""

MODULES = [
    # PaddleX imports it only to download models, and the OCR worker gives it a stand-in.
    "modelscope",
    # Layout models. Pagelens finds columns and tables by itself.
    "pymupdf.layout",
    "pymupdf4llm",
    # It compiles kernels with the machine's C compiler and Python headers, which users lack.
    "triton",
    # They fetch code and files from the hub, and Pagelens does its own downloading.
    "hf_xet",
    "kernels",
    # Optional for the packages that mention them.
    "cryptography",
    "pip",
    "pkg_resources",
    "PySide6.QtNetwork",
    "readline",
    "setuptools",
    "tkinter",
]

# Each is there for every process, workers included. The first imports Qt and sets paths that other
# Qt programs would inherit. The second makes a temporary folder, which a killed worker leaves.
RUNTIME_HOOKS = ("pyi_rth_pyside6", "pyi_rth_mplconfig")

_FILES = [
    r"torch/(test|include|share)/",
    r"torch/bin/(?!torch_shm_manager)",
    r"torch/lib/\w*(_test|backend_with_compiler|aoti_custom_ops)\.",
    r"onnx/(backend|test)/",
    r"pymupdf/(layout|mupdf-devel)/",
    # onnxruntime's C interface. Its Python module holds the same code.
    r"onnxruntime/capi/libonnxruntime\.",
    # OpenCV's windows and its video reader on Windows.
    r"cv2/(qt/|opencv_videoio_ffmpeg)",
    r"matplotlib/mpl-data/(sample_data|images)/",
    r"nvidia/.*(\.alt\.so|cusolverMg|nvperf|libcheckpoint)",
    # Qt draws widgets and SVG here: no translations, OpenGL, embedded screens or GTK.
    r"PySide6/(Qt/)?(translations/|opengl32sw)",
    r"PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics)",
    r"PySide6/(Qt/)?plugins/imageformats/(?!(lib)?q(svg|jpeg|ico)\.)",
    r"PySide6/(Qt/)?plugins/\w+/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc|gtk3|tvirtualkeyboard)",
    # Graphics drivers need the system's own, which is never older than the build machine's.
    r"lib(stdc\+\+|gcc_s)\.so",
    # The system's, for bitsandbytes. It would be loaded in place of torch's own.
    r"libgomp\.so",
]
# Libraries that are bundled only because something else links to them.
_LINKED = re.compile(r"(?!libpython)[^/]+$|[^/]+\.libs/|PySide6/Qt/lib/")


def pruned(entries: list[Entry], cuda: str | None) -> list[Entry]:
    """`cuda` is the version of CUDA that torch was built for, such as "13.0"."""
    kernels = f"cpu|cuda{cuda.partition('.')[0]}" if cuda else "cpu|mps"
    unused = re.compile("|".join([*_FILES, rf"bitsandbytes/libbitsandbytes_(?!{kernels})"]))
    kept = [entry for entry in entries if not unused.match(PurePath(entry[0]).as_posix())]
    if sys.platform == "linux":
        kept = _without_orphans(kept)
    # NVIDIA's libraries look for one another beside themselves, and a link would mislead them.
    unlinked = {path for path, _, _ in entries if path.startswith("nvidia")}
    return _without_links_to(unlinked | {entry[0] for entry in set(entries) - set(kept)}, kept)


def _without_links_to(targets: set[str], entries: list[Entry]) -> list[Entry]:
    links = {
        path
        for path, target, kind in entries
        if kind == "SYMLINK" and os.path.normpath(PurePath(path).parent / target) in targets
    }
    rest = [entry for entry in entries if entry[0] not in links]
    return _without_links_to(links, rest) if links else rest


def _without_orphans(entries: list[Entry]) -> list[Entry]:
    """Less the libraries that only a pruned file needed. ldd lists indirect needs too."""
    linked = {entry for entry in entries if entry[2] == "BINARY" and _LINKED.match(entry[0])}
    binaries = {entry for entry in entries if entry[2] in ("BINARY", "EXTENSION")}
    command = ["ldd", *(source for _, source, _ in binaries - linked)]
    listing = subprocess.run(command, capture_output=True, text=True).stdout
    needed = set(re.findall(r"^\t(\S+) =>", listing, re.MULTILINE))
    return [each for each in entries if each not in linked or PurePath(each[0]).name in needed]
