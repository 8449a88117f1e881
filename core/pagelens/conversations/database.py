"""The SQLite file behind the shelf, the conversations and the collections."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from pagelens import home
from pagelens.errors import PagelensError

SCHEMA_VERSION = 2

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (key INTEGER PRIMARY KEY AUTOINCREMENT, place TEXT);
CREATE TABLE IF NOT EXISTS sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    path BLOB NOT NULL,
    content_hash TEXT NOT NULL,
    recent INTEGER NOT NULL DEFAULT 1,
    UNIQUE (path, content_hash)
);
CREATE TABLE IF NOT EXISTS exchanges (
    id TEXT PRIMARY KEY,
    asked_at REAL NOT NULL,
    record BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS sources (
    key INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    exchange TEXT NOT NULL REFERENCES exchanges ON DELETE CASCADE,
    PRIMARY KEY (key, exchange)
);
CREATE TABLE IF NOT EXISTS collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    running INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    path BLOB NOT NULL,
    content_hash TEXT,
    state TEXT NOT NULL DEFAULT '[[], null, null]',
    UNIQUE (collection, path)
);
CREATE TABLE IF NOT EXISTS questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    text TEXT NOT NULL,
    UNIQUE (collection, text)
);
CREATE TABLE IF NOT EXISTS cells (
    id TEXT PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    question INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    content_hash TEXT NOT NULL,
    checked INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL,
    record BLOB NOT NULL,
    UNIQUE (file, question)
);
CREATE TABLE IF NOT EXISTS collection_exchanges (
    id TEXT PRIMARY KEY,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    asked_at REAL NOT NULL,
    content_hashes TEXT NOT NULL,
    record BLOB NOT NULL
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class Database:
    """Holds no connection, so any thread and any number of instances may use it."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home.data_folder() / "conversations.sqlite"

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            # SQLite gives its journal the mode of the database.
            self.path.touch(mode=0o600)
            with contextlib.closing(sqlite3.connect(self.path, timeout=10)) as connection:
                self._prepare(connection)
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield connection
        except (OSError, sqlite3.Error) as error:
            raise PagelensError(self._explain(error)) from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # Without this, forgotten text would stay readable in the file's free pages.
        connection.execute("PRAGMA secure_delete = ON")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise PagelensError(
                "The saved conversations come from a newer Pagelens, "
                "so this one leaves them alone and saves none."
            )
        if version < SCHEMA_VERSION:
            connection.executescript(_SCHEMA)

    def _explain(self, error: Exception) -> str:
        # The low byte is the kind, and the rest says more exactly what is wrong.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return f"The saved conversations are damaged: move {self.path} away to start afresh."
        return f"Conversations cannot be saved or read at the moment ({error})."
