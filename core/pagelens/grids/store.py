"""Saved collections: their names, files and questions."""

import json
import os
import sqlite3
from collections.abc import Iterable

from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.errors import InputError
from pagelens.grids.answer_store import CellStore, TalkStore
from pagelens.grids.grid import Column, Grid, Row, Status

MAX_FILES = 5000
MAX_QUESTIONS = 200
MAX_NAME_CHARACTERS = 100

_ROWS = "SELECT id, path, content_hash, state FROM files"
_UPDATE = "UPDATE files SET path = ?, content_hash = ?, state = ? WHERE id = ?"


class CollectionStore:
    """Any thread may use it. A change to something that has been deleted does nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.cells = CellStore(database)
        self.talk = TalkStore(database)

    def names(self, *, running: bool = False) -> dict[int, str]:
        """By id, in alphabetical order. With `running`, those whose run was cut short."""
        with self._database.transaction() as connection:
            query = "SELECT id, name FROM collections WHERE running >= ? ORDER BY name"
            return dict(connection.execute(query, [running]))

    def find(self, name: str) -> int | None:
        with self._database.transaction() as connection:
            return _named(connection, _usable(name))

    def create(self, name: str) -> int:
        with self._database.transaction() as connection:
            new = "INSERT INTO collections (name) VALUES (?)"
            collection = connection.execute(new, [_unused(connection, name)]).lastrowid
        assert collection is not None
        return collection

    def rename(self, collection: int, name: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE collections SET name = ? WHERE id = ?",
                (_unused(connection, name, collection), collection),
            )

    def delete(self, collection: int) -> None:
        self._change("DELETE FROM collections WHERE id = ?", [[collection]])

    def set_running(self, collection: int, running: bool) -> None:
        self._change("UPDATE collections SET running = ? WHERE id = ?", [(running, collection)])

    def grid(self, collection: int) -> Grid:
        with self._database.transaction() as connection:
            query = "SELECT name FROM collections WHERE id = ?"
            if (found := connection.execute(query, [collection]).fetchone()) is None:
                raise InputError("That collection has been deleted.")
            files = connection.execute(f"{_ROWS} WHERE collection = ? ORDER BY id", [collection])
            rows = tuple(self._row(connection, *file) for file in files.fetchall())
            return Grid(collection, found[0], _columns(connection, collection), rows)

    def columns(self, collection: int) -> tuple[Column, ...]:
        with self._database.transaction() as connection:
            return _columns(connection, collection)

    def row(self, row_id: int) -> Row | None:
        with self._database.transaction() as connection:
            file = connection.execute(f"{_ROWS} WHERE id = ?", [row_id]).fetchone()
            return file and self._row(connection, *file)

    def add_files(self, collection: int, paths: Iterable[str]) -> int:
        """Returns how many were new."""
        return self._add(collection, "files", "path", map(os.fsencode, paths), MAX_FILES)

    def update_file(self, row: Row) -> None:
        """Where the file is, what it holds and what is wrong with it. The cells are kept."""
        self._change(_UPDATE, [(*_facts(row), row.id)])

    def correct_files(self, changes: Iterable[tuple[Row, Row]]) -> None:
        """From old to new, unless a run has learnt more of a file since the old was read."""
        self._change(
            f"{_UPDATE} AND (path, content_hash, state) IS (?, ?, ?)",
            ((*_facts(new), old.id, *_facts(old)) for old, new in changes),
        )

    def remove_files(self, rows: Iterable[Row]) -> None:
        self._change("DELETE FROM files WHERE id = ?", ([row.id] for row in rows))

    def add_questions(self, collection: int, questions: Iterable[Question]) -> int:
        """Returns how many were new."""
        return self._add(collection, "questions", "text", map(one_line, questions), MAX_QUESTIONS)

    def reword(self, column: Column, question: Question) -> None:
        """Its cells are out of date until they are asked again, or the old words come back."""
        with self._database.transaction() as connection:
            try:
                connection.execute(
                    "UPDATE questions SET text = ? WHERE id = ?", (one_line(question), column.id)
                )
            except sqlite3.IntegrityError:
                raise InputError("The grid already has that question.") from None

    def remove_questions(self, columns: Iterable[Column]) -> None:
        self._change("DELETE FROM questions WHERE id = ?", ([column.id] for column in columns))

    def _add(self, collection: int, table: str, field: str, values: Iterable, most: int) -> int:
        with self._database.transaction() as connection:
            added = connection.executemany(
                f"INSERT OR IGNORE INTO {table} (collection, {field}) "
                "SELECT id, ? FROM collections WHERE id = ?",
                ((value, collection) for value in values),
            ).rowcount
            count = f"SELECT count(*) FROM {table} WHERE collection = ?"
            (total,) = connection.execute(count, [collection]).fetchone()
            if total > most:
                raise InputError(
                    f"That would make {total:,} {table}, and a collection holds at most {most:,}."
                )
            return added

    def _change(self, statement: str, values: Iterable) -> None:
        with self._database.transaction() as connection:
            connection.executemany(statement, values)

    def _row(
        self, connection: sqlite3.Connection, row_id: int, path: bytes, content: str, state: str
    ) -> Row:
        stamp, trouble, problem = json.loads(state)
        cells = self.cells.of_row(connection, row_id)
        status = trouble and Status(trouble)
        return Row(row_id, os.fsdecode(path), content, tuple(stamp), status, problem, cells)


def one_line(question: Question) -> str:
    return " ".join(question.text.split())


def _facts(row: Row) -> tuple[bytes, str | None, str]:
    state = json.dumps([row.stamp, row.trouble, row.problem])
    return os.fsencode(row.path), row.content_hash, state


def _columns(connection: sqlite3.Connection, collection: int) -> tuple[Column, ...]:
    query = "SELECT id, text FROM questions WHERE collection = ? ORDER BY id"
    return tuple(map(Column._make, connection.execute(query, [collection])))


def _named(connection: sqlite3.Connection, name: str) -> int | None:
    found = connection.execute("SELECT id FROM collections WHERE name = ?", [name]).fetchone()
    return found and found[0]


def _unused(connection: sqlite3.Connection, name: str, owner: int | None = None) -> str:
    if _named(connection, name := _usable(name)) not in (None, owner):
        raise InputError(f"There is already a collection called {name}.")
    return name


def _usable(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise InputError(f"Give the collection a name of 1 to {MAX_NAME_CHARACTERS} characters.")
    return name
