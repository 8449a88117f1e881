"""From the built folder to one file for download: an archive, an installer or a disk image."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

_HERE = Path(__file__).parent
_INNO_SETUP = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Inno Setup 6")
_TIMESTAMPS = "http://timestamp.digicert.com"


def pack(app: Path, version: str, variant: str) -> Path:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = f"{app.name}-{version}-{system}-{platform.machine().lower()}-{variant}"
    if system == "windows":
        return _installer(app, name, version)
    if system == "macos":
        return _disk_image(app.with_suffix(".app"), name)
    return _archive(app, name)


def _archive(app: Path, name: str) -> Path:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    path = app.with_name(f"{name}.tar.gz")
    # Machine code shrinks little more at the higher levels, which take several times as long.
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(app, app.name, filter=without_owner)
    return path


def _installer(app: Path, name: str, version: str) -> Path:
    _sign_for_windows(app / "pagelens.exe", app / "pagelens.com")
    compiler = shutil.which("iscc") or shutil.which("iscc", path=_INNO_SETUP)
    if compiler is None:
        print("Inno Setup 6 is not installed, so the app is packed as a zip file.", file=sys.stderr)
        return Path(shutil.make_archive(str(app.with_name(name)), "zip", app.parent, app.name))
    options = [f"/DVersion={version}", f"/DApp={app}", f"/O{app.parent}", f"/F{name}"]
    subprocess.run([compiler, "/Q", *options, _HERE / "windows" / "pagelens.iss"], check=True)
    path = app.with_name(f"{name}.exe")
    _sign_for_windows(path)
    return path


def _sign_for_windows(*programs: Path) -> None:
    if thumbprint := os.environ.get("PAGELENS_SIGNING_IDENTITY"):
        options = ["/sha1", thumbprint, "/fd", "sha256", "/tr", _TIMESTAMPS, "/td", "sha256"]
        subprocess.run(["signtool", "sign", *options, *programs], check=True)


def _disk_image(bundle: Path, name: str) -> Path:
    """PyInstaller has signed the bundle already."""
    path = bundle.with_name(f"{name}.dmg")
    with tempfile.TemporaryDirectory() as folder:
        # Some signatures are extended attributes, which ditto keeps.
        subprocess.run(["ditto", bundle, Path(folder, bundle.name)], check=True)
        Path(folder, "Applications").symlink_to("/Applications")
        options = ["-volname", bundle.stem, "-srcfolder", folder, "-format", "ULFO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, path], check=True)
    if identity := os.environ.get("PAGELENS_SIGNING_IDENTITY"):
        subprocess.run(["codesign", "--sign", identity, "--timestamp", path], check=True)
    return path
