"""Where Pagelens keeps its files. `PAGELENS_HOME` moves them all."""

import contextlib
import os
from pathlib import Path

import platformdirs

_APP = "pagelens"


def index_folder() -> Path:
    """The index: a cache that is safe to delete."""
    return _private_folder("index", platformdirs.user_cache_path(_APP, False) / "index")


def heads_folder() -> Path:
    """Training-free heads that were fitted here: a cache too."""
    return _private_folder("heads", platformdirs.user_cache_path(_APP, False) / "heads")


def data_folder() -> Path:
    """Conversations and settings."""
    return _private_folder("data", platformdirs.user_data_path(_APP, False))


def log_folder() -> Path:
    return _private_folder("logs", platformdirs.user_log_path(_APP, False))


def _private_folder(name: str, default: Path) -> Path:
    home = os.environ.get("PAGELENS_HOME")
    folder = Path(home).expanduser().absolute() / name if home else default
    # Questions can be answered without it. Whatever then fails to write there says so.
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
