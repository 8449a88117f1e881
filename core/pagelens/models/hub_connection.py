"""Requests to the model hub: the only network use in Pagelens.

They go through huggingface_hub's session, which honours the proxy variables, the system's
certificates and `HF_ENDPOINT`. Each waits on a thread of its own, so that Cancel works at once
even on a dead connection.
"""

import contextlib
import logging
import os
import queue
import re
import threading
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import huggingface_hub as hub
from huggingface_hub import constants

from pagelens.errors import DownloadError, check_stop

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 8
_POLL_SECONDS = 0.05

T = TypeVar("T")


@dataclass(frozen=True)
class RemoteFile:
    repo: str
    name: str
    url: str
    size: int | None
    etag: str | None

    @property
    def sha256(self) -> str | None:
        """The hub tags large files with their checksum."""
        return self.etag if re.fullmatch("[0-9a-f]{64}", self.etag or "") else None

    @property
    def version(self) -> str:
        """Changes whenever the content does, so that two versions are never joined."""
        return f"{self.name} {self.etag or self.url}"


def list_files(repo: str, stop: threading.Event | None) -> tuple[str, list[str]]:
    """The newest commit and its files' names."""

    def request() -> Generator[tuple[str, list[str]]]:
        api = hub.HfApi(constants.ENDPOINT, token=_token())
        info = api.model_info(repo, timeout=_timeout())
        if not info.sha or not re.fullmatch("[0-9a-f]{40}", info.sha):
            raise ValueError(f"{info.sha!r} is not a commit")
        yield info.sha, [file.rfilename for file in info.siblings or ()]

    (listing,) = _interruptible(repo, request, stop)
    return listing


def locate(repo: str, commit: str, name: str, stop: threading.Event | None) -> RemoteFile:
    def request() -> Generator[RemoteFile]:
        url = hub.hf_hub_url(repo, name, revision=commit)
        found = hub.get_hf_file_metadata(url, token=_token(), timeout=_timeout())
        yield RemoteFile(repo, name, url, found.size, found.etag)

    (file,) = _interruptible(repo, request, stop)
    return file


def stream(
    file: RemoteFile, start: int, stop: threading.Event | None
) -> Iterator[tuple[int, bytes]]:
    """(offset, bytes) from `start` on, or from 0 where the server cannot resume."""

    def request() -> Generator[tuple[int, bytes]]:
        from huggingface_hub.utils import build_hf_headers

        headers = build_hf_headers(token=_token()) | {"Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
        session = hub.get_session()
        with session.stream("GET", file.url, headers=headers, timeout=_timeout()) as response:
            response.raise_for_status()
            offset = start if response.status_code == 206 else 0
            for chunk in response.iter_bytes():
                yield offset, chunk
                offset += len(chunk)

    return _interruptible(file.repo, request, stop)


def _token() -> str | bool:
    """The models are public, so a saved login is not sent. A private mirror may need a token."""
    return os.environ.get("HF_TOKEN") or False


def _timeout() -> Any:
    return (_CONNECT_SECONDS, max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT))


def _interruptible(
    repo: str, request: Callable[[], Generator[T]], stop: threading.Event | None
) -> Iterator[T]:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    items: queue.Queue[T | Exception | None] = queue.Queue(maxsize=64)
    abandoned = threading.Event()

    def hand_over(item: T | Exception | None) -> bool:
        while not abandoned.is_set():
            with contextlib.suppress(queue.Full):
                items.put(item, timeout=_POLL_SECONDS)
                return True
        return False

    def pump() -> None:
        try:
            with contextlib.closing(request()) as source:
                if all(map(hand_over, source)):
                    hand_over(None)
        except Exception as error:
            hand_over(error)

    check_stop(stop)
    thread = threading.Thread(target=pump, name="download", daemon=True)
    thread.start()
    try:
        while True:
            check_stop(stop)
            try:
                item = items.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                log.warning("A request for %s failed: %r", repo, item)
                raise DownloadError(f"Could not download {repo}: {_reason(item)}.") from item
            yield item
    finally:
        abandoned.set()
        thread.join(4 * _POLL_SECONDS)


def _reason(error: Exception) -> str:
    host = constants.ENDPOINT.split("/")[2].rpartition("@")[2]
    status = getattr(getattr(error, "response", None), "status_code", None)
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set, so unset it and try again"
    if status in (401, 403, 404):
        return f"{host} does not offer it to this computer (HTTP {status})"
    if status is not None:
        return f"{host} answered with HTTP {status}, so try again later"
    if "certificate" in str(error).lower():
        return (
            f"the certificate of {host} is not trusted, so add your network's certificate "
            "authority to the system or name it in SSL_CERT_FILE"
        )
    return f"{host} cannot be reached, so check the connection or the proxy and try again"
