"""The saved collections, and the one that is open.

Every change goes to the store and is then read back on the same lane, so what is shown is what is
saved, in whatever order a run and the user act.
"""

import dataclasses
import functools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange, Source
from pagelens.grids import export, survey
from pagelens.grids.grid import Cell, Grid, Row, Status, Tally, tally
from pagelens.grids.store import CollectionStore
from pagelens.grids.visits import Access
from pagelens.index.page_cache import PageCache
from pagelens_app.window.state.collection_runner import Runner
from pagelens_app.window.state.model_status import ModelStatus
from pagelens_app.window.state.notices import Notice, Notices
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.failures import sentence

_SURVEY_EVERY_MS = 2000


class Collections(QObject):
    changed = Signal()
    """Any of the below, or the names."""
    opened = Signal()
    closed = Signal()
    grid_changed = Signal()
    row_changed = Signal(int)
    """Its position."""
    talk_changed = Signal()

    def __init__(
        self,
        database: Database,
        crew: Crew,
        cache: PageCache,
        workspace: Workspace,
        model: ModelStatus,
        notices: Notices,
    ) -> None:
        super().__init__()
        self.store = CollectionStore(database)
        self.runner = Runner(self.store, crew, cache, workspace, model)
        self.names: dict[int, str] = {}
        self.grid: Grid | None = None
        self.talk: list[Exchange] = []
        self._crew, self._workspace, self._notices = crew, workspace, notices
        self._tallies: list[Tally] = []
        self._closed = threading.Event()
        self._surveying = QTimer(self, singleShot=True, interval=_SURVEY_EVERY_MS)

        self._surveying.timeout.connect(self._survey)
        for signal in (self.grid_changed, self.row_changed, self.runner.changed):
            signal.connect(self.changed)
        self.runner.row_changed.connect(self._reload_row)
        self.runner.filled.connect(self.reload)
        self.runner.answered.connect(self._reload_talk)
        self.runner.failed.connect(notices.warn)
        workspace.added.connect(self._take_password)
        # Queued, so that it follows the erasing on the storage lane.
        workspace.forgotten.connect(self._forgotten, Qt.ConnectionType.QueuedConnection)
        self.reload()
        self._quietly(lambda: self.store.names(running=True), self._offer_to_continue)

    @property
    def tally(self) -> Tally:
        return Tally(*map(sum, zip(*self._tallies, strict=True)))

    @property
    def has_cells(self) -> bool:
        return bool(self.grid and self.grid.rows and self.grid.columns)

    def open(self, collection: int, then: Callable[[], object] = lambda: None) -> None:
        def show(grid: Grid) -> None:
            self._set_grid(grid)
            self._reload_talk()
            self.opened.emit()
            for tab in self._workspace.documents:
                self._take_password(tab)
            self._survey()
            then()

        self._notices.withdraw(("continue", collection))
        if self.grid is not None and self.grid.id == collection:
            then()
            return
        self.close()
        self._crew.storage.run(lambda: self.store.grid(collection), show, stop=self._closed)

    def close(self) -> None:
        self._closed.set()
        self._closed = threading.Event()
        self.runner.stop_filling()
        self.runner.stop_asking()
        self.runner.passwords.clear()
        self._set_talk([])
        self._set_grid(None)
        self.closed.emit()

    def shut_down(self) -> None:
        """A run stays marked as running, and is offered at the next start."""
        self._closed.set()
        self._surveying.stop()
        self.runner.shut_down()

    def change(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        self._crew.storage.run(work, done, failed)
        self.reload()

    def reload(self) -> None:
        self._quietly(self.store.names, self._set_names)
        if self.grid is not None:
            read = functools.partial(self.store.grid, self.grid.id)
            self._crew.storage.run(read, self._set_grid, self._lose, self._closed)

    def run(self) -> None:
        if self.grid is not None:
            self.runner.fill(self.grid.id)

    def add_files(self, given: Sequence[str]) -> None:
        def tell(counts: tuple[int, int]) -> None:
            new, found = counts
            again = f" Found again: {found:,}." if found else ""
            self._notices.mention(f"Files added: {new:,}.{again}")
            self.reload()

        if (grid := self.grid) is not None:
            self._crew.errands.run(
                lambda: survey.add_files(self.store, grid.id, survey.files_at(given)), tell
            )

    def set_checked(self, cells: Sequence[Cell], checked: bool) -> None:
        """Shown at once, so that a second press takes back the first."""
        if self.grid is None:
            return
        ids = {cell.id for cell in cells}
        rows = [row.marked(ids, checked) for row in self.grid.rows]
        differing = [new for old, new in zip(self.grid.rows, rows, strict=True) if new is not old]
        self._crew.storage.run(functools.partial(self.store.cells.set_checked, cells, checked))
        if len(differing) == 1:
            self._set_row(differing[0])
            self._reload_row(differing[0].id)
        elif differing:
            self._set_grid(dataclasses.replace(self.grid, rows=tuple(rows)))
            self.reload()

    def ask_again(self, cells: Sequence[Cell]) -> None:
        self.change(lambda: self.store.cells.clear_unchecked(cells), lambda _: self.run())

    def keep_correction(self, exchange: Exchange) -> None:
        """An operand was corrected in an answer that may be one of ours."""
        if (grid := self.grid) is None:
            return
        for row in grid.rows:
            for column_id, cell in row.cells.items():
                if cell.id == exchange.id:
                    place = row.id, column_id
                    self.change(functools.partial(self.store.cells.correct, *place, cell, exchange))
        if any(each.id == exchange.id for each in self.talk):
            self._crew.storage.run(lambda: self.store.talk.save(grid.id, exchange))
            self._reload_talk()

    def delete_exchange(self, exchange: Exchange) -> None:
        self._crew.storage.run(lambda: self.store.talk.delete(exchange))
        self._reload_talk()

    def export(self, target: Path) -> None:
        def write(collection: int) -> None:
            survey.survey(self.store, self.store.grid(collection).rows)
            export.export(self.store.grid(collection), target)

        if self.grid is not None:
            work = functools.partial(write, self.grid.id)
            self.change(work, lambda _: self._notices.mention(f"Saved {target.name}."))

    def _quietly(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        # Whatever the user does next reports what is wrong with the database, so this need not.
        self._crew.storage.run(work, done, lambda error: None)

    def _set_names(self, names: dict[int, str]) -> None:
        self.names = names
        self.changed.emit()

    def _set_grid(self, grid: Grid | None) -> None:
        self.grid = grid
        self._tallies = [tally([row], grid.columns) for row in grid.rows] if grid else []
        self.grid_changed.emit()

    def _lose(self, error: Exception) -> None:
        """Rather than go on showing what may no longer be so."""
        self.close()
        self._notices.warn(sentence(error))

    def _reload_row(self, row_id: int) -> None:
        self._crew.storage.run(lambda: self.store.row(row_id), self._set_row, stop=self._closed)

    def _set_row(self, row: Row | None) -> None:
        grid = self.grid
        if grid is None or row is None or row.id not in (ids := [each.id for each in grid.rows]):
            return
        at = ids.index(row.id)
        self.grid = dataclasses.replace(grid, rows=(*grid.rows[:at], row, *grid.rows[at + 1 :]))
        self._tallies[at] = tally([row], grid.columns)
        self.row_changed.emit(at)

    def _reload_talk(self) -> None:
        if self.grid is not None:
            read = functools.partial(self.store.talk.conversation, self.grid.id)
            self._crew.storage.run(read, self._set_talk, stop=self._closed)

    def _set_talk(self, talk: list[Exchange]) -> None:
        self.talk = talk
        self.talk_changed.emit()

    def _survey(self) -> None:
        def done(differs: bool) -> None:
            if differs:
                self.reload()
            self._surveying.start()

        if (grid := self.grid) is not None:
            work = functools.partial(survey.survey, self.store, grid.rows, self._closed)
            self._crew.errands.run(work, done, lambda error: done(False), self._closed)

    def _take_password(self, tab: OpenDocument) -> None:
        if self.grid is None or tab.password is None:
            return
        path = survey.row_path(tab.source.path)
        self.runner.passwords[path] = Access(tab.password, remember=tab.source.key is not None)
        for row in self.grid.rows:
            if row.path == path and row.trouble is Status.LOCKED:
                unlocked = dataclasses.replace(row, trouble=None, problem=None)
                work = functools.partial(self.store.update_file, unlocked)
                self.change(work, lambda _: self.runner.restart())

    def _forgotten(self, source: Source) -> None:
        content_hash = source.content_hash
        self.change(
            lambda: self.store.talk.forget(content_hash), lambda _: self.runner.forget(content_hash)
        )
        self._reload_talk()

    def _offer_to_continue(self, names: dict[int, str]) -> None:
        """Once, and never by itself, so that a bad file cannot stop the next start."""
        for collection, name in names.items():
            self._crew.storage.run(functools.partial(self.store.set_running, collection, False))
            choice = ("Continue", functools.partial(self.open, collection, self.run))
            text = f"The grid of {name} was not finished."
            self._notices.post(("continue", collection), Notice(text, "info", (choice,)))
