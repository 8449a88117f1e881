import contextlib
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagelens.answering.question import PageRef, Scope
from pagelens.conversations.database import SCHEMA_VERSION, Database
from pagelens.conversations.exchange import Exchange, Source
from pagelens.conversations.shelf import Place, Shelf
from pagelens.conversations.store import ConversationStore
from pagelens.errors import PagelensError
from pagelens.pdf.geometry import Box


@pytest.fixture
def shelf():
    return Shelf(Database())


@pytest.fixture
def store():
    return ConversationStore(Database())


def shelved(shelf, path, content_hash):
    return Source(shelf.add(path, content_hash)[0], path, content_hash)


def test_exchanges_come_back_as_they_were_saved_oldest_first(shelf, store, exchange_about):
    source = shelved(shelf, os.fsdecode("/報告'); DROP TABLE documents; --.pdf".encode()), "one")
    scope = Scope(
        frozenset({1, 2}),
        frozenset({PageRef(0, 4)}),
        frozenset({PageRef(0, 5)}),
        (PageRef(0, 1), Box(0, 0.5, 1, 1)),
    )
    answered = exchange_about(source, question="Wie groß?\x00\ud800", scope=scope, asked_at=2.0)
    stopped = Exchange("Why?", (source,), problem="Stopped.", asked_at=1.0)
    for exchange in (answered, stopped, answered):
        store.save(exchange)
    assert ConversationStore(Database()).conversation(source.key) == [stopped, answered]
    store.delete(stopped.id)
    assert store.conversation(source.key) == [answered]


def test_a_document_keeps_its_key_and_place_when_moved_and_when_edited(shelf):
    key, _ = shelf.add("/a/report.pdf", "first")
    place = Place(7, 0.25, 1.5, 90)
    shelf.keep_place(key, place)
    assert shelf.add("/b/renamed.pdf", "first") == (key, place)
    assert shelf.add("/b/renamed.pdf", "edited") == (key, place)
    assert shelf.add("/c/report.pdf", "unrelated")[0] != key
    assert shelf.recent() == ["/c/report.pdf", "/b/renamed.pdf"]


def test_two_files_that_swap_names_keep_their_own_conversations(shelf):
    first, second = shelf.add("/a.pdf", "first")[0], shelf.add("/b.pdf", "second")[0]
    assert (shelf.add("/b.pdf", "first")[0], shelf.add("/a.pdf", "second")[0]) == (first, second)


def test_forgetting_leaves_no_trace_and_takes_shared_exchanges(shelf, store, exchange_about):
    shelved(shelf, "/merger.pdf", "draft")
    secret, other = shelved(shelf, "/merger.pdf", "final"), shelved(shelf, "/other.pdf", "other")
    own = exchange_about(other, asked_at=1.0)
    shared = exchange_about(other, secret, asked_at=2.0)
    store.save(own)
    store.save(shared)
    assert store.conversation(secret.key) == [shared]
    assert store.conversation(other.key) == [own, shared]

    assert shelf.forget("final") == {"draft", "final"}
    store.save(shared)
    assert store.conversation(other.key) == [own]
    assert shelf.recent() == ["/other.pdf"]
    for trace in (b"merger", shared.id.encode()):
        assert trace not in Database().path.read_bytes()


def test_an_exchange_with_a_source_off_the_shelf_is_not_saved(shelf, store, exchange_about):
    source = shelved(shelf, "/a.pdf", "a")
    store.save(exchange_about(source, Source(None, "/locked.pdf", "b")))
    assert store.conversation(source.key) == []


def test_a_damaged_record_costs_only_itself(shelf, store, exchange_about):
    source = shelved(shelf, "/a.pdf", "a")
    damaged, sound = exchange_about(source, asked_at=1.0), exchange_about(source, asked_at=2.0)
    store.save(damaged)
    store.save(sound)
    with Database().transaction() as connection:
        connection.execute("UPDATE exchanges SET record = x'00' WHERE id = ?", [damaged.id])
    assert store.conversation(source.key) == [sound]


def test_a_newer_schema_is_left_alone(shelf):
    shelf.add("/a.pdf", "a")
    with contextlib.closing(sqlite3.connect(Database().path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (SCHEMA_VERSION,)
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = Database().path.read_bytes()
    with pytest.raises(PagelensError, match="newer Pagelens"):
        shelf.add("/b.pdf", "b")
    assert Database().path.read_bytes() == before


def test_a_full_disk_gives_a_sentence_and_loses_nothing(shelf, store, exchange_about):
    class Full(Database):
        def _prepare(self, connection):
            super()._prepare(connection)
            connection.execute("PRAGMA max_page_count = 1")

    source = shelved(shelf, "/a.pdf", "a")
    kept = exchange_about(source, asked_at=1.0)
    store.save(kept)
    with pytest.raises(PagelensError, match="disk is full"):
        ConversationStore(Full()).save(exchange_about(source, passage=os.urandom(50_000).hex()))
    assert store.conversation(source.key) == [kept]


def test_several_instances_write_at_once(exchange_about):
    def write(_):
        source = shelved(Shelf(Database()), "/a.pdf", "a")
        ConversationStore(Database()).save(exchange_about(source))
        return source.key

    with ThreadPoolExecutor(4) as pool:
        (key,) = set(pool.map(write, range(12)))
    assert len(ConversationStore(Database()).conversation(key)) == 12
