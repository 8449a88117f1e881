"""Where the frozen app starts: as the window, the command line, or one of their workers."""

import logging
import multiprocessing
import os
import sys


def main() -> int:
    _provide_streams()
    _restore_environment()
    # A lock in tqdm makes multiprocessing start this program as its resource tracker.
    multiprocessing.freeze_support()

    from pagelens import workers

    *options, module = sys.argv[1:] or [""]
    if options == workers.PYTHON_OPTIONS:
        from pagelens.workers.serve import serve

        serve(module)

    from pagelens_app.cli import main as command_line

    # torch would tell the terminal that Triton is missing, which is on purpose.
    logging.getLogger("torch.utils.flop_counter").setLevel(logging.ERROR)
    return command_line.main()


def _provide_streams() -> None:
    """A Windows program without a console has none, and libraries write to them regardless."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))


def _restore_environment() -> None:
    """Programs that the app starts, such as a browser, must load their own libraries, not ours."""
    if sys.platform == "linux":
        # The loader has read it already, so this process keeps finding what is bundled.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    # A worker would otherwise count on inheriting that path.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    sys.exit(main())
