"""Settings."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from pagelens.models import ocr_weights
from pagelens.models.downloads import size_text
from pagelens.ocr.scripts import SCRIPTS
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state import preferences
from pagelens_app.window.state.desk import Desk

_DETAILS = {"low": "Low (fastest)", "standard": "Standard", "high": "High (for small print)"}
_OCR_MODES = {
    "selected": "Passages that fit the question",
    "words": "Every word of the kept pages",
    "none": "None: the page images alone",
    "learned": "Learned tokens (DocVLM; less accurate)",
}
_OCR_PAGES = {"page-wise": "Each kept page", "global": "All kept pages together"}
_DEVICES = {"auto": "Automatic", "cpu": "Processor", "cuda": "NVIDIA GPU", "mps": "Apple GPU"}


class SettingsDialog(Sheet):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, "Settings", 500)
        self._preferences = desk.preferences
        now = desk.preferences.settings
        self.top_k = _count(preferences.TOP_K, now.top_k, step=1)
        self.detail = _choice(_DETAILS, now.image_detail)
        entry, modes = desk.model.entry, dict(_OCR_MODES)
        if entry is not None and ocr_weights.file_of(entry) is None:
            del modes["learned"]
        self.ocr_mode = _choice(modes, now.ocr_tokens)
        self.ocr_pages = _choice(_OCR_PAGES, now.ocr_pages)
        self.ocr_budget = _count(preferences.OCR_BUDGET, now.ocr_budget, step=64)
        self.ocr_budget.setSuffix(" tokens")
        self.script = _choice(SCRIPTS, now.ocr_script)
        self.device = _choice(_DEVICES, now.device)
        self.cache = QDoubleSpinBox(decimals=1, suffix=" GB")
        self.cache.setRange(*preferences.CACHE_GB)
        self.cache.setValue(now.cache_gb)
        self.in_use = controls.label("The index can always be rebuilt.", "caption")

        form = QFormLayout(horizontalSpacing=18, verticalSpacing=8)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        groups: dict[str, dict[str, QWidget]] = {
            "Answers": {
                "Evidence pages (k)": self.top_k,
                "Image detail": self.detail,
                "OCR tokens": self.ocr_mode,
                "OCR token budget": self.ocr_budget,
                "Learned tokens for": self.ocr_pages,
            },
            "Scans": {"Writing system": self.script},
            "This computer": {"Run the model on": self.device, "Index size limit": self.cache},
        }
        for group, fields in groups.items():
            heading = controls.label(group, "strong")
            heading.setContentsMargins(0, 8, 0, 0)
            form.addRow(heading)
            for name, field in fields.items():
                field.setAccessibleName(name)
                form.addRow(name, field)
        form.addRow("", self.in_use)
        self.body.addLayout(form)
        self.offer("Save")
        self.ocr_mode.currentIndexChanged.connect(self._follow_mode)
        self._follow_mode()
        self.run_while_open(desk.crew.errands, desk.cache.size_bytes, self._show_size)

    def accept(self) -> None:
        self._preferences.set_settings(
            top_k=self.top_k.value() or None,
            image_detail=self.detail.currentData(),
            ocr_tokens=self.ocr_mode.currentData(),
            ocr_budget=self._budget(),
            ocr_pages=self.ocr_pages.currentData(),
            ocr_script=self.script.currentData(),
            device=self.device.currentData(),
            cache_gb=self.cache.value(),
        )
        super().accept()

    def _budget(self) -> int | None:
        budget = self.ocr_budget.value()
        return max(budget, preferences.OCR_BUDGET[0]) if budget else None

    def _follow_mode(self) -> None:
        self.ocr_budget.setEnabled(self.ocr_mode.currentData() == "selected")
        self.ocr_pages.setEnabled(self.ocr_mode.currentData() == "learned")

    def _show_size(self, size: int) -> None:
        self.in_use.setText(f"{size_text(size / 1e6)} in use. It can always be rebuilt.")


def _choice(captions: Mapping[str, str], current: str) -> QComboBox:
    box = QComboBox()
    for value, caption in captions.items():
        box.addItem(caption, value)
    box.setCurrentIndex(max(box.findData(current), 0))
    return box


def _count(bounds: tuple[int, int], current: int | None, step: int) -> QSpinBox:
    """0 stands for automatic."""
    box = QSpinBox(maximum=bounds[1], singleStep=step)
    box.setSpecialValueText("Automatic")
    box.setValue(current or 0)
    return box
