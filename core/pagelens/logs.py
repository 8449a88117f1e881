"""The log file, which only its owner can read."""

import contextlib
import io
import logging
import logging.handlers
import os
import sys

from pagelens import home

FILE_NAME = "pagelens.log"


class _PrivateLog(logging.handlers.RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        return open(
            self.baseFilename,
            "a",
            encoding="utf-8",
            errors="backslashreplace",
            opener=lambda path, flags: os.open(path, flags, 0o600),
        )

    def doRollover(self) -> None:
        """Windows cannot rename a file that a second instance holds, so the log grows meanwhile."""
        with contextlib.suppress(PermissionError):
            super().doRollover()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not fill the terminal."""
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)


def start() -> None:
    """Send Pagelens's messages and every library's warnings to the file, not to the terminal."""
    root = logging.getLogger()
    for old in [each for each in root.handlers if isinstance(each, _PrivateLog)]:
        root.removeHandler(old)
        old.close()
    # Without a writable folder there is no log, which is no reason not to run.
    with contextlib.suppress(OSError):
        handler = _PrivateLog(home.log_folder() / FILE_NAME, maxBytes=1_000_000, backupCount=2)
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        root.addHandler(handler)
    for package in ("pagelens", "pagelens_app"):
        logging.getLogger(package).setLevel(logging.INFO)
    logging.captureWarnings(True)
