"""The documents that have been opened: which file is which, the recent ones, the reading place.

A file is known by its content first and its path second. So a moved or renamed file keeps its key,
and so does a file edited in place.
"""

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import Literal

from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Source

Zoom = Literal["width", "page"] | float

_FORGET_IN_COLLECTIONS = (
    "DELETE FROM files WHERE content_hash = ?",
    "DELETE FROM files WHERE content_hash IS NULL "
    "AND path IN (SELECT path FROM sightings WHERE content_hash = ?)",
    "DELETE FROM cells WHERE content_hash = ?",
    "DELETE FROM collection_exchanges WHERE instr(content_hashes, ?)",
)


@dataclass(frozen=True)
class Place:
    page_index: int = 0
    y: float = 0.0
    """How far down that page the top of the view is, as a fraction."""
    zoom: Zoom = "width"
    rotation: int = 0
    """Degrees clockwise."""


class Shelf:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, path: str, content_hash: str) -> tuple[int, Place]:
        """Record that this file was opened. Returns its key, and where it was left."""
        stored_path = os.fsencode(path)
        with self._database.transaction() as connection:
            known = connection.execute(
                "SELECT key, place FROM sightings JOIN documents USING (key) "
                "WHERE content_hash = :hash OR path = :path "
                "ORDER BY content_hash = :hash DESC, id DESC",
                {"hash": content_hash, "path": stored_path},
            ).fetchone()
            new = "INSERT INTO documents DEFAULT VALUES"
            key, place = known or (connection.execute(new).lastrowid, None)
            connection.execute(
                "UPDATE sightings SET recent = 0 WHERE key = ? OR path = ?", (key, stored_path)
            )
            connection.execute(
                "REPLACE INTO sightings (key, path, content_hash) VALUES (?, ?, ?)",
                (key, stored_path, content_hash),
            )
        assert key is not None
        return key, Place(**json.loads(place or "{}"))

    def last_seen_at(self, path: str) -> Source | None:
        with self._database.transaction() as connection:
            row = connection.execute(
                "SELECT key, content_hash FROM sightings WHERE path = ? ORDER BY id DESC",
                [os.fsencode(path)],
            ).fetchone()
        return row and Source(row[0], path, row[1])

    def keep_place(self, key: int, place: Place) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE documents SET place = ? WHERE key = ?",
                (json.dumps(dataclasses.asdict(place)), key),
            )

    def recent(self, most: int = 10) -> list[str]:
        """Paths, the last opened first."""
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT path FROM sightings WHERE recent ORDER BY id DESC LIMIT ?", [most]
            )
            return [os.fsdecode(path) for (path,) in rows]

    def clear_recent(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE sightings SET recent = 0")

    def forget(self, content_hash: str) -> set[str]:
        """Remove a document, every exchange that drew on it, and its row in every collection.

        Returns the hashes of all its versions, for the caller to remove from the index.
        """
        keys = "(SELECT key FROM sightings WHERE content_hash = ?)"
        with self._database.transaction() as connection:
            seen = connection.execute(
                f"SELECT content_hash FROM sightings WHERE key IN {keys}", [content_hash]
            )
            versions = {content_hash, *(version for (version,) in seen)}
            for statement in _FORGET_IN_COLLECTIONS:
                connection.executemany(statement, [[version] for version in versions])
            connection.execute(
                "DELETE FROM exchanges "
                f"WHERE id IN (SELECT exchange FROM sources WHERE key IN {keys})",
                [content_hash],
            )
            connection.execute(f"DELETE FROM documents WHERE key IN {keys}", [content_hash])
        return versions
