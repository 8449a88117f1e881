"""The model that answers: which one, and how far it is from ready."""

import threading
from typing import Literal

from PySide6.QtCore import QObject, Signal

from pagelens.models import ocr_weights
from pagelens.models.catalogue import ModelEntry
from pagelens.models.hardware import Hardware
from pagelens_app.window.state import model_choice
from pagelens_app.window.state.download import Download
from pagelens_app.window.state.preferences import Preferences
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.failures import sentence

Stage = Literal["choosing", "asking", "missing", "loading", "ready", "failed"]


class ModelStatus(QObject):
    changed = Signal()

    def __init__(self, crew: Crew, preferences: Preferences) -> None:
        super().__init__()
        self.stage: Stage = "choosing"
        self.entry: ModelEntry | None = None
        self.hardware: Hardware | None = None
        self.alternative: ModelEntry | None = None
        self.problem = ""
        self.download = Download(crew.downloads)
        self._crew = crew
        self._preferences = preferences
        self._request = 0
        self._to_remove: list[ModelEntry] = []
        self._stop = threading.Event()

        self.download.changed.connect(self.changed)
        self.download.finished.connect(self.refresh)
        crew.engine.loaded.connect(self._loaded)
        crew.engine.load_failed.connect(self._load_failed)
        crew.engine.unloaded.connect(self._unloaded)

    @property
    def needs_the_user(self) -> bool:
        return self.stage in ("asking", "missing", "failed")

    @property
    def lacks_only_the_encoder(self) -> bool:
        """Of the learned OCR tokens."""
        return self.stage == "missing" and self.download.models == [ocr_weights.default_t5()]

    def refresh(self) -> None:
        """Load the model that the settings call for, or offer it for download."""
        self._start_afresh()
        settings, commercial = self._preferences.settings, self._preferences.commercial
        self._crew.models.run(
            lambda: model_choice.choose(settings, commercial),
            self._chosen,
            lambda error: self._fail(sentence(error)),
            self._stop,
        )

    def remove(self, entry: ModelEntry) -> None:
        if entry == self.entry:
            # Windows cannot delete weights that are mapped into memory.
            self._to_remove.append(entry)
            self._start_afresh()
            self.download.cancel()
            self._crew.engine.unload()
        else:
            self._delete_files(entry)

    def shut_down(self) -> None:
        self._stop.set()
        self.download.cancel()

    def _start_afresh(self) -> None:
        self._stop.set()
        self._stop = threading.Event()
        self._request += 1
        self._set_stage("choosing")

    def _unloaded(self) -> None:
        while self._to_remove:
            self._delete_files(self._to_remove.pop())

    def _delete_files(self, entry: ModelEntry) -> None:
        self._crew.models.run(lambda: model_choice.remove(entry))
        self.refresh()

    def _chosen(self, choice: model_choice.Choice | None) -> None:
        if choice is None:
            self.entry = self.hardware = None
            self.download.offer([])
            self._crew.engine.unload()
            self._set_stage("asking")
            return
        settings, self.entry, self.hardware, missing, self.alternative = choice
        self.download.offer(missing)
        if missing:
            self._crew.engine.unload()
        else:
            self._crew.engine.load(self._request, settings, self._stop)
        self._set_stage("missing" if missing else "loading")

    def _loaded(self, request: int, entry: ModelEntry, hardware: Hardware) -> None:
        if request == self._request:
            self.entry, self.hardware = entry, hardware
            self._set_stage("ready")

    def _load_failed(self, request: int, problem: str) -> None:
        if request == self._request:
            self._fail(problem)

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self._set_stage("failed")

    def _set_stage(self, stage: Stage) -> None:
        self.stage = stage
        self.changed.emit()
