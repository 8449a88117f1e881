"""The model that answers: which one, and how far it is from ready."""

import threading
from typing import Literal

from PySide6.QtCore import QObject, Signal

from pagelens.models import catalogue, downloads, hardware
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.models.hardware import Hardware
from pagelens.settings import Settings
from pagelens_app.window.state.download import Download
from pagelens_app.window.state.preferences import Preferences
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.failures import sentence

Stage = Literal["choosing", "missing", "loading", "ready", "failed"]
Choice = tuple[ModelEntry, Hardware, list[HubModel]]


class ModelStatus(QObject):
    changed = Signal()

    def __init__(self, crew: Crew, preferences: Preferences) -> None:
        super().__init__()
        self.stage: Stage = "choosing"
        self.entry: ModelEntry | None = None
        self.hardware: Hardware | None = None
        self.problem = ""
        self.download = Download(crew.downloads)
        self._crew = crew
        self._preferences = preferences
        self._request = 0
        self._stop = threading.Event()

        self.download.changed.connect(self.changed)
        self.download.finished.connect(self.refresh)
        crew.engine.loaded.connect(self._loaded)
        crew.engine.load_failed.connect(self._load_failed)

    def refresh(self) -> None:
        """Load the model that the settings call for, or offer it for download."""
        self._stop.set()
        self._stop = threading.Event()
        self._request += 1
        settings = self._preferences.settings
        self._crew.models.run(
            lambda: _choose(settings),
            lambda choice: self._chosen(settings, choice),
            lambda error: self._fail(sentence(error)),
            self._stop,
        )
        self._set_stage("choosing")

    def remove(self, entry: ModelEntry) -> None:
        """Delete a model's files, but for those that another downloaded model uses too."""
        if entry == self.entry:
            self._stop.set()
            self.download.cancel()
            self._crew.engine.unload()
        self._crew.models.run(lambda: _remove(entry))
        self.refresh()

    def shut_down(self) -> None:
        self._stop.set()
        self.download.cancel()

    def _chosen(self, settings: Settings, choice: Choice) -> None:
        self.entry, self.hardware, missing = choice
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


def _choose(settings: Settings) -> Choice:
    entry = hardware.choose_model(settings)
    return entry, hardware.detect(settings), downloads.missing(catalogue.downloads_for(entry))


def _remove(entry: ModelEntry) -> None:
    still_needed = {
        model
        for other in catalogue.entries()
        if other != entry and not downloads.missing(catalogue.downloads_for(other))
        for model in catalogue.downloads_for(other)
    }
    for model in set(catalogue.downloads_for(entry)) - still_needed:
        downloads.remove(model)
