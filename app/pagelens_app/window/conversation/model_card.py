"""What stands between the user and a first answer: a download to agree to, or a failure."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from pagelens.models import downloads
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk


class ModelCard(QWidget):
    def __init__(self, desk: Desk, choose_another: Callable[[], object]) -> None:
        super().__init__()
        self._desk, self._model = desk, desk.model
        self.heading = controls.label(look="heading", wrap=True)
        self.text = controls.label(wrap=True)
        self.parts = controls.label(look="caption", wrap=True)
        self.problem = controls.label(look="problem", wrap=True)
        self.accept = QCheckBox("I accept the non-commercial licence")
        self.progress = controls.progress_bar("Download progress")
        self.go = controls.button("", self._go, "primary")
        self.cancel = controls.button("Cancel", self._model.download.cancel)
        self.others = controls.button("Other models", choose_another, "link")
        card = controls.column(
            self.heading,
            self.text,
            self.progress,
            self.parts,
            self.problem,
            self.accept,
            controls.row(self.go, self.cancel, controls.STRETCH, self.others),
            spacing=9,
            margins=(14, 12, 14, 14),
        )
        self.setLayout(controls.column(controls.frame("card", card), margins=(14, 14, 14, 0)))
        self.accept.toggled.connect(self._refresh)
        self._model.changed.connect(self._refresh)
        self.hide()

    def _go(self) -> None:
        if self._model.stage == "failed":
            self._model.refresh()
        else:
            self._model.download.start()

    def _refresh(self) -> None:
        model, download = self._model, self._model.download
        if model.stage == "choosing":
            return
        self.setVisible(model.stage in ("missing", "failed"))
        missing = model.stage == "missing"
        running = missing and download.stage == "running"
        restricted = missing and not all(part.commercial_use for part in download.models)
        heading, text, parts, problem, caption = self._words()
        for label, words in [
            (self.heading, heading),
            (self.text, text),
            (self.parts, parts),
            (self.problem, problem),
        ]:
            label.setText(words)
            label.setVisible(bool(words))
        self.progress.setVisible(running or (missing and download.stage == "cancelled"))
        self.progress.setValue(round(1000 * download.done_mb / max(download.total_mb, 1)))
        self.accept.setVisible(restricted and not running)
        self.go.setText(caption)
        self.go.setEnabled(not restricted or self.accept.isChecked())
        self.go.setVisible(not running)
        self.cancel.setVisible(running)

    def _words(self) -> tuple[str, str, str, str, str]:
        model, download = self._model, self._model.download
        if model.stage != "missing" or model.entry is None:
            return "The model could not be loaded", "", "", model.problem, "Try again"
        name = model.entry.name
        if download.stage == "running":
            return f"Downloading {name}", "You can read meanwhile.", download.progress_text, "", ""
        if download.stage == "cancelled":
            return f"{name} is partly downloaded", "", download.progress_text, "", "Resume"
        if download.stage == "failed":
            return f"{name} was not downloaded", "", "", download.problem, "Try again"
        automatic = self._desk.preferences.settings.model is None
        return (
            f"{name} suits this computer" if automatic else f"{name} needs downloading",
            f"{model.entry.description} After this one download, it all works offline.",
            "\n".join(downloads.describe(part).partition("/")[2] for part in download.models),
            "",
            f"Download {downloads.size_text(download.total_mb)}",
        )
