"""The Collection menu."""

import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from pagelens.answering.question import Question
from pagelens.grids import question_lists
from pagelens.grids.grid import Grid
from pagelens.grids.store import one_line
from pagelens_app.window.commands.command import SEPARATOR, Command, Entry
from pagelens_app.window.dialogs import files, prompts
from pagelens_app.window.grid.dialogs import TextDialog
from pagelens_app.window.grid.table import GridTable
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk

_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
_LISTS = f"Lists of questions ({' '.join(f'*{suffix}' for suffix in question_lists.SUFFIXES)})"


class CollectionMenu(QObject):
    def __init__(self, pane: QWidget, desk: Desk, table: GridTable) -> None:
        super().__init__(pane)
        self._pane, self._desk, self._table = pane, desk, table
        self._collections, self._store = desk.collections, desk.collections.store
        self._saved = QMenu("&Open Collection", pane)
        self._listed: dict[int, str] | None = None
        self._collections.changed.connect(self._list_saved)
        table.rewording_wanted.connect(self._reword)
        # The command line makes collections too.
        self._saved.aboutToShow.connect(self._collections.reload)

    @property
    def _grid(self) -> Grid:
        """For the commands that are enabled only while one is open."""
        assert self._collections.grid is not None
        return self._collections.grid

    def entries(self) -> list[Entry]:
        collections, table, workspace = self._collections, self._table, self._desk.workspace

        def on_grid(name: str, text: str, act: Callable[[], object]) -> Command:
            return Command(name, text, act, enabled=lambda: collections.grid)

        def on_cells(name: str, text: str, act: Callable[[], object], *keys: str) -> Command:
            return Command(name, text, act, keys, enabled=lambda: collections.has_cells)

        return [
            Command("new_collection", "&New Collection…", self._create, ["Ctrl+N"]),
            self._saved,
            on_grid("rename_collection", "Rena&me…", self._rename),
            on_grid("delete_collection", "De&lete…", self._delete),
            on_grid("close_collection", "&Close", collections.close),
            SEPARATOR,
            on_grid("add_files", "Add &Files…", self._add_files),
            on_grid("add_folder", "Add a Fol&der…", self._add_folder),
            Command(
                "add_open",
                "Add the O&pen Documents",
                lambda: collections.add_files([tab.source.path for tab in workspace.documents]),
                enabled=lambda: collections.grid and workspace.documents,
            ),
            on_grid("add_questions", "Add &Questions…", self._add_questions),
            on_grid("load_questions", "Load Quest&ions from a File…", self._choose_list),
            SEPARATOR,
            on_cells("run_grid", "&Run or Stop the Grid", self._run_or_stop, "Ctrl+Shift+Return"),
            on_cells("focus_grid", "To the &Grid", table.setFocus, "Shift+F6"),
            on_cells("cell_evidence", "Show the &Evidence\tEnter", table.show_evidence),
            on_cells("check_cells", "Chec&k or Uncheck\tSpace", table.toggle_checked),
            on_cells("next_unchecked", "Next Unc&hecked Cell\tN", table.next_unchecked),
            on_cells("ask_cells", "&Ask Unchecked Cells Again", self._ask_again),
            on_cells("reword", "Re&word the Question…\tF2", self._reword),
            on_cells("remove_questions", "Remove Q&uestions…", self._remove_questions),
            on_cells("remove_files", "Remo&ve Files…", self._remove_files),
            SEPARATOR,
            on_cells("export_xlsx", "E&xport to Excel…", functools.partial(self._export, ".xlsx")),
            on_cells("export_csv", "Export as C&SV…", functools.partial(self._export, ".csv")),
        ]

    def load_list(self, path: str) -> None:
        """What was understood is shown first, to be corrected."""

        def review(questions: Sequence[Question]) -> None:
            if self._collections.grid is not None:
                self._add_questions("\n".join(map(one_line, questions)))

        self._desk.crew.errands.run(lambda: question_lists.read_questions(path), review)

    def _dialog(self, title: str, explanation: str, *steps: Callable) -> TextDialog:
        return TextDialog(self._pane, self._collections, title, explanation, *steps)

    def _create(self) -> None:
        text = "It keeps a set of files, a grid of questions about each, and a conversation."
        dialog = self._dialog("New collection", text, self._store.create, self._collections.open)
        dialog.ask_line("Name", "", "Create")

    def _rename(self) -> None:
        grid = self._grid
        save = functools.partial(self._store.rename, grid.id)
        dialog = self._dialog("Rename the collection", "Its files and answers stay.", save)
        dialog.ask_line("Name", grid.name, "Rename")

    def _delete(self) -> None:
        grid = self._grid

        def delete() -> None:
            self._collections.close()
            self._collections.change(lambda: self._store.delete(grid.id))

        text = (
            f"This removes the questions, answers, check marks and conversation of {grid.name}. "
            "The files themselves are not touched."
        )
        prompts.confirm(self._pane, "Delete this collection?", text, "Delete", delete)

    def _list_saved(self) -> None:
        if self._listed != self._collections.names:
            self._listed = self._collections.names
            self._saved.clear()
            if not self._listed:
                self._saved.addAction("None Yet").setEnabled(False)
            for collection, name in self._listed.items():
                opening = functools.partial(self._collections.open, collection)
                self._saved.addAction(controls.as_caption(name), opening)

    def _folder(self) -> Path:
        if (grid := self._collections.grid) and grid.rows:
            return Path(grid.rows[-1].path).parent
        return files.documents_folder()

    def _add_files(self) -> None:
        files.choose_documents(self._pane, self._folder(), self._collections.add_files)

    def _add_folder(self) -> None:
        add = self._collections.add_files
        files.choose_folder(self._pane, "Add a Folder", self._folder(), lambda path: add([path]))

    def _choose_list(self) -> None:
        files.choose_file(self._pane, "Load Questions", self._folder(), _LISTS, self.load_list)

    def _add_questions(self, text: str = "") -> None:
        grid = self._grid

        def save(typed: str) -> None:
            self._store.add_questions(grid.id, question_lists.parse_questions(typed, "the list"))

        explanation = "One on each line. Every question is put to every file."
        self._dialog("Add questions", explanation, save).ask_lines("Questions", text, "Add")

    def _reword(self) -> None:
        def save(text: str) -> None:
            self._store.reword(column, Question(text))

        if self._table.current:
            _, column = self._table.current
            explanation = "The next run replaces this question's answers and their check marks."
            dialog = self._dialog("Reword the question", explanation, save)
            dialog.ask_line("Question", column.question, "Save")

    def _run_or_stop(self) -> None:
        runner = self._collections.runner
        (runner.stop_filling if runner.filling else self._collections.run)()

    def _ask_again(self) -> None:
        cells = [row.cells.get(column.id) for row, column in self._table.chosen]
        self._collections.ask_again([cell for cell in cells if cell])

    def _remove_questions(self) -> None:
        columns = list(dict.fromkeys(column for _, column in self._table.chosen))
        names = [column.question for column in columns]
        self._confirm_removal("question", names, lambda: self._store.remove_questions(columns))

    def _remove_files(self) -> None:
        rows = list({row.id: row for row, _ in self._table.chosen}.values())
        names = [row.name for row in rows]
        self._confirm_removal("file", names, lambda: self._store.remove_files(rows))

    def _confirm_removal(self, kind: str, names: list[str], remove: Callable[[], None]) -> None:
        if not names:
            return
        title = f"Remove {len(names):,} {kind}s?" if names[1:] else f"Remove this {kind}?"
        others = f" and {len(names) - 1:,} more" if names[1:] else ""
        text = f"“{names[0][:200]}”{others} will leave the grid, with the answers and check marks."
        prompts.confirm(self._pane, title, text, "Remove", lambda: self._collections.change(remove))

    def _export(self, suffix: str) -> None:
        name = self._folder() / (_NOT_IN_FILE_NAMES.sub("-", self._grid.name) + suffix)
        files.choose_target(self._pane, "Export the Grid", name, self._collections.export)
