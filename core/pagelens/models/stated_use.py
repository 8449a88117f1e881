"""Whether the user's use is commercial. The window and the command line share the one answer."""

from pathlib import Path

from pagelens import home
from pagelens.errors import PagelensError

ANSWERS = {"commercial": True, "non-commercial": False}


def is_commercial() -> bool | None:
    """None until the user has said."""
    try:
        return ANSWERS.get(_file().read_text("utf-8-sig").strip())
    except (OSError, ValueError):
        return None


def state(commercial: bool) -> None:
    try:
        _file().write_text("commercial\n" if commercial else "non-commercial\n", "utf-8")
    except OSError as error:
        raise PagelensError(f"Could not save {error.filename}: {error.strerror}.") from error


def _file() -> Path:
    return home.data_folder() / "use.txt"
