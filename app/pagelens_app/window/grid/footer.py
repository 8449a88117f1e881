"""Under the grid: what there is to say of the current cell, and how far the run has come."""

from PySide6.QtWidgets import QFrame

from pagelens_app.window.grid.table import GridTable
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk

_KEYS = "A click or Enter shows the evidence. Space checks the cell. N goes to the next unchecked."


class Footer(QFrame):
    def __init__(self, desk: Desk, table: GridTable) -> None:
        super().__init__()
        self._desk, self._table = desk, table
        self.remark = controls.ElidedLabel(look="caption")
        self.activity = controls.ElidedLabel(look="caption")
        self.activity.setMaximumWidth(380)
        self.progress = controls.progress_bar("Cells done", width=110)
        self.counts = controls.label(look="caption")
        parts = self.remark, self.activity, self.progress, self.counts
        layout = controls.row(*parts, spacing=12, margins=(12, 5, 12, 5))
        layout.setStretchFactor(self.remark, 1)
        self.setLayout(layout)
        controls.set_look(self, "footer")
        for signal in (
            desk.collections.changed,
            desk.model.changed,
            desk.workspace.progressed,
            table.selectionModel().currentChanged,
        ):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        collections, counts = self._desk.collections, self._desk.collections.tally
        current = self._table.current if self._table.isVisible() else None
        remark = " ".join(current[0].remarks(current[1]).split()) if current else ""
        self.remark.setText(remark or (_KEYS if current and counts.settled else ""))
        self.remark.setToolTip(controls.as_tooltip(remark))
        controls.set_look(self.remark, "note" if remark else "caption")
        self.activity.setText(self._activity())
        self.progress.setVisible(collections.runner.filling)
        self.progress.setValue(self.progress.maximum() * counts.settled // max(counts.cells, 1))
        parts = [f"{counts.settled:,} of {counts.cells:,} done", f"{counts.checked:,} checked"]
        if troubled := counts.cells - counts.settled - counts.waiting:
            parts.append(f"{troubled:,} with a problem")
        self.counts.setText(" · ".join(parts) if counts.cells else "")
        self.setVisible(bool(counts.cells or self.activity.text()))

    def _activity(self) -> str:
        runner = self._desk.collections.runner
        if not runner.filling and runner.question is None:
            return ""
        if self._desk.model.stage != "ready":
            return "Waiting for the model…"
        if self._desk.workspace.paused:
            return "Paused, with indexing"
        return runner.activity.doing if runner.activity else "Starting…"
