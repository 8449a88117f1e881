"""A copy of the app, and a user who has only that, the models and a few documents."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar

from huggingface_hub import constants

from pagelens.models import catalogue, downloads
from pagelens.models.catalogue import HubModel
from pagelens.ocr import scripts

T = TypeVar("T")

LIMIT_S = 600
_NOBODY = 65534
_EXECUTABLES = {"win32": "pagelens.com", "darwin": "Contents/MacOS/pagelens"}
_INHERITED = ("OMP_NUM_THREADS", "SYSTEMROOT", "SYSTEMDRIVE", "USERNAME")


class Installation:
    def __init__(self, built: Path, folder: Path) -> None:
        folder.chmod(0o755)
        self.app = shutil.copytree(built, folder / "my programs" / built.name, symlinks=True)
        self.executable = self.app / _EXECUTABLES.get(sys.platform, "pagelens")
        self.home, self.documents = folder / "home", folder / "my documents"
        self.data = self.home / "pagelens" / "data"
        self._models = folder / "models"
        self._user: dict[str, Any] = {}
        if sys.platform != "win32" and os.geteuid() == 0:
            self._user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        for own in (self.home, self.documents):
            own.mkdir()
            if self._user:
                shutil.chown(own, _NOBODY, _NOBODY)
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.home))
        self.environment |= {
            "PATH": str(folder / "no programs"),
            "LANG": "C.UTF-8",
            "PAGELENS_HOME": str(self.data.parent),
            "PAGELENS_OCR_MODELS": str(self._models),
            "HF_HUB_CACHE": str(self._models),
            "HF_HUB_OFFLINE": "1",
        }

    def provide_models(self, more: Iterable[HubModel] = ()) -> None:
        """From the cache of whoever runs this, which may be closed to the app's user."""
        reader = next(each for each in catalogue.entries() if each.is_default and not each.gpu_gb)
        for model in (*catalogue.downloads_for(reader), *more):
            folder = downloads.download(model)
            _share(folder, self._models / folder.relative_to(constants.HF_HUB_CACHE))
        for network in scripts.networks_for("default"):
            folder = network.folder() or downloads.download(network.download)
            _share(folder, self._models / network.name)

    def start(self, *arguments: str, **options: Any) -> subprocess.Popen:
        # On Windows, a click starts the one without a console.
        clicked = sys.platform == "win32" and not arguments
        program = self.executable.with_suffix(".exe") if clicked else self.executable
        command = [str(program), *arguments]
        options |= self._user
        return subprocess.Popen(command, env=self.environment, cwd=self.documents, **options)

    def run(self, *arguments: str) -> str:
        """What it printed. It must succeed."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*arguments, **pipes) as process:
            try:
                printed, complaint = process.communicate(timeout=LIMIT_S)
            finally:
                process.kill()
        assert process.returncode == 0, f"{arguments}: {complaint.decode(errors='replace')}"
        return printed.decode(errors="replace")

    def records(self, *arguments: str) -> list[dict]:
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    def save_logs(self, folder: Path) -> None:
        for log in self.data.with_name("logs").glob("*"):
            shutil.copyfile(log, folder / log.name)


def wait_for(what: str, probe: Callable[[], T | None], limit_s: float = LIMIT_S) -> T:
    deadline = monotonic() + limit_s
    while not (found := probe()):
        assert monotonic() < deadline, f"Waited in vain for {what}."
        sleep(0.5)
    return found


def _share(source: Path, target: Path) -> None:
    if not target.exists():
        shutil.copytree(source, target, copy_function=_link_or_copy)


def _link_or_copy(source: str, target: str) -> None:
    real = Path(source).resolve()
    if real.stat().st_mode & 0o004 and real.stat().st_dev == Path(target).parent.stat().st_dev:
        os.link(real, target)
    else:
        shutil.copyfile(real, target)
