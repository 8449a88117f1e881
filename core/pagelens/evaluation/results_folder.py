"""A run's folder: its settings, a line for each question as it is done, and the summary."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import sys
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

import filelock

import pagelens_resources
from pagelens.errors import InputError, PagelensError
from pagelens.evaluation.outcome import Outcome, Reply
from pagelens.evaluation.samples import Sample
from pagelens.pdf.document import hash_file
from pagelens.saving import save


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@functools.cache
def code_digest() -> str:
    """Changes with the code, the catalogue and the shipped heads, as a version number may not."""
    files = [*Path(__file__).parents[1].rglob("*.py"), *pagelens_resources.FOLDER.glob("*.*")]
    if getattr(sys, "frozen", False):  # The app's code is inside its executable.
        files.append(Path(sys.executable))
    return digest(sorted(map(hash_file, files)))


class ResultsFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lines = folder / "results.jsonl"

    @contextlib.contextmanager
    def claimed(self, settings: dict[str, Any]) -> Iterator[None]:
        """Hold the folder for a run with these settings. It must hold no other run's results."""
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, and --out takes a folder.")
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / ".lock", blocking=False):
                if self._lines.exists():
                    self._check_same(settings)
                else:
                    self.write("settings.json", settings)
                yield
        except filelock.Timeout:
            raise InputError(f"Another evaluation is writing to {self.folder}.") from None
        except OSError as error:
            where = error.filename or self.folder
            raise PagelensError(f"The evaluation stopped at {where}: {error.strerror}.") from error

    def outcomes(self, keys: Set[str]) -> dict[str, Outcome]:
        """What earlier runs finished of these questions.

        Dropped, to be asked again: a line that a kill cut short, and a question that met a
        problem which may have gone, such as missing OCR models.
        """
        outcomes, whole = {}, []
        stored = self._lines.read_bytes() if self._lines.exists() else b""
        for line in stored.splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                fields = json.loads(line)
                reply = fields["reply"] and Reply(**fields["reply"])
                if fields["id"] in keys and not (fields["error"] or fields["notes"]):
                    outcomes[fields["id"]] = Outcome(fields["search_pages"], reply, [])
                    whole.append(line + b"\n")
        if (kept := b"".join(whole)) != stored:
            save(self._lines, kept)
        return outcomes

    def append(self, key: str, sample: Sample, outcome: Outcome, scores: dict[str, float]) -> None:
        line = {
            "id": key,
            "document": sample.files[0],
            "question": sample.question.text,
            "expected": sample.answers,
            "evidence_pages": sample.evidence_pages,
            **dataclasses.asdict(outcome),
            "scores": scores,
        }
        with self._lines.open("a", encoding="utf-8") as lines:
            print(json.dumps(line), file=lines)

    def write(self, name: str, value: dict[str, Any]) -> None:
        save(self.folder / name, json.dumps(value, indent=2).encode() + b"\n")

    def _check_same(self, settings: dict[str, Any]) -> None:
        earlier = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            earlier = dict(json.loads((self.folder / "settings.json").read_bytes()))
        if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
            raise InputError(
                f"{self.folder} holds results that differ in {', '.join(changed)}: "
                "choose another folder with --out."
            )
