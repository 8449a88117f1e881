"""An open document. PyMuPDF itself runs in worker processes that all documents share."""

import contextlib
import hashlib
import os
import stat
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from PIL import Image

from pagelens.errors import DocumentChangedError, InputError, PageError, PagelensError, StoppedError
from pagelens.pdf import limits
from pagelens.pdf.geometry import WHOLE_PAGE, Box
from pagelens.pdf.navigation import Highlight, Link, OutlineEntry
from pagelens.pdf.reading import FileKey, Reading, Token
from pagelens.saving import draft_of
from pagelens.workers.worker import OverrunError, Worker, WorkerError

__all__ = ["SUFFIXES", "Document", "Highlight", "Link", "OutlineEntry", "hash_file", "stamp_of"]

SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")

_viewing = Worker("pagelens.pdf.service", idle_s=600)
_indexing = Worker("pagelens.pdf.service", idle_s=30, background=True)
_users_lock = threading.Lock()
_users: set[object] = set()


class Document:
    """A PDF, or a PNG, JPEG or TIFF scan. Thread-safe."""

    def __init__(self, path: str | os.PathLike[str], password: str | None = None) -> None:
        self.path = os.fspath(path)
        self.name = Path(self.path).name
        self._user = object()
        self._overruns: dict[tuple[str, int], str] = {}
        self._outline: tuple[OutlineEntry, ...] | None = None
        try:
            self._file = Path(self.path).expanduser().absolute()
            stamp = self._usable_stamp()
            self.content_hash = hash_file(self._file)
        except FileNotFoundError:
            raise InputError(f"{self.path} does not exist.") from None
        except (OSError, ValueError, RuntimeError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"{self.path} cannot be read ({reason}).") from None
        self._key = FileKey(str(self._file), stamp, password)
        with _users_lock:
            _users.add(self._user)
        try:
            facts = self._describe()
        except BaseException:
            self.close()
            raise
        self.encrypted: bool = facts[0]
        self.sizes: tuple[tuple[float, float], ...] = facts[1]
        self.labels: tuple[str, ...] = facts[2]
        """The file's own page labels, with "" where it has none."""
        self.page_count = len(self.sizes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with _users_lock:
            if self._user not in _users:
                return
            _users.remove(self._user)
            for worker in (_viewing, _indexing):
                if _users:
                    worker.tell("close", self._key, limit_s=limits.PAGE_SECONDS)
                else:
                    worker.close()

    def render(
        self,
        page_index: int,
        width: int,
        height: int,
        clip: Box = WHOLE_PAGE,
        *,
        background: bool = False,
    ) -> Image.Image:
        """`clip` at exactly this size. Renders for the viewer never wait for `background` ones."""
        if min(width, height) < 1 or width * height > limits.MAX_RENDER_PIXELS or not clip.area:
            raise PageError(f"Page {page_index + 1} cannot be drawn at {width} by {height} pixels.")
        worker = _indexing if background else _viewing
        pixels = self._call_on_page(worker, "render", page_index, width, height, clip)
        return Image.frombytes("RGB", (width, height), pixels)

    def read(self, page_index: int, recognised: Sequence[Token] | None = None) -> Reading:
        """The page's text layer, joined by what OCR has `recognised`, laid out."""
        return self._call_on_page(_indexing, "read", page_index, recognised)

    def links(self, page_index: int) -> tuple[Link, ...]:
        try:
            return self._call_on_page(_viewing, "links", page_index)
        except PageError:
            return ()

    def outline(self) -> tuple[OutlineEntry, ...]:
        if self._outline is None:
            try:
                self._outline = self._call(_viewing, "outline", limit_s=limits.PAGE_SECONDS)
            except WorkerError:
                self._outline = ()
        return self._outline

    def save_highlighted(
        self, target: str | os.PathLike[str], highlights: Sequence[Highlight]
    ) -> None:
        """Save a copy with standard highlight annotations. It keeps the original's password."""
        path = Path(target).absolute()
        with contextlib.suppress(OSError):
            if path.samefile(self._file):
                raise InputError(f"Choose another name: Pagelens never changes {self.name}.")
        with draft_of(path) as draft:
            try:
                self._call(
                    _indexing,
                    "save_highlighted",
                    str(draft),
                    highlights,
                    limit_s=limits.FILE_SECONDS,
                )
            except WorkerError as error:
                raise PagelensError(
                    f"{path.name} could not be saved (the PDF writer {error})."
                ) from None

    def check_unchanged(self) -> None:
        try:
            stamp = stamp_of(self._file.stat())
            if stamp == self._key.stamp:
                return
            # Backup and sync tools touch files without changing them.
            if stamp[0] == self._key.stamp[0] and hash_file(self._file) == self.content_hash:
                self._key = self._key._replace(stamp=stamp)
                return
        except OSError:
            raise DocumentChangedError(f"{self.name} was moved or deleted while open.") from None
        raise DocumentChangedError(f"{self.name} has changed since it was opened: open it again.")

    def _usable_stamp(self) -> tuple[int, ...]:
        status = self._file.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise InputError(f"{self.path} is {kind}, not a document.")
        if status.st_size == 0:
            raise InputError(f"{self.name} is empty.")
        if status.st_size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{self.name} is {status.st_size / 1e9:,.1f} GB, "
                f"and the limit is {limits.MAX_FILE_BYTES / 1e9:.0f} GB."
            )
        return stamp_of(status)

    def _describe(self) -> tuple:
        try:
            return self._call(_viewing, "describe", limit_s=limits.FILE_SECONDS)
        except WorkerError as error:
            raise InputError(
                f"{self.name} could not be opened, and may be damaged: the PDF reader {error}."
            ) from None

    def _call_on_page(self, worker: Worker, function: str, page_index: int, *arguments: Any) -> Any:
        if not 0 <= page_index < self.page_count:
            raise IndexError(f"{self.name} has no page index {page_index}")
        # A page that hung once would hold up every other page again at each scroll and zoom.
        reason = self._overruns.get(
            (function, page_index), self._overruns.get(("read", page_index))
        )
        if reason is None:
            try:
                return self._call(
                    worker, function, page_index, *arguments, limit_s=limits.PAGE_SECONDS
                )
            except WorkerError as error:
                reason = str(error)
                if isinstance(error, OverrunError):
                    self._overruns[function, page_index] = reason
        raise PageError(
            f"Page {page_index + 1} of {self.name} could not be read: the PDF reader {reason}."
        )

    def _call(self, worker: Worker, function: str, *arguments: Any, limit_s: float) -> Any:
        self.check_unchanged()
        # Under the lock, so that a late call cannot start a worker after the last close.
        with _users_lock:
            if self._user not in _users:
                raise StoppedError(f"{self.name} has been closed.")
            outcome = worker.submit(function, self._key, *arguments, limit_s=limit_s)
        try:
            return outcome.result()
        finally:
            # Whatever was read while the file was being rewritten must not be used.
            self.check_unchanged()


def stamp_of(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
