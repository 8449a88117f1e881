"""Fills a grid, a file at a time. Each cell is saved as it comes, so a run can stop anywhere."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pagelens.answering.question import Question
from pagelens.conversations.exchange import Exchange
from pagelens.errors import DocumentChangedError, check_stop
from pagelens.grids.grid import Cell, Column, Row, Status
from pagelens.grids.survey import as_it_is, survey
from pagelens.grids.visits import Activity, Visits, cause, source_of
from pagelens.index.transcript import Transcript

_VISITS_TO_A_CHANGING_FILE = 2


class GridRun:
    """It takes in files and questions that are added or edited while it goes on."""

    def __init__(self, visits: Visits, collection: int) -> None:
        self._visits, self._store, self._collection = visits, visits.store, collection
        self._has_ocr = not visits.recogniser.missing_downloads()
        self._tried: set[tuple[int, str | None, Column]] = set()
        self._changes: defaultdict[int, int] = defaultdict(int)
        self._given_up: set[int] = set()

    def fill(self) -> None:
        """Raises StoppedError. What failed in an earlier run is tried once more."""
        store, visits = self._store, self._visits
        store.set_running(self._collection, True)
        with contextlib.closing(visits):
            while rows := self._unfinished_rows():
                for row in rows:
                    check_stop(visits.stop)
                    self._fill_row(row.id)
        store.set_running(self._collection, False)

    def _unfinished_rows(self) -> list[Row]:
        survey(self._store, self._store.grid(self._collection).rows, self._visits.stop)
        grid = self._store.grid(self._collection)
        return [row for row in grid.rows if self._due(row, grid.columns)]

    def _due(self, row: Row | None, columns: Sequence[Column]) -> list[Column]:
        if row is None or row.id in self._given_up or row.trouble is Status.MISSING:
            return []
        return [
            column
            for column in columns
            if (row.id, row.content_hash, column) not in self._tried
            and self._is_wanted(row.settled(column))
        ]

    def _is_wanted(self, settled: Cell | None) -> bool:
        return settled is None or (settled.lacked_ocr and self._has_ocr and not settled.checked)

    def _next(self, row_id: int) -> tuple[Row, Column] | None:
        """Read afresh each time, since the user and other instances change the grid."""
        row = self._store.row(row_id)
        due = self._due(row, self._store.columns(self._collection))
        return (row, due[0]) if row and due else None

    def _fill_row(self, row_id: int) -> None:
        if (first := self._next(row_id)) is None:
            return
        if (transcript := self._visits.enter(first[0])) is None:
            row = self._store.row(row_id)
            self._interrupted(row_id, for_good=row is None or row.trouble is not None)
            return
        self._visits.keep_open([transcript])
        while following := self._next(row_id):
            row, column = following
            try:
                transcript.document.check_unchanged()
                self._ask(row, column, transcript)
            except DocumentChangedError:
                self._visits.note(as_it_is(row))
                self._interrupted(row_id)
                return
            self._tried.add((row.id, row.content_hash, column))

    def _interrupted(self, row_id: int, for_good: bool = False) -> None:
        self._changes[row_id] += 1
        if for_good or self._changes[row_id] >= _VISITS_TO_A_CHANGING_FILE:
            self._given_up.add(row_id)

    def _ask(self, row: Row, column: Column, transcript: Transcript) -> None:
        visits, source = self._visits, source_of(transcript)
        check_stop(visits.stop)
        visits.report(Activity(f"Asking {row.name}", row.id, column.id))
        exchange = Exchange(column.question, (source,))
        lacks_ocr = transcript.needs_ocr_models
        cell = Cell(exchange.id, column.question, source.content_hash, lacked_ocr=lacks_ocr)
        try:
            answer = visits.answer([transcript], Question(column.question))
            cell = cell.holding(exchange := replace(exchange, answer=answer))
        except DocumentChangedError:
            raise
        except Exception as error:
            check_stop(visits.stop)
            cell = replace(cell, problem=cause(error))
        private = visits.is_private(transcript)
        self._store.cells.keep(row.id, column.id, cell, exchange, private=private)
        visits.row_changed(row.id)
