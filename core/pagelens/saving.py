"""Saving a file so that one already there is replaced only once the new one is complete."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pagelens.errors import PagelensError


@contextlib.contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """An empty file to write to, which takes the target's place if the block ends well."""
    # Through a link, so that the file it names is the one replaced.
    real = Path(os.path.realpath(target))
    draft = real.with_name(f".pagelens-{os.urandom(6).hex()}")
    try:
        draft.touch(exist_ok=False)
        _copy_mode(real, draft)
        yield draft
        # Again, since a library may have put a new file in the draft's place.
        _copy_mode(real, draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(real)
    except OSError as error:
        advice = ": if another program has it open, close it" * isinstance(error, PermissionError)
        raise PagelensError(
            f"{target.name} could not be saved ({error.strerror}){advice}."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def save(target: Path, content: bytes) -> None:
    with draft_of(target) as draft:
        draft.write_bytes(content)


def _copy_mode(real: Path, draft: Path) -> None:
    """A private file stays private."""
    with contextlib.suppress(FileNotFoundError):
        shutil.copymode(real, draft)
