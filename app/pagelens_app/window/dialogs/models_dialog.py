"""Lists the models, and switches, removes or loads one from a folder."""

import functools
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from pagelens.errors import InputError
from pagelens.models import catalogue, downloads, recommendation
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens_app.window.dialogs import files, prompts
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.look.scrolling import Scrolled
from pagelens_app.window.state.desk import Desk

_LIST_HEIGHT = 380
_UNTESTED = (
    "An untested model has never been run in Pagelens on its real weights. "
    "The command “pagelens models check NAME” tries one on this computer."
)


class _Survey(NamedTuple):
    missing: dict[ModelEntry, list[HubModel]]
    too_large: list[ModelEntry]
    use_matters: bool


class ModelsDialog(Sheet):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, "Models", 560)
        self._desk = desk
        self._listed: object = None
        self._rows = controls.column(spacing=8)
        self.problem = controls.label(look="note", wrap=True)
        self.automatic = controls.button("Use what suits this computer", self._use_default, "link")
        self.commercial = QCheckBox("My use is commercial")
        self.commercial.setChecked(bool(desk.preferences.commercial))
        self.commercial.toggled.connect(self._state_use)
        scrolled = Scrolled(controls.column(self._rows, controls.STRETCH, margins=(0, 0, 2, 0)))
        self.make_elastic(scrolled, _LIST_HEIGHT)
        self.add(self.commercial, scrolled, controls.label(_UNTESTED, "caption", wrap=True))
        self.commercial.hide()
        self.body.addLayout(
            controls.row(
                controls.button("Load from a folder…", self._pick_folder, "link"),
                controls.STRETCH,
                self.automatic,
            )
        )
        self.add(self.problem)
        self.problem.hide()
        self.offer("Close", cancel=False)
        desk.model.changed.connect(self._look)
        self._look()

    def _look(self) -> None:
        self.run_while_open(self._desk.crew.models, _survey, self._list)

    def _list(self, survey: _Survey) -> None:
        chosen, missing = self._desk.model.entry, survey.missing
        self.commercial.setVisible(survey.use_matters)
        self.automatic.setVisible(self._desk.preferences.settings.model is not None)
        if self._listed == (chosen, survey, self.commercial.isChecked()):
            return
        self._listed = chosen, survey, self.commercial.isChecked()
        controls.clear(self._rows)
        entries = [*missing] if chosen is None or chosen in missing else [chosen, *missing]
        for entry in sorted(entries, key=survey.too_large.__contains__):
            if [entry] == survey.too_large[:1]:
                heading = controls.label("For a more powerful computer", "muted")
                heading.setContentsMargins(2, 8, 0, 0)
                self._rows.addWidget(heading)
            self._rows.addWidget(self._row(entry, missing.get(entry, []), entry == chosen))

    def _row(self, entry: ModelEntry, missing: list[HubModel], chosen: bool) -> QWidget:
        source = entry.source
        if isinstance(source, HubModel):
            size = sum(part.size_mb for part in catalogue.downloads_for(entry))
            state = "Not downloaded" if missing else "Downloaded"
            facts = f"{downloads.size_text(size)} · {source.licence} · {state}"
        else:
            facts = "From a folder"
        if not entry.has_trained_head:
            facts += " · No trained retrieval head"
        header = controls.row(controls.ElidedLabel(entry.name, "strong"))
        if not entry.has_been_run:
            header.addWidget(controls.label("Untested", "tag"), 0, Qt.AlignmentFlag.AlignVCenter)
        header.addStretch(1)
        if isinstance(source, HubModel) and source not in missing:
            remove = controls.button("Remove", functools.partial(self._remove, entry), "link")
            remove.setAccessibleName(f"Remove {entry.name}")
            header.addWidget(remove)
        if chosen:
            header.addWidget(controls.label("In use", "muted"))
        elif self.commercial.isChecked() and not entry.commercial_use:
            header.addWidget(controls.label("Not for commercial use", "muted"))
        else:
            use = controls.button("Use", lambda: self._use(entry.name))
            use.setAccessibleName(f"Use {entry.name}")
            header.addWidget(use)
        body = controls.column(
            header,
            controls.label(entry.description, wrap=True),
            controls.label(facts, "caption", wrap=True),
            spacing=4,
            margins=(14, 10, 12, 12),
        )
        return controls.frame("current card" if chosen else "card", body)

    def _use(self, model: str | None) -> None:
        self.problem.hide()
        self._desk.preferences.set_settings(model=model)

    def _state_use(self, commercial: bool) -> None:
        entry = self._desk.model.entry
        self._desk.preferences.set_commercial(commercial)
        if commercial and entry is not None and not entry.commercial_use:
            self._use_default()

    def _use_default(self) -> None:
        self._use(None)

    def _remove(self, entry: ModelEntry) -> None:
        prompts.confirm(
            self,
            f"Remove {entry.name}?",
            "Its files are deleted from this computer's model cache, which other programs may "
            "share. You can download it again.",
            "Remove",
            functools.partial(self._desk.model.remove, entry),
        )

    def _pick_folder(self) -> None:
        files.choose_folder(self, "Choose a model's folder", Path.home(), self._load_folder)

    def _load_folder(self, folder: str) -> None:
        try:
            catalogue.find(folder)
        except InputError as error:
            controls.show_text(self.problem, str(error))
        else:
            self._use(folder)


def _survey() -> _Survey:
    entries = catalogue.entries()
    return _Survey(
        {entry: downloads.missing(catalogue.downloads_for(entry)) for entry in entries},
        [entry for entry in entries if not recommendation.runs_here(entry)],
        recommendation.asks_about_use(),
    )
