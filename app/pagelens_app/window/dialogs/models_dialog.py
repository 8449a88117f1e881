"""Lists the models, and switches, removes or loads one from a folder."""

import functools
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pagelens.errors import InputError
from pagelens.models import catalogue, downloads
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens_app.window.dialogs import files, prompts
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk


class ModelsDialog(Sheet):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, "Models", 520)
        self._desk = desk
        self._listed: object = None
        self._rows = controls.column(spacing=8)
        self.problem = controls.label(look="note", wrap=True)
        self.automatic = controls.button("Use what suits this computer", self._use_default, "link")
        self.body.addLayout(self._rows)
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
        self.run_while_open(self._desk.crew.models, _missing_by_entry, self._list)

    def _list(self, missing: dict[ModelEntry, list[HubModel]]) -> None:
        chosen = self._desk.model.entry
        self.automatic.setVisible(self._desk.preferences.settings.model is not None)
        if self._listed == (chosen, missing):
            return
        self._listed = chosen, missing
        controls.clear(self._rows)
        for entry in missing if chosen is None or chosen in missing else [*missing, chosen]:
            self._rows.addWidget(self._row(entry, missing.get(entry, []), entry == chosen))

    def _row(self, entry: ModelEntry, missing: list[HubModel], chosen: bool) -> QWidget:
        source = entry.source
        if isinstance(source, HubModel):
            size = sum(part.size_mb for part in catalogue.downloads_for(entry))
            state = "Not downloaded" if missing else "Downloaded"
            facts = f"{downloads.size_text(size)} · {source.licence} · {state}"
        else:
            facts = "From a folder"
        header = controls.row(controls.ElidedLabel(entry.name, "strong"), controls.STRETCH)
        if isinstance(source, HubModel) and source not in missing:
            remove = controls.button("Remove", functools.partial(self._remove, entry), "link")
            remove.setAccessibleName(f"Remove {entry.name}")
            header.addWidget(remove)
        if chosen:
            header.addWidget(controls.label("In use", "muted"))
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
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self._use(folder)


def _missing_by_entry() -> dict[ModelEntry, list[HubModel]]:
    entries = catalogue.entries()
    return {entry: downloads.missing(catalogue.downloads_for(entry)) for entry in entries}
