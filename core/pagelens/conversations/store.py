"""Saved exchanges. One that drew on several documents is in the conversation of each."""

import logging
import zlib
from collections.abc import Iterable

from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange, from_bytes, to_bytes

log = logging.getLogger(__name__)


class ConversationStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, exchange: Exchange) -> None:
        """Does nothing unless every source is on the shelf, since it may quote any of them."""
        keys = {source.key for source in exchange.sources}
        record = to_bytes(exchange)
        with self._database.transaction() as connection:
            if not keys <= {key for (key,) in connection.execute("SELECT key FROM documents")}:
                return
            connection.execute(
                "REPLACE INTO exchanges VALUES (?, ?, ?)", (exchange.id, exchange.asked_at, record)
            )
            connection.executemany(
                "REPLACE INTO sources VALUES (?, ?)", [(key, exchange.id) for key in keys]
            )

    def conversation(self, key: int) -> list[Exchange]:
        """Oldest first."""
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT id, record FROM exchanges JOIN sources ON exchange = id "
                "WHERE key = ? ORDER BY asked_at",
                [key],
            ).fetchall()
        return sound_exchanges(rows)

    def delete(self, exchange_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM exchanges WHERE id = ?", [exchange_id])


def sound_exchanges(rows: Iterable[tuple[str, bytes]]) -> list[Exchange]:
    """From their ids and records. A damaged record costs only itself."""
    exchanges = []
    for exchange_id, record in rows:
        try:
            exchanges.append(from_bytes(record))
        except zlib.error:
            log.warning("Skipping the damaged exchange %s", exchange_id)
    return exchanges
