import os
import stat
from pathlib import Path

import pytest

from pagelens.index import page_cache
from pagelens.index.page_cache import PageCache, Tier


def stored_files(cache):
    return sorted(path for path in cache.folder.rglob("*") if path.is_file())


def test_a_blob_survives_a_restart():
    PageCache().put("doc", Tier.WORDS, "one", b"words")
    assert PageCache().get("doc", Tier.WORDS, "one") == b"words"
    assert PageCache().get("other", Tier.WORDS, "one") is None


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b"", lambda b: b[:6] + b"X" + b[7:]]
)
def test_a_damaged_entry_is_a_miss(damage):
    cache = PageCache()
    cache.put("doc", Tier.WORDS, "one", b"some words")
    (path,) = stored_files(cache)
    path.write_bytes(damage(path.read_bytes()))
    assert PageCache().get("doc", Tier.WORDS, "one") is None


def test_the_cap_evicts_what_is_cheapest_to_redo_first():
    cache = PageCache(cap_gb=10_000 / 1e9)
    cache.put("doc", Tier.WORDS, "words", bytes(3000))
    cache.put("doc", Tier.VECTORS, "vectors", bytes(3000))
    for number in range(10):
        cache.put("doc", Tier.JOINT, str(number), bytes(3000))
    assert cache.size_bytes() <= 10_000
    assert PageCache().has("doc", Tier.WORDS, "words")
    assert PageCache().has("doc", Tier.VECTORS, "vectors")


def test_the_least_recently_opened_document_goes_first():
    cache = PageCache(cap_gb=10_000 / 1e9)
    for age, document in enumerate(["first", "second"]):
        cache.put(document, Tier.VECTORS, "page", bytes(4000))
        os.utime(cache.folder / document, (age, age))
    cache.touch("first")
    cache.put("third", Tier.VECTORS, "page", bytes(4000))
    assert [path.parent.name for path in stored_files(cache)] == ["first", "third"]


def test_eviction_spares_files_that_are_not_the_caches():
    cache = PageCache(cap_gb=1000 / 1e9)
    theirs = cache.folder / "letters" / "2024.txt"
    theirs.parent.mkdir()
    theirs.write_bytes(bytes(3000))
    cache.put("doc", Tier.WORDS, "one", bytes(3000))
    assert stored_files(cache) == [theirs]


def test_a_folder_that_cannot_be_made_costs_only_the_saving(pagelens_home):
    pagelens_home.write_text("A file is in the way.")
    cache = PageCache()
    cache.put("doc", Tier.WORDS, "one", b"words")
    assert cache.get("doc", Tier.WORDS, "one") == b"words"
    assert not cache.has("doc", Tier.WORDS, "two")
    assert "could not be saved" in cache.write_problem


def test_an_entry_that_another_instance_holds_open_is_no_problem(monkeypatch):
    def refuse_as_windows_does(*_):
        raise PermissionError(13, "Access is denied")

    cache = PageCache()
    cache.put("doc", Tier.WORDS, "one", b"words")
    monkeypatch.setattr(Path, "replace", refuse_as_windows_does)
    cache.put("doc", Tier.WORDS, "one", b"words")
    assert (cache.write_problem, len(stored_files(cache))) == (None, 1)
    cache.put("doc", Tier.WORDS, "two", b"words")
    assert "Access is denied" in cache.write_problem


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(page_cache, "_MEMORY_BYTES", 10_000)
    cache = PageCache()
    cache.keep_off_disk("doc")
    for number in range(100):
        cache.put("doc", Tier.VECTORS, str(number), bytes(1000))
    held = [n for n in range(100) if cache.has("doc", Tier.VECTORS, str(n))]
    assert 5 <= len(held) <= 10
    assert stored_files(cache) == []


def test_forgetting_removes_one_document_from_disk_and_memory():
    cache = PageCache()
    for document in ("kept", "forgotten"):
        cache.put(document, Tier.WORDS, "one", b"words")
    cache.forget("forgotten")
    assert cache.get("forgotten", Tier.WORDS, "one") is None
    assert [path.name for path in cache.folder.iterdir()] == ["kept"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_what_is_stored():
    cache = PageCache()
    cache.put("doc", Tier.WORDS, "one", b"words")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in [cache.folder, *cache.folder.rglob("*")]]
    assert modes == [0o700, 0o700, 0o600]
