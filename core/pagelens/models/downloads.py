"""Models in the hub's cache: which are complete, and fetching or removing them.

huggingface_hub's own download throws a partial file away and cannot be cancelled, so the files are
written here, in the cache's layout, from what `hub_connection` streams.
"""

import contextlib
import dataclasses
import fnmatch
import hashlib
import json
import re
import shutil
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import filelock
from huggingface_hub import constants

from pagelens.errors import DownloadError, PagelensError, check_stop
from pagelens.models import hub_connection
from pagelens.models.catalogue import HubModel
from pagelens.models.hub_connection import RemoteFile

Progress = Callable[[int, int], None]

# Folders that list a commit's files: ours, and the one that huggingface_hub keeps.
_LISTINGS = ("pagelens", "trees")


def size_text(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes:.0f} MB"


def describe(model: HubModel) -> str:
    return f"{model.repo} ({size_text(model.size_mb)}, {model.licence})"


def local_folder(model: HubModel) -> Path | None:
    """The folder to load from, if all of the model is there. Never uses the network."""
    snapshots = _repo_folder(model).glob("snapshots/*")
    complete = [folder for folder in snapshots if _is_complete(model, folder)]
    return max(complete, key=lambda folder: folder.stat().st_mtime, default=None)


def missing(models: Iterable[HubModel]) -> list[HubModel]:
    return [model for model in dict.fromkeys(models) if local_folder(model) is None]


def download(
    model: HubModel, progress: Progress | None = None, stop: threading.Event | None = None
) -> Path:
    """Fetch what is missing of a model. What arrived before a stop or a failure is kept."""
    if folder := local_folder(model):
        return folder
    try:
        with _only_writer(model, stop):
            return local_folder(model) or _fetch(model, progress or (lambda *_: None), stop)
    except OSError as error:
        raise DownloadError(
            f"Could not save {model.repo} in {constants.HF_HUB_CACHE}: {error.strerror}."
        ) from error


def remove(model: HubModel) -> None:
    """Delete a model, or the part of it that has arrived."""
    folder = _repo_folder(model)
    if not folder.exists():
        return
    try:
        with _lock(model).acquire(blocking=False):
            _release_shared_files(model)
            if folder.exists():
                shutil.rmtree(folder)
    except filelock.Timeout:
        raise PagelensError(f"{model.repo} is being downloaded: cancel that first.") from None
    except OSError as error:
        raise PagelensError(f"Could not remove {folder}: {error.strerror}.") from error


def remove_unshared(parts: Iterable[HubModel], others: Iterable[Collection[HubModel]]) -> bool:
    """Delete those that no complete one of the others uses too. False if none was there."""
    shared = {part for other in others if not missing(other) for part in other}
    own = [part for part in parts if part not in shared and _repo_folder(part).exists()]
    for part in own:
        remove(part)
    return bool(own)


def _release_shared_files(model: HubModel) -> None:
    """huggingface_hub may keep weights outside the model's folder, shared between models."""
    from huggingface_hub import scan_cache_dir

    cache = scan_cache_dir(constants.HF_HUB_CACHE)
    for repo in cache.repos:
        if (repo.repo_type, repo.repo_id) == ("model", model.repo) and repo.revisions:
            # A fork has the same commits, and revisions are deleted by commit alone.
            alone = dataclasses.replace(cache, repos=frozenset([repo]))
            alone.delete_revisions(*(each.commit_hash for each in repo.revisions)).execute()


def _repo_folder(model: HubModel) -> Path:
    return Path(constants.HF_HUB_CACHE) / "--".join(["models", *model.repo.split("/")])


def _wanted(model: HubModel, names: Iterable[str]) -> list[str]:
    """The names that match a pattern. A star never reaches into another folder."""
    return [
        name
        for name in names
        if not re.search(r"\.\.|[\\:]", name)
        and any(
            fnmatch.fnmatchcase(name, pattern) and name.count("/") == pattern.count("/")
            for pattern in model.files
        )
    ]


