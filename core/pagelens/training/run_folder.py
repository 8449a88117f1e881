"""A run's folder: a line of metrics for each step, the state to resume from, and the model."""

import contextlib
import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file

from pagelens.errors import InputError, PagelensError
from pagelens.models import ocr_weights, trained_folder
from pagelens.training.stage import Stage

METRICS = "metrics.jsonl"
STATE = "resume.safetensors"
_MODEL_FILES = (
    trained_folder.HEAD,
    trained_folder.ADAPTER_CONFIG,
    trained_folder.ADAPTER_WEIGHTS,
    ocr_weights.FILE,
    f"{ocr_weights.T5_FOLDER}/*.json",
    f"{ocr_weights.T5_FOLDER}/*.safetensors",
    trained_folder.DESCRIPTION,
)


class RunFolder:
    """Every process reads it, and only the one that has claimed it writes."""

    def __init__(self, path: Path, conditions: dict[str, Any]) -> None:
        """`conditions` is all that a resumed run must share with the earlier one."""
        self.path = path
        self._conditions = json.loads(json.dumps(conditions, default=str))
        self._is_claimed = False
        self._step = 0
        if (path / STATE).is_file():
            self._check_state()
        elif path.is_file() or not all(map(_is_left_by_a_first_step, path.glob("[!.]*"))):
            raise InputError(f"{path} holds other files: give --out a new or empty folder.")

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.path / ".lock", blocking=False):
                self._is_claimed = True
                yield
        except filelock.Timeout:
            raise InputError(f"Another training run is writing to {self.path}.") from None
        except (OSError, SafetensorError) as error:
            raise PagelensError(f"Training stopped ({error}); the same command resumes.") from error

    def restore(self, optimiser: torch.optim.Optimizer) -> int:
        """Put back the weights and the optimiser's moments. Returns the steps that are done."""
        if self._step:
            saved: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
            # Not mapped into memory, since Windows could not then replace the file.
            for key, tensor in load((self.path / STATE).read_bytes()).items():
                place, name = key.split(".")
                saved[int(place)][name] = tensor
            for number, weight in enumerate(_weights(optimiser)):
                weight.data.copy_(saved[number].pop("weight"))
            moments = {number: state for number, state in saved.items() if state}
            optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
        if self._is_claimed:
            with (self.path / METRICS).open("a+b") as lines:
                lines.seek(0)
                lines.truncate(sum(map(len, lines.readlines()[: self._step])))
        return self._step

    def log(self, metrics: dict[str, Any]) -> None:
        with (self.path / METRICS).open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(metrics) + "\n")

    def save(self, stage: Stage, optimiser: torch.optim.Optimizer, step: int) -> None:
        """Files are made aside and then moved in, so a kill never leaves half of one."""
        aside = self.path / ".saving"
        shutil.rmtree(aside, ignore_errors=True)
        aside.mkdir()
        state = {
            f"{number}.{name}": tensor.detach().cpu().contiguous()
            for number, weight in enumerate(_weights(optimiser))
            for name, tensor in {"weight": weight, **optimiser.state.get(weight, {})}.items()
        }
        facts = {"step": str(step), "conditions": json.dumps(self._conditions)}
        save_file(state, aside / STATE, facts)
        entry = stage.setup.model.entry
        trained_folder.describe(aside, entry)
        stage.save(aside)
        # What earlier stages trained comes along, so that the folder needs only the base model.
        if entry.trained:
            for name in {*_model_files(entry.trained)} - {*_model_files(aside)}:
                (aside / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(entry.trained / name, aside / name)
        # The state goes first, since a rerun makes the rest from it. The description, which marks
        # the folder as a model, goes last.
        for name in [Path(STATE), *_model_files(aside)]:
            (self.path / name).parent.mkdir(exist_ok=True)
            (aside / name).replace(self.path / name)
        shutil.rmtree(aside)

    def _check_state(self) -> None:
        try:
            with safe_open(self.path / STATE, "pt") as state:
                facts = state.metadata()
            self._step, earlier = int(facts["step"]), json.loads(facts["conditions"])
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(f"{self.path / STATE} is damaged: give --out a new folder.") from None
        differing = [name for name, value in self._conditions.items() if value != earlier.get(name)]
        if differing:
            raise InputError(
                f"The run in {self.path} had another {', '.join(differing).replace('_', ' ')}: "
                "repeat its command to resume it, or give --out a new folder."
            )


def _is_left_by_a_first_step(file: Path) -> bool:
    """The state is first saved after one step, so a longer log is somebody else's."""
    return file.name == METRICS and file.is_file() and len(file.read_bytes().splitlines()) <= 1


def _weights(optimiser: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [weight for group in optimiser.param_groups for weight in group["params"]]


def content_stamp(folder: Path | None) -> list[str]:
    """Stands for a trained folder's weights, which its own run may still be changing."""
    paths = sorted(folder / name for name in _model_files(folder)) if folder else []
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]


def _model_files(folder: Path) -> list[Path]:
    """Weights and their settings, as relative paths. The user's own files there are no part."""
    return [path.relative_to(folder) for name in _MODEL_FILES for path in folder.glob(name)]
