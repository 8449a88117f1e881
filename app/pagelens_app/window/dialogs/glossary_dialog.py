"""Edits the user's glossary, beside the built-in entries that it can use or replace."""

import dataclasses
import json

from PySide6.QtCore import QRegularExpression, QStringListModel, Qt
from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListView, QPlainTextEdit, QWidget

from pagelens.analysis import glossary
from pagelens.analysis.glossary import Entry, Glossary, GlossaryError, Measure
from pagelens.errors import PagelensError
from pagelens_app.window.dialogs import files, prompts
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.workers.failures import sentence

_HEIGHT, _LIST_WIDTH = 400, 270


def edit_glossary(parent: QWidget, desk: Desk) -> None:
    desk.crew.storage.run(_read, lambda found: GlossaryDialog(parent, desk, *found).open())


class GlossaryDialog(Sheet):
    def __init__(self, parent: QWidget, desk: Desk, text: str, built_in: Glossary) -> None:
        super().__init__(parent, "Glossary", min(1040, parent.window().width() - 100))
        self._desk, self._built_in = desk, built_in
        self.editor = QPlainTextEdit(plainText=text, tabChangesFocus=True)
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setAccessibleName("Your entries")
        self.editor.document().setModified(False)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search the built-in entries")
        self._matches = QStringListModel(self)
        self.entries = QListView(uniformItemSizes=True)
        self.entries.setModel(self._matches)
        self.entries.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.setAccessibleName("Built-in entries")
        self.entries.setFixedWidth(_LIST_WIDTH)
        controls.set_look(self.entries, "list")
        self.meaning = controls.label(look="caption", wrap=True)
        self.meaning.setFixedSize(_LIST_WIDTH, 3 * self.fontMetrics().lineSpacing())
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.change = controls.button("Copy to your entries, to change it", self._copy, "link")
        self.problem = controls.label(look="problem", wrap=True)

        page = controls.text_box(self.editor)
        self.make_elastic(page, _HEIGHT)
        own = controls.column(controls.label("Your entries", "strong"), page)
        title = controls.label("Built in", "strong")
        reference = controls.column(title, self.search, self.entries, self.meaning, self.change)
        self.search.setFixedWidth(_LIST_WIDTH)
        panes = controls.row(own, reference, spacing=14)
        panes.setStretchFactor(own, 1)
        self.body.addLayout(panes)
        self.add(self.problem)
        self.problem.hide()
        self.offer("Save")
        self.search.textChanged.connect(self._filter)
        self.entries.selectionModel().currentChanged.connect(self._explain)
        self.entries.doubleClicked.connect(self._copy)
        self._filter("")

    def accept(self) -> None:
        text = self.editor.toPlainText()

        def save() -> None:
            glossary.check(text)
            files.write_text(glossary.user_file(), text)

        self.run_while_open(self._desk.crew.storage, save, self._saved, self._refused)

    def reject(self) -> None:
        if self.editor.document().isModified():
            text = "Your entries have not been saved."
            prompts.confirm(self, "Discard the changes?", text, "Discard", self._discard)
        else:
            super().reject()

    def _discard(self) -> None:
        super().reject()

    def _saved(self, _: None) -> None:
        self._desk.notices.mention("The glossary was saved, and counts from the next question.")
        super().accept()

    def _refused(self, error: Exception) -> None:
        controls.show_text(self.problem, sentence(error))

    def _filter(self, text: str) -> None:
        """By the start of a word, so that "ratio" does not find "administration"."""
        self._matches.setStringList(
            [
                key
                for key, entry in sorted(self._built_in.items())
                if any(_spaced(text) in _spaced(name) for name in (key, *entry.names))
            ]
        )
        self.entries.setCurrentIndex(self._matches.index(0))
        self._explain()

    def _explain(self) -> None:
        entry = self._built_in.get(self.entries.currentIndex().data())
        self.change.setEnabled(entry is not None)
        if entry is None:
            self.meaning.setText("No built-in entry has that name.")
        elif isinstance(entry, Measure):
            self.meaning.setText(f"{entry.names[0]} = {entry.formula}")
        else:
            self.meaning.setText(f"{entry.names[0]}: a line such as “{entry.labels[0]}”")

    def _copy(self) -> None:
        key = self.entries.currentIndex().data()
        table = as_toml(key, self._built_in[key])
        self.editor.moveCursor(QTextCursor.MoveOperation.Start)
        # A second copy of a table would make the file invalid.
        if not self.editor.find(QRegularExpression(f"^{QRegularExpression.escape(table[0])}")):
            self.editor.appendPlainText("\n".join(["", *table]))
            self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.editor.setFocus()


def _read() -> tuple[str, Glossary]:
    try:
        return glossary.user_file().read_text("utf-8-sig"), glossary.shipped()
    except UnicodeDecodeError as error:
        path = glossary.user_file()
        raise GlossaryError(f"Save {path} as UTF-8, and then it can be edited here.") from error
    except OSError as error:
        raise PagelensError(f"The glossary could not be opened ({error.strerror}).") from error


def _spaced(text: str) -> str:
    return " " + " ".join(text.casefold().replace("_", " ").split())


def as_toml(key: str, entry: Entry) -> list[str]:
    """TOML writes texts, lists and truth values as JSON does."""
    values = {field: getattr(entry, field.name) for field in dataclasses.fields(entry)}
    return [
        f"[{'measure' if isinstance(entry, Measure) else 'item'}.{key}]",
        *(
            f"{field.name} = {json.dumps(value, ensure_ascii=False)}"
            for field, value in values.items()
            if value != field.default
        ),
    ]
