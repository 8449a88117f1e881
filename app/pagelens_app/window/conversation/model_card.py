"""What stands between the user and a first answer: a question, a download, or a failure."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox

from pagelens.models import catalogue, downloads
from pagelens_app.window.look import controls
from pagelens_app.window.look.scrolling import ScrolledIfCramped
from pagelens_app.window.state.desk import Desk

_WHY_ASK = (
    "The model is chosen to fit your graphics card, and one that fits it may not be used "
    "commercially. You can change your answer under Tools > Models."
)


class _Words(NamedTuple):
    heading: str
    text: str = ""
    parts: str = ""
    caution: str = ""
    problem: str = ""
    go: str = ""


class ModelCard(ScrolledIfCramped):
    def __init__(self, desk: Desk, choose_another: Callable[[], object]) -> None:
        super().__init__()
        self._preferences, self._model = desk.preferences, desk.model
        self.heading = controls.label(look="heading", wrap=True)
        self.text = controls.label(wrap=True)
        self.parts = controls.label(look="caption", wrap=True)
        self.caution = controls.label(look="note", wrap=True)
        self.problem = controls.label(look="problem", wrap=True)
        self.accept = QCheckBox("I accept the non-commercial licence")
        self.progress = controls.progress_bar("Download progress")
        self.go = controls.button("", self._go, "primary")
        self.cancel = controls.button("Cancel", self._model.download.cancel)
        self.others = controls.button("Other models", choose_another, "link")
        self.not_now = controls.button("Not now", self._do_without_learned_tokens, "link")
        self.answers = [
            controls.button("Yes, commercial", lambda: self._preferences.set_commercial(True)),
            controls.button("No", lambda: self._preferences.set_commercial(False)),
        ]
        self.offer = controls.label(look="caption", wrap=True)
        self.take_offer = controls.button("", self._take_offer, "link")
        buttons = self.go, self.cancel, *self.answers, controls.STRETCH, self.others, self.not_now
        card = controls.column(
            self.heading,
            self.text,
            self.progress,
            self.parts,
            self.caution,
            self.problem,
            self.accept,
            controls.row(*buttons),
            self.offer,
            self.take_offer,
            spacing=9,
            margins=(14, 12, 14, 14),
        )
        self.set_content(controls.column(controls.frame("card", card), margins=(14, 14, 14, 0)))
        self._accepted_for: object = None
        self.accept.toggled.connect(self._refresh)
        self._model.changed.connect(self._refresh)
        self.hide()

    def _go(self) -> None:
        if self._model.stage == "failed":
            self._model.refresh()
        else:
            self._model.download.start()

    def _do_without_learned_tokens(self) -> None:
        self._preferences.set_settings(ocr_tokens="selected")

    def _take_offer(self) -> None:
        if self._model.alternative is not None:
            self._preferences.set_settings(model=self._model.alternative.name)

    def _refresh(self) -> None:
        model, download = self._model, self._model.download
        if model.stage == "choosing":
            return
        if model.entry != self._accepted_for:
            self._accepted_for = model.entry
            self.accept.setChecked(False)
        self.setVisible(model.needs_the_user)
        asking, missing = model.stage == "asking", model.stage == "missing"
        running = missing and download.stage == "running"
        restricted = missing and not all(part.commercial_use for part in download.models)
        words = self._words()
        offer, caption = self._offer() if missing and download.stage == "offered" else ("", "")
        for widget, text in [
            (self.heading, words.heading),
            (self.text, words.text),
            (self.parts, words.parts),
            (self.caution, words.caution),
            (self.problem, words.problem),
            (self.offer, offer),
        ]:
            controls.show_text(widget, text)
        controls.show_text(self.go, words.go)
        controls.show_text(self.take_offer, caption)
        self.progress.setVisible(running or (missing and download.stage == "cancelled"))
        self.progress.setValue(round(1000 * download.done_mb / max(download.total_mb, 1)))
        self.accept.setVisible(restricted and not running)
        self.go.setEnabled(not restricted or self.accept.isChecked())
        self.cancel.setVisible(running)
        self.others.setVisible(not asking and not model.lacks_only_the_encoder)
        self.not_now.setVisible(model.lacks_only_the_encoder)
        for button in self.answers:
            button.setVisible(asking)

    def _offer(self) -> tuple[str, str]:
        stronger = self._model.alternative
        if stronger is None or self._model.lacks_only_the_encoder:
            return "", ""
        size = downloads.size_text(sum(part.size_mb for part in catalogue.downloads_for(stronger)))
        return (
            f"This processor can also run {stronger.name} ({size}), a larger and slower reader"
            f"{'' if stronger.has_been_run else ' that is untested'}.",
            f"Choose {stronger.name} instead",
        )

    def _words(self) -> _Words:
        model, download = self._model, self._model.download
        if model.stage == "asking":
            return _Words("Will you use Pagelens commercially?", _WHY_ASK)
        if model.stage != "missing" or model.entry is None:
            return _Words("The model could not be loaded", problem=model.problem, go="Try again")
        entry, progress = model.entry, download.progress_text
        name = "The OCR encoder" if model.lacks_only_the_encoder else entry.name
        if download.stage == "running":
            return _Words(f"{name} is downloading", "You can read meanwhile.", progress)
        if download.stage == "cancelled":
            return _Words(f"{name} is partly downloaded", parts=progress, go="Resume")
        if download.stage == "failed":
            return _Words(f"{name} was not downloaded", problem=download.problem, go="Try again")
        words = _Words(
            f"{name} needs downloading",
            f"{entry.description} After this one download, it all works offline.",
            "\n".join(downloads.describe(part).partition("/")[2] for part in download.models),
            "" if entry.has_been_run else " ".join(entry.cautions),
            go=f"Download {downloads.size_text(download.total_mb)}",
        )
        if model.lacks_only_the_encoder:
            return words._replace(text="It makes the learned OCR tokens that you chose.")
        if self._preferences.settings.model is None:
            return words._replace(heading=f"{name} suits this computer")
        return words
