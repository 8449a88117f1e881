"""The index's storage: named blobs for each document, on disk with recent ones in memory.

A blob is written atomically and carries a checksum, so a kill, a full disk, a damaged file or a
second instance can only cause a miss. Callers recompute what is missing.
"""

import contextlib
import functools
import logging
import os
import shutil
import tempfile
import threading
import zlib
from collections import OrderedDict
from enum import IntEnum
from pathlib import Path

from pagelens import home

log = logging.getLogger(__name__)

_MEMORY_BYTES = 300 << 20
_TRIM_TO = 0.9


class Tier(IntEnum):
    """When the cache is full, the lowest tier goes first: it is the cheapest to redo per byte."""

    JOINT = 0
    IMAGE_TOKENS = 1
    VECTORS = 2
    WORDS = 3


class PageCache:
    """Thread-safe. `document` is always a hash of the file's content."""

    def __init__(self, cap_gb: float = 10.0, folder: Path | None = None) -> None:
        self.cap_gb = cap_gb
        self.folder = folder or home.index_folder()
        self.write_problem: str | None = None
        self._lock = threading.RLock()
        self._memory: OrderedDict[Path, bytes] = OrderedDict()
        self._memory_bytes = 0
        self._disk_bytes: int | None = None
        self._off_disk: set[str] = set()

    def keep_off_disk(self, document: str, off_disk: bool = True) -> None:
        """Hold this document's blobs in memory only, as a password-protected one needs."""
        (self._off_disk.add if off_disk else self._off_disk.discard)(document)

    def has(self, document: str, tier: Tier, name: str) -> bool:
        path = self._path(document, tier, name)
        return path in self._memory or os.access(path, os.R_OK)

    def get(self, document: str, tier: Tier, name: str) -> bytes | None:
        path = self._path(document, tier, name)
        with self._lock:
            if path in self._memory:
                self._memory.move_to_end(path)
                return self._memory[path]
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        blob = stored[4:]
        if stored[:4] != _checksum(name, blob):
            log.warning("Dropping the damaged cache entry %s", path)
            with contextlib.suppress(OSError):
                path.unlink()
            return None
        self._remember(path, blob)
        return blob

    def put(self, document: str, tier: Tier, name: str, blob: bytes) -> None:
        path = self._path(document, tier, name)
        self._remember(path, blob)
        if document in self._off_disk:
            return
        try:
            _write_atomically(path, _checksum(name, blob) + blob)
        except OSError as error:
            self.write_problem = (
                f"The index could not be saved ({error.strerror}), so it will be rebuilt next time."
            )
            return
        with self._lock:
            self._disk_bytes = (
                self.size_bytes() if self._disk_bytes is None else self._disk_bytes + len(blob)
            )
            if self._disk_bytes > self.cap_gb * 1e9:
                self._trim()

    def touch(self, document: str) -> None:
        """Mark a document as recently used, so that others are evicted before it."""
        with contextlib.suppress(OSError):
            os.utime(self.folder / document)

    def forget(self, document: str) -> None:
        folder = self.folder / document
        with self._lock:
            for path in [path for path in self._memory if path.parent == folder]:
                self._memory_bytes -= len(self._memory.pop(path))
            shutil.rmtree(folder, ignore_errors=True)
            self._disk_bytes = None

    def size_bytes(self) -> int:
        return sum(size for _, size, _ in self._files())

    def _path(self, document: str, tier: Tier, name: str) -> Path:
        return _file(self.folder, document, f"{tier:d}-{name}")

    def _remember(self, path: Path, blob: bytes) -> None:
        with self._lock:
            self._memory_bytes += len(blob) - len(self._memory.pop(path, b""))
            self._memory[path] = blob
            if self._memory_bytes <= _MEMORY_BYTES:
                return
            # The sort is stable, so within a tier the least recently used go first.
            for old in sorted(self._memory, key=lambda path: path.name[0]):
                self._memory_bytes -= len(self._memory.pop(old))
                if self._memory_bytes <= _MEMORY_BYTES * _TRIM_TO:
                    break

    def _files(self) -> list[tuple[tuple[str, float, float], int, Path]]:
        """Every stored file as (eviction order, size, path). Another instance may delete any."""
        files = []
        # Only names like ours: PAGELENS_HOME may have had an index folder of the user's own.
        for path in self.folder.glob("*/[.0-9]-*"):
            with contextlib.suppress(OSError):
                stat = path.stat()
                order = (path.name[0], path.parent.stat().st_mtime, -stat.st_mtime)
                files.append((order, stat.st_size, path))
        return files

    def _trim(self) -> None:
        files = sorted(self._files())
        total = sum(size for _, size, _ in files)
        for _, size, path in files:
            if total <= self.cap_gb * 1e9 * _TRIM_TO:
                break
            with contextlib.suppress(OSError):
                path.unlink()
            total -= size
        self._disk_bytes = total


@functools.lru_cache(1 << 14)
def _file(folder: Path, document: str, name: str) -> Path:
    """Every question asks for two files a page, and building a path costs more than scoring one."""
    return folder / document / name


def _checksum(name: str, blob: bytes) -> bytes:
    return zlib.crc32(blob, zlib.crc32(name.encode())).to_bytes(4, "little")


def _write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The leading dot sorts below every tier, so what a kill leaves behind is evicted first.
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        Path(temporary).replace(path)
    except OSError:
        Path(temporary).unlink(missing_ok=True)
        # Windows will not replace a file that another instance is reading. Its name stands for
        # its content, so that one serves as well.
        if not path.exists():
            raise
