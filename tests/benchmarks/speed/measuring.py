"""Runs each contender in a process of its own, so that its memory and threads are its own."""

import contextlib
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

import psutil

from tests import ocr_models


class Measured(NamedTuple):
    seconds: float
    peak_gb: float
    """Resident memory, summed over the process and its children."""
    output: Any


def measured(*command, env=None):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            list(map(str, command)), env=os.environ | (env or {}), stdout=out, stderr=err
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(one.memory_info().rss for one in [root, *root.children()]))
                process.wait(0.25)
        seconds = time.perf_counter() - start
        out.seek(0), err.seek(0)
        assert process.returncode == 0, err.read()
        return Measured(seconds, peak / 1e9, out.read())


def environment(home):
    return {
        "PAGELENS_HOME": str(home),
        "PAGELENS_OCR_MODELS": str(ocr_models.cached_folder()),
        "ORT_DISABLE_TELEMETRY": "1",
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
    }


def pagelens(*words, env):
    return measured(sys.executable, "-m", "pagelens_app", *words, env=env)


def apart(function, *arguments, env=None):
    """Call a function in a new process. Arguments and result pass as JSON."""
    call = json.dumps([function.__module__, function.__name__, arguments], default=str)
    run = measured(sys.executable, "-m", __name__, call, env=env)
    return run._replace(output=json.loads(run.output.splitlines()[-1]))


def seconds_of(work, repeats=1):
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(titles, rows):
    for row in (titles, ["---"] * len(titles), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


if __name__ == "__main__":
    module, name, values = json.loads(sys.argv[1])
    print(json.dumps(getattr(importlib.import_module(module), name)(*values)))
