"""Gathers the licences of what is really in the app: packages, Python and system libraries."""

import importlib.metadata
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_HERE = Path(__file__).parent
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".h", ".so", ".pyd")
# Debian's copyright files refer to these in place of quoting them.
_DEBIAN_TEXTS = Path("/usr/share/common-licenses")


class Part(NamedTuple):
    name: str
    version: str
    licence: str
    texts: Sequence[Path]


def distributions(sources: Iterable[str]) -> tuple[list[importlib.metadata.Distribution], set[str]]:
    """The installed packages that these files come from, and the files that come from none."""
    unclaimed = set(sources)
    found = []
    for distribution in importlib.metadata.distributions():
        files = {str(file.locate()) for file in distribution.files or ()}
        if any(".dist-info" not in file for file in files & unclaimed):
            found.append(distribution)
        unclaimed -= files
    return found, unclaimed


def write(
    folder: Path, packages: list[importlib.metadata.Distribution], libraries: Iterable[str]
) -> None:
    """`libraries` are the paths of those that were taken from the system."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_HERE / "licence_texts", folder / "texts")
    system = {part.name: part for part in map(_system_part, sorted(libraries))}
    if system and _DEBIAN_TEXTS.is_dir():
        shutil.copytree(_DEBIAN_TEXTS, folder / "texts" / _DEBIAN_TEXTS.name)
    parts = [_python(), *map(_package, packages), *system.values()]
    rows = []
    for part in sorted(parts, key=lambda part: part.name.lower()):
        _copy_texts(part, folder / part.name)
        licence = part.licence if part.texts else f"{part.licence} (it comes with no text)"
        rows.append(f"{part.name:<26} {part.version:<28} {licence}\n")
    preface = (_HERE / "licences_preface.txt").read_text("utf-8")
    (folder / "README.txt").write_text(preface + "".join(rows), "utf-8")


def _copy_texts(part: Part, folder: Path) -> None:
    """Side by side, as their own paths can be too long for Windows."""
    names = [text.name for text in part.texts]
    for number, text in enumerate(part.texts):
        folder.mkdir(exist_ok=True)
        name = (
            text.name if names.count(text.name) == 1 else f"{number}-{text.parent.name}-{text.name}"
        )
        shutil.copyfile(text, folder / name)


def _package(distribution: importlib.metadata.Distribution) -> Part:
    facts = distribution.metadata.json
    classes = [each for each in facts.get("classifier", ()) if each.startswith("License ::")]
    stated = str(facts.get("license_expression") or facts.get("license", ""))
    # Some put the whole text in that field.
    if not stated or "\n" in stated:
        stated = " or ".join(each.rpartition(":: ")[2] for each in classes) or "see its text"
    texts = [
        Path(str(file.locate()))
        for file in distribution.files or ()
        if ("licenses" in file.parts or _NOTICE.search(file.name)) and file.suffix not in _CODE
    ]
    return Part(distribution.name, distribution.version, stated, texts)


def _python() -> Part:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    texts = [text for place in places for text in place.glob("LICENSE*") if text.is_file()]
    return Part("Python", platform.python_version(), "PSF-2.0", texts)


def _system_part(library: str) -> Part:
    name = Path(library).resolve().name
    if owner := _ask("dpkg-query", "--search", f"*/{name}").partition(": ")[0].partition(",")[0]:
        package = owner.partition(":")[0]
        version = _ask("dpkg-query", "--show", "--showformat=${Version}", owner)
        texts = Path("/usr/share/doc", package).glob("copyright")
        return Part(package, version, "see its copyright file", list(texts))
    if facts := _ask("rpm", "-qf", "--queryformat", "%{NAME}\n%{VERSION}\n%{LICENSE}", library):
        package, version, licence = facts.splitlines()[:3]
        files = map(Path, _ask("rpm", "-qf", "--licensefiles", library).splitlines())
        return Part(package, version, licence, [file for file in files if file.is_file()])
    return Part(name, "", "from the system on which the app was built", [])


def _ask(*command: str) -> str:
    if shutil.which(command[0]) is None:
        return ""
    ran = subprocess.run(command, capture_output=True, text=True)
    return "" if ran.returncode else ran.stdout
