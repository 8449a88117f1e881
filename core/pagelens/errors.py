"""Expected failures. Each message is one sentence that a user can act on."""

import threading


class PagelensError(Exception):
    """A failure that is not the input's fault. The command line exits with 1."""


class InputError(PagelensError):
    """A file, question or option that cannot be used. The command line exits with 2."""


class PasswordError(InputError):
    """The document needs a password, or the one given is wrong."""


class DocumentChangedError(InputError):
    """The file was edited, moved or deleted after it was opened."""


class PageError(PagelensError):
    """One page hung or crashed its reader. The rest of the document is still usable."""


class DownloadError(PagelensError):
    """A model could not be fetched."""


class StoppedError(PagelensError):
    """The user pressed Stop or Cancel."""


def cause_of(error: Exception) -> str:
    """A library's complaint, cut to fit inside one of our sentences."""
    return str(error).partition("\n")[0].rstrip(".:")


def check_stop(stop: threading.Event | None) -> None:
    """Called between steps of long work, since a busy thread cannot be interrupted."""
    if stop is not None and stop.is_set():
        raise StoppedError("Stopped.")
