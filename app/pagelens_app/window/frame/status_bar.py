"""How far indexing has come, which pages could not be read, and the model and its device."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePath

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStatusBar, QWidget

from pagelens.conversations.wording import counted
from pagelens.page_ranges import page_runs
from pagelens_app.window.dialogs import prompts
from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument

_MENTION_MS = 5000
_STAGES = {"missing": "not downloaded", "loading": "loading…", "failed": "not loaded"}


class StatusBar(QStatusBar):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._desk = desk
        self.activity = controls.ElidedLabel(look="caption")
        self.progress = controls.progress_bar("Indexing progress", width=110)
        self.pause = controls.action_button(actions["pause"])
        self.pause.setIconSize(QSize(14, 14))
        self.problems = controls.button("", self._list_problems, "quiet")
        self.problems.setIcon(icon("warning", "warning"))
        self.gpu_note = controls.ElidedLabel(look="note")
        self.model = controls.button("", actions["models"].trigger, "quiet")
        self.model.setIcon(icon("model"))
        left = QWidget()
        parts = self.activity, self.progress, self.pause, self.problems, controls.STRETCH
        left.setLayout(controls.row(*parts, spacing=8, margins=(10, 0, 0, 0)))
        self.addWidget(left, 1)
        self.addPermanentWidget(self.gpu_note)
        self.addPermanentWidget(self.model)

        workspace = desk.workspace
        for signal in (
            workspace.progressed,
            workspace.current_changed,
            workspace.opener.busy_changed,
            desk.model.changed,
        ):
            signal.connect(self._refresh)
        desk.notices.mentioned.connect(self._mention)
        self._refresh()

    def _mention(self, text: str) -> None:
        self.showMessage(f" {text}", _MENTION_MS)

    def _refresh(self) -> None:
        workspace = self._desk.workspace
        tab, opening = workspace.current, workspace.opener.pending
        text, done = self._activity(tab) if tab else ("", None)
        for other in workspace.documents if done is None else ():
            other_text, done = self._activity(other)
            if done is not None:
                text = f"{other_text} in {other.name}"
                break
        if opening:
            text, done = f"Opening {PurePath(opening[0].path).name}…", None
        self.activity.setText(text)
        self.progress.setVisible(done is not None)
        self.progress.setValue(round((done or 0) * self.progress.maximum()))
        self.pause.setVisible(done is not None or workspace.paused)
        unread = len(tab.reading.problems) if tab else 0
        self.problems.setText(f"{counted(unread, 'page')} not fully read")
        self.problems.setVisible(unread > 0)
        self._describe_model()

    def _activity(self, tab: OpenDocument) -> tuple[str, float | None]:
        """What is going on, and how much of it is done."""
        total, reading, paused = tab.page_count, tab.reading, self._desk.workspace.paused
        if tab.gone:
            return "The file is gone", None
        if reading.layers_read < total:
            step, done = "Reading pages", reading.layers_read
        elif reading.finished < total:
            step, done = "Reading scans and pictures", reading.finished
        elif self._desk.model.stage != "ready":
            return f"{counted(total, 'page')} read", None
        elif tab.indexed < total:
            step, done = "Indexing", tab.indexed
        else:
            return f"{counted(total, 'page')} indexed", None
        return f"{'Paused' if paused else step}: {done:,} of {total:,}", done / total

    def _describe_model(self) -> None:
        model = self._desk.model
        entry, hardware = model.entry, model.hardware
        if entry is None or hardware is None:
            text = "No model" if model.stage == "failed" else "Choosing a model…"
        elif model.stage == "missing" and model.download.stage == "running":
            text = f"{entry.name} · {model.download.progress_text}"
        else:
            device = {"cpu": "CPU", "mps": "Apple GPU"}.get(hardware.device, hardware.gpu_name)
            text = f"{entry.name} · {_STAGES.get(model.stage, f'{device}, {hardware.precision}')}"
        if entry is not None and not entry.has_been_run:
            text += " · untested"
        self.model.setToolTip(controls.as_tooltip(" ".join(entry.cautions) if entry else ""))
        self.model.setText(controls.as_caption(text))
        note = (hardware and hardware.gpu_note) or ""
        self.gpu_note.setText(note)
        self.gpu_note.setToolTip(controls.as_tooltip(note))

    def _list_problems(self) -> None:
        if (tab := self._desk.workspace.current) is None:
            return
        by_reason = defaultdict(list)
        for page_index, reason in tab.reading.problems:
            by_reason[reason].append(page_index)
        lines = (
            f"{'Pages' if len(pages) > 1 else 'Page'} {page_runs(pages)}: {reason}"
            for reason, pages in by_reason.items()
        )
        prompts.tell(self, "Pages not fully read", prompts.listing("Pages", "\n\n".join(lines), 10))
        if tab.reading.needs_ocr_models:
            self._desk.problems.offer_ocr()
