"""Takes debugging symbols out of a Linux app's libraries. They are an eighth of its size."""

import re
import subprocess
from pathlib import Path

# NVIDIA's and Qt's are passed on as they are. Those in .libs were rewritten by patchelf.
_UNTOUCHED = re.compile(r"nvidia/|PySide6/|shiboken6/|[^/]+\.libs/")
_SMALLEST = 200_000


def strip(folder: Path) -> None:
    trial = folder / "stripped"
    for library in list(folder.rglob("*.so*")):
        if library.is_symlink() or _UNTOUCHED.match(library.relative_to(folder).as_posix()):
            continue
        size = library.stat().st_size
        # strip can damage a library that patchelf has rewritten, so the loader has the last word.
        if (
            size > _SMALLEST
            and _runs_cleanly("strip", "--strip-unneeded", "-o", trial, library)
            and trial.stat().st_size < 0.9 * size
            and _runs_cleanly("ldd", trial)
        ):
            trial.replace(library)
    trial.unlink(missing_ok=True)


def _runs_cleanly(*command: str | Path) -> bool:
    ran = subprocess.run(command, capture_output=True)
    return not (ran.returncode or ran.stderr)
