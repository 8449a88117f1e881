"""The app's two variants differ in their build of PyTorch, and this finds the one for each.

PyTorch's own indexes label their builds, as in 2.13.0+cpu and 2.13.0+cu130. An unlabelled build
has CUDA on Linux, and has none on Windows and macOS.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

_LABELS = {"cpu": r"\+cpu", "cuda": r"\+cu\d+"}
NAMES = tuple(_LABELS)


def offered_versions(python: Path, index_options: list[str]) -> list[str]:
    """The versions of torch that pip can find, newest first."""
    command = [str(python), "-m", "pip", "index", "versions", "torch", *index_options]
    ran = subprocess.run(command, capture_output=True, text=True)
    listed = re.search(r"Available versions: (.+)", ran.stdout)
    if not listed:
        sys.exit(f"pip finds no PyTorch for this Python:\n{ran.stderr.strip()}")
    return listed[1].split(", ")


def requirement(variant: str, versions: list[str], platform: str = sys.platform) -> str | None:
    """What to ask pip for, or None if none of the versions suits the variant."""
    for version in versions:
        if re.search(_LABELS[variant] + "$", version):
            return f"torch=={version}"
    if variant != ("cuda" if platform == "linux" else "cpu"):
        return None
    # Left to itself, pip would prefer the other variant's labelled build of the same version.
    labelled = {version.partition("+")[0] for version in versions if "+" in version}
    if labelled.issuperset(version for version in versions if "+" not in version):
        return None
    return "torch" + ",".join(f"!={version}" for version in sorted(labelled))


def how_to_get(variant: str) -> str:
    return (
        f"pip finds no {variant.upper()} build of PyTorch. Pass --torch-index with the address "
        f"that pytorch.org/get-started gives for {variant.upper()}."
    )
