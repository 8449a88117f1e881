"""Try a built app as a user would: moved elsewhere, without root, and with no Python on the PATH.

Run this with a Python in which Pagelens is installed, such as build/cpu/environment's. The window's
check needs Linux with Xvfb, openbox and xdotool.
"""

import argparse
import functools
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import command_checks
import window_check
from installation import Installation

_DIST = Path(__file__).resolve().parents[2] / "dist"
_CHECKS = ("start", "window", "commands", "training")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python packaging/acceptance", description=__doc__)
    built = _DIST / ("Pagelens.app" if sys.platform == "darwin" else "Pagelens")
    parser.add_argument("--app", type=Path, default=built, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=_CHECKS, default=_CHECKS)
    parser.add_argument("--out", type=Path, default=_DIST / "acceptance", metavar="FOLDER")
    arguments = parser.parse_args()
    if not arguments.app.is_dir():
        sys.exit(f"There is no app in {arguments.app}: run packaging/build.py first.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    checks: dict[str, Callable[[Installation], None]] = {
        "start": command_checks.start,
        "window": functools.partial(window_check.drop_and_ask, screenshots=arguments.out),
        "commands": command_checks.commands,
        "training": command_checks.training,
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        app = Installation(arguments.app, Path(folder))
        try:
            for name in arguments.only:
                began = time.monotonic()
                checks[name](app)
                print(f"{name}: passed in {time.monotonic() - began:.0f} s", flush=True)
        finally:
            app.save_logs(arguments.out)
    print(f"Screenshots and logs are in {arguments.out}.")


if __name__ == "__main__":
    main()