def _is_complete(model: HubModel, snapshot: Path) -> bool:
    try:
        for kind in _LISTINGS:
            listing = _repo_folder(model) / kind / f"{snapshot.name}.json"
            if listing.exists():
                names = _wanted(model, json.loads(listing.read_bytes())["files"])
                return bool(names) and all((snapshot / name).is_file() for name in names)
        # Another program fetched it a file at a time, so only the weights' index says what belongs.
        patterns = set(model.files)
        if any(snapshot.glob("*-of-*.safetensors")):
            index = json.loads((snapshot / "model.safetensors.index.json").read_bytes())
            patterns.update(index["weight_map"].values())
        return all(any(map(Path.is_file, snapshot.glob(pattern))) for pattern in patterns)
    except (OSError, ValueError, KeyError):
        return False


def _lock(model: HubModel) -> filelock.BaseFileLock:
    folder = Path(constants.HF_HUB_CACHE) / ".locks" / _repo_folder(model).name
    folder.mkdir(parents=True, exist_ok=True)
    return filelock.FileLock(folder / "pagelens.lock")


@contextlib.contextmanager
def _only_writer(model: HubModel, stop: threading.Event | None) -> Iterator[None]:
    """Wait for another instance that is fetching the same model."""
    lock = _lock(model)
    while not lock.is_locked:
        check_stop(stop)
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(timeout=0.1)
    try:
        yield
    finally:
        lock.release()


def _fetch(model: HubModel, progress: Progress, stop: threading.Event | None) -> Path:
    commit, names = hub_connection.list_files(model.repo, stop)
    files = [hub_connection.locate(model.repo, commit, n, stop) for n in _wanted(model, names)]
    if not files:
        raise DownloadError(f"Could not download {model.repo}: the hub has none of its files.")
    repo = _repo_folder(model)
    snapshot = repo / "snapshots" / commit
    _write(repo / _LISTINGS[0] / f"{commit}.json", json.dumps({"files": names}))

    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else model.size_mb * 1_000_000
    partials = {
        file: repo / "blobs" / f"{hashlib.sha1(file.version.encode()).hexdigest()}.incomplete"
        for file in files
        if not (snapshot / file.name).is_file()
    }
    done = sum(_size(partials.get(file, snapshot / file.name)) for file in files)
    if total - done > shutil.disk_usage(repo).free:
        raise DownloadError(
            f"{model.repo} needs {size_text((total - done) / 1e6)} free in {repo.parent}: "
            "make room, or set HF_HOME to a folder on another disk."
        )

    def gained(count: int) -> None:
        nonlocal done
        done += count
        progress(done, max(done, total))

    gained(0)
    for file, partial in partials.items():
        _receive(file, partial, gained, stop)
        _verify(file, partial)
        (snapshot / file.name).parent.mkdir(parents=True, exist_ok=True)
        partial.replace(snapshot / file.name)
    _write(repo / "refs" / "main", commit)
    progress(done, done)
    return snapshot


def _receive(
    file: RemoteFile, partial: Path, gained: Callable[[int], None], stop: threading.Event | None
) -> None:
    """Append the rest of a file, reconnecting for as long as each connection gets further."""
    partial.parent.mkdir(exist_ok=True)
    with partial.open("ab") as target:
        furthest = target.tell()
        while file.size is None or target.tell() < file.size:
            try:
                for offset, chunk in hub_connection.stream(file, target.tell(), stop):
                    if offset < target.tell():  # The server cannot resume, and starts again.
                        gained(offset - target.tell())
                        target.seek(target.truncate(offset))
                    gained(target.write(chunk))
                return
            except DownloadError:
                if target.tell() <= furthest:
                    raise
                furthest = target.tell()


def _verify(file: RemoteFile, partial: Path) -> None:
    sound = file.size in (None, _size(partial))
    if sound and file.sha256:
        with partial.open("rb") as received:
            sound = hashlib.file_digest(received, "sha256").hexdigest() == file.sha256
    if not sound:
        partial.unlink()
        raise DownloadError(f"{file.name} of {file.repo} arrived damaged: download it again.")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
