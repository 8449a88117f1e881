"""The one place where an exception becomes a sentence for the user."""

import logging

from pagelens.errors import PagelensError

log = logging.getLogger(__name__)


def sentence(error: BaseException) -> str:
    if isinstance(error, PagelensError):
        return str(error)
    log.error("Unexpected failure", exc_info=error)
    if isinstance(error, MemoryError):
        return "This computer ran out of memory: close something and try again."
    return f"Something went wrong ({type(error).__name__}); Help > Open Logs has the details."
