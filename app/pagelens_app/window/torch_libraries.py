"""On Windows, loads torch's base library before Qt does its own.

Qt brings an older C++ runtime, after which torch's DLLs can fail to initialise. Importing torch
itself would keep the window from showing for seconds.
"""

import ctypes
import importlib.util
import logging
from pathlib import Path

log = logging.getLogger(__name__)


def preload(name: str = "c10.dll") -> None:
    torch = importlib.util.find_spec("torch")
    if torch is None or torch.origin is None:
        return
    try:
        ctypes.CDLL(str(Path(torch.origin).with_name("lib") / name))
    except OSError:
        # If it matters, loading the model will fail and say so in the window.
        log.exception("Could not preload %s", name)
