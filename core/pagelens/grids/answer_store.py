"""A collection's answers: the cells of its grid, and its own conversation.

What came from a protected document is held in memory only, unless the user chose to remember it.
"""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, replace

from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange, from_bytes, to_bytes
from pagelens.conversations.store import sound_exchanges
from pagelens.grids.grid import Cell


class CellStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._private: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
        self._private_records: dict[str, bytes] = {}

    def of_row(self, connection: sqlite3.Connection, row_id: int) -> dict[int, Cell]:
        query = "SELECT question, checked, summary FROM cells WHERE file = ?"
        cells = {
            column_id: Cell(**json.loads(summary) | {"checked": bool(checked)})
            for column_id, checked, summary in connection.execute(query, [row_id])
        }
        with self._lock:
            return cells | self._private.get(row_id, {})

    def keep(
        self, row_id: int, column_id: int, cell: Cell, exchange: Exchange, *, private: bool = False
    ) -> None:
        """A cell that was checked meanwhile stays, if it answers the same question and file."""
        record = to_bytes(exchange)
        with self._database.transaction() as connection:
            old = self.of_row(connection, row_id).get(column_id)
            asked = cell.question, cell.content_hash
            if old and old.checked and (old.question, old.content_hash) == asked:
                return
            with self._lock:
                self._private[row_id].pop(column_id, None)
                if private:
                    self._private[row_id][column_id] = cell
                    self._private_records[cell.id] = record
                    return
            connection.execute(
                "REPLACE INTO cells (id, file, question, content_hash, summary, record) "
                "SELECT ?, files.id, questions.id, ?, ?, ? FROM files, questions "
                "WHERE files.id = ? AND questions.id = ?",
                (cell.id, cell.content_hash, json.dumps(asdict(cell)), record, row_id, column_id),
            )

    def correct(self, row_id: int, column_id: int, cell: Cell, exchange: Exchange) -> None:
        """Take in a calculation that the user has corrected. It must be checked anew."""
        self.set_checked([cell], False)
        corrected = replace(cell.holding(exchange), checked=False)
        self.keep(row_id, column_id, corrected, exchange, private=cell.id in self._private_records)

    def exchange(self, cell: Cell) -> Exchange | None:
        """The whole answer, with its evidence."""
        if record := self._private_records.get(cell.id):
            return from_bytes(record)
        with self._database.transaction() as connection:
            rows = connection.execute("SELECT id, record FROM cells WHERE id = ?", [cell.id])
            return next(iter(sound_exchanges(rows)), None)

    def set_checked(self, cells: Collection[Cell], checked: bool) -> None:
        """By their ids, so that a mark never lands on an answer that its giver has not seen."""
        ids = {cell.id for cell in cells}
        with self._database.transaction() as connection, self._lock:
            connection.executemany(
                "UPDATE cells SET checked = ? WHERE id = ?", [(checked, each) for each in ids]
            )
            for row in self._private.values():
                row |= {at: replace(c, checked=checked) for at, c in row.items() if c.id in ids}

    def clear_unchecked(self, cells: Collection[Cell]) -> None:
        """So that the next run asks them again."""
        ids = {cell.id for cell in cells}
        with self._database.transaction() as connection, self._lock:
            connection.executemany(
                "DELETE FROM cells WHERE id = ? AND NOT checked", [[each] for each in ids]
            )
            for row_id, row in self._private.items():
                self._private[row_id] = {
                    at: cell for at, cell in row.items() if cell.checked or cell.id not in ids
                }


class TalkStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._private: dict[str, tuple[int, Exchange]] = {}

    def save(self, collection: int, exchange: Exchange, *, private: bool = False) -> None:
        if private or self.is_private(exchange):
            self._private[exchange.id] = collection, exchange
            return
        hashes = " ".join(source.content_hash for source in exchange.sources)
        with self._database.transaction() as connection:
            connection.execute(
                "REPLACE INTO collection_exchanges "
                "SELECT ?, id, ?, ?, ? FROM collections WHERE id = ?",
                (exchange.id, exchange.asked_at, hashes, to_bytes(exchange), collection),
            )

    def conversation(self, collection: int) -> list[Exchange]:
        """Oldest first."""
        with self._database.transaction() as connection:
            query = "SELECT id, record FROM collection_exchanges WHERE collection = ?"
            rows = connection.execute(query, [collection]).fetchall()
        private = [each for owner, each in list(self._private.values()) if owner == collection]
        return sorted([*sound_exchanges(rows), *private], key=lambda each: each.asked_at)

    def is_private(self, exchange: Exchange) -> bool:
        return exchange.id in self._private

    def forget(self, content_hash: str) -> None:
        """What is held in memory. The shelf removes the rest."""
        for _, exchange in list(self._private.values()):
            if any(source.content_hash == content_hash for source in exchange.sources):
                self._private.pop(exchange.id, None)

    def delete(self, exchange: Exchange) -> None:
        self._private.pop(exchange.id, None)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM collection_exchanges WHERE id = ?", [exchange.id])
