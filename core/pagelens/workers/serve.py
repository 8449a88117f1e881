"""A worker process: calls a module's functions for its parent until the pipe closes."""

import faulthandler
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import BinaryIO

from pagelens.errors import PagelensError


def serve(module_name: str) -> None:
    # Ctrl+C in a terminal reaches every process, and is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print to stdout, so replies get a descriptor that they know nothing of.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    pipe = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    while True:
        function, arguments, limit_s = requests.get()
        # C code that hangs with the GIL held keeps `_listen` from seeing the parent die.
        # This timer needs no GIL.
        faulthandler.dump_traceback_later(2 * limit_s, exit=True)
        try:
            reply = "result", getattr(importlib.import_module(module_name), function)(*arguments)
        except PagelensError as error:
            reply = "expected", error
        except Exception:
            reply = "unexpected", traceback.format_exc()
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        del reply, arguments


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue) -> None:
    try:
        while True:
            requests.put(pickle.load(pipe))
    except EOFError:
        pass  # The parent has finished, or has gone.
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
