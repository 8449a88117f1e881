"""Keeps a collection's rows true to the files on disk, which move, change and disappear."""

import contextlib
import stat
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pagelens.errors import check_stop
from pagelens.grids.folders import documents_at
from pagelens.grids.grid import Row, Status
from pagelens.grids.store import MAX_FILES, CollectionStore
from pagelens.pdf.document import hash_file, stamp_of


def survey(
    store: CollectionStore, rows: Iterable[Row], stop: threading.Event | None = None
) -> bool:
    """Returns whether anything differs. Only a file whose size or times have changed is read."""
    differing = []
    for row in rows:
        check_stop(stop)
        if (now := as_it_is(row)) != row:
            differing.append((row, now))
    if differing:
        store.correct_files(differing)
    return bool(differing)


def as_it_is(row: Row) -> Row:
    path = Path(row.path)
    try:
        status = path.stat()
        if stamp_of(status) == row.stamp and row.trouble is not Status.MISSING:
            return row
        readable = row.content_hash is not None and stat.S_ISREG(status.st_mode)
        content_hash = hash_file(path) if readable else None
    except (FileNotFoundError, NotADirectoryError):
        problem = f"{row.name} is not in {path.parent}. If it has moved, add it from its new place."
        return replace(row, trouble=Status.MISSING, problem=problem)
    except OSError as error:
        problem = f"{row.name} cannot be read ({error.strerror})."
        return replace(row, trouble=Status.MISSING, problem=problem)
    return Row(row.id, row.path, content_hash, stamp_of(status), cells=row.cells)


def files_at(given: Iterable[str]) -> list[str]:
    """The files, and the documents in the folders, each by the one path that a row keeps."""
    found = (path for each in given for path in documents_at(each, MAX_FILES)[1])
    return list(dict.fromkeys(map(row_path, found)))


def row_path(path: str) -> str:
    """A link keeps its own name."""
    return str(Path(path).absolute().parent.resolve() / Path(path).name)


def add_files(store: CollectionStore, collection: int, paths: Sequence[str]) -> tuple[int, int]:
    """Returns how many are new, and how many are missing files, which get their rows back."""
    rows = store.grid(collection).rows
    known = {row.path for row in rows}
    lost = [row for row in map(as_it_is, rows) if row.trouble is Status.MISSING]
    new, found = [], 0
    for path in (path for path in paths if path not in known):
        if row := _same_file(path, lost):
            lost.remove(row)
            store.update_file(as_it_is(replace(row, path=path)))
            found += 1
        else:
            new.append(path)
    return store.add_files(collection, new), found


def _same_file(path: str, lost: Sequence[Row]) -> Row | None:
    """By its content. One that was never read is known by its name."""
    file = Path(path)
    with contextlib.suppress(OSError):
        size = stamp_of(file.stat())[:1]
        alike = [row for row in lost if row.content_hash and row.stamp[:1] == size]
        content_hash = hash_file(file) if alike and file.is_file() else ""
        same = [row for row in alike if row.content_hash == content_hash]
        same = same or [row for row in lost if not row.content_hash and row.name == file.name]
        return min(same, key=lambda row: row.name != file.name, default=None)
    return None
