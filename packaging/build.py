"""Build the app that needs no Python, in dist/Pagelens, and pack it for download.

It installs what it needs under build/, and leaves the Python that runs it as it is.
"""

# An older Python must get as far as being told so.
from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

import packing
import system_libraries
import variants
from environment import ROOT, Environment, check_python

_WORK = ROOT / "build"
_RECIPE = ROOT / "packaging" / "frozen" / "pagelens.spec"
_FALLBACK = "The app is the CUDA variant, which runs on any processor but is four times the size: "


def main() -> None:
    check_python()
    arguments = _parser().parse_args()
    # What it names would count as installed, and be bundled.
    os.environ.pop("PYTHONPATH", None)
    os.umask(0o022)
    system_libraries.provide_for_build()
    index = ["--index-url", arguments.torch_index] if arguments.torch_index else []
    variant, environment = _set_up(arguments.variant, index)
    app = _freeze(environment, arguments.out.resolve())
    print(f"Built the {variant.upper()} variant in {app} ({_megabytes(app):,} MB).")
    if not arguments.no_pack:
        version = environment.evaluate("importlib.metadata as m", "m.version('pagelens')")
        packed = packing.pack(app, version, variant)
        print(f"Packed it as {packed} ({_megabytes(packed):,} MB).")
    if variant == "cuda" and not arguments.variant:
        print(_FALLBACK + variants.how_to_get("cpu"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--variant",
        choices=variants.NAMES,
        help="by default cpu, or cuda where pip finds no CPU build of PyTorch",
    )
    parser.add_argument("--torch-index", metavar="URL", help="the package index for PyTorch")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument("--no-pack", action="store_true", help="stop at the folder")
    return parser


def _set_up(asked: str | None, index: list[str]) -> tuple[str, Environment]:
    """The variant, and an environment that holds it with the checkout's present code."""
    variant = asked or "cpu"
    environment = _environment(variant)
    if index or not environment.holds("build"):
        environment.prepare()
        versions = variants.offered_versions(environment.python, index)
        if not asked and not variants.requirement(variant, versions):
            print(_FALLBACK + variants.how_to_get(variant), file=sys.stderr)
            variant, environment = "cuda", _environment("cuda")
            environment.prepare()
        torch = variants.requirement(variant, versions) or sys.exit(variants.how_to_get(variant))
        # PyTorch's index is asked for nothing else. Naming torch again keeps pip from replacing it.
        environment.install("--no-compile", torch, *index)
        environment.install("--no-compile", torch, ".[build]")
        _check_torch(environment, variant)
        environment.record("build")
    else:
        environment.install("--quiet", "--no-compile", "--no-deps", "--force-reinstall", ".")
    return variant, environment


def _environment(variant: str) -> Environment:
    return Environment(_WORK / variant / "environment")


def _check_torch(environment: Environment, variant: str) -> None:
    """A version's label is only a convention."""
    has_cuda = environment.evaluate("torch", "torch.version.cuda") != "None"
    if has_cuda != (variant == "cuda"):
        sys.exit(f"{variants.how_to_get(variant)} Delete {environment.folder} first.")


def _freeze(environment: Environment, out: Path) -> Path:
    work = environment.folder.with_name("pyinstaller")
    options = ["--noconfirm", "--clean", "--distpath", str(out), "--workpath", str(work)]
    subprocess.run([environment.python, "-P", "-m", "PyInstaller", *options, _RECIPE], check=True)
    return out / "Pagelens"


def _megabytes(path: Path) -> int:
    files = [file for file in (path, *path.rglob("*")) if not file.is_dir()]
    return round(sum(file.lstat().st_size for file in files) / 1e6)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped, since {Path(error.cmd[0]).name} failed for the reason above.")
    except KeyboardInterrupt:
        sys.exit(130)
