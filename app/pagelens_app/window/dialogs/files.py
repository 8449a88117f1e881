"""The system's dialogs for choosing files and folders, and saving text to one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from pagelens.pdf.document import SUFFIXES
from pagelens.saving import save


def choose_documents(parent: QWidget, start: Path, then: Callable[[list[str]], object]) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    dialog = _dialog(parent, "Open", start, QFileDialog.FileMode.ExistingFiles)
    dialog.setNameFilters([f"PDFs and scans ({patterns})", "All files (*)"])
    _run(dialog, then)


def choose_file(
    parent: QWidget, title: str, start: Path, kinds: str, then: Callable[[str], object]
) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    _run(dialog, lambda paths: then(paths[0]))


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[str], object]) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _run(dialog, lambda paths: then(paths[0]))


def choose_target(parent: QWidget, title: str, name: Path, then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, name.parent, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"*{name.suffix}")
    dialog.setDefaultSuffix(name.suffix)
    dialog.selectFile(name.name)
    _run(dialog, lambda paths: then(Path(paths[0])))


def documents_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def write_text(target: Path, text: str) -> None:
    save(target, text.encode(errors="replace"))


def _dialog(parent: QWidget, title: str, start: Path, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    return dialog


def _run(dialog: QFileDialog, then: Callable[[list[str]], object]) -> None:
    dialog.filesSelected.connect(then)
    dialog.open()
