import contextlib
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pagelens.errors import StoppedError
from pagelens.workers import worker as worker_module
from pagelens.workers.worker import OverrunError, Worker, WorkerError
from tests import pdfs


@pytest.fixture
def worker():
    """`eval` in the worker runs whatever a test needs."""
    with contextlib.closing(Worker("builtins", idle_s=60)) as worker:
        yield worker


def run(worker, expression, limit_s=60, stop=None):
    return worker.call("eval", expression, {}, limit_s=limit_s, stop=stop)


def has_ended(pid):
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_each_thread_gets_its_own_reply(worker):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda n: run(worker, f"{n} * 2"), range(100)))
    assert replies == list(range(0, 200, 2))


def test_what_a_library_prints_reaches_the_log_and_not_stdout(worker, capfd, caplog):
    caplog.set_level("INFO")
    assert run(worker, "__import__('os').write(1, b'repairing\\n')") == 10
    worker.close()
    assert capfd.readouterr() == ("", "")
    assert "repairing" in caplog.text


def test_telemetry_is_off(worker):
    assert run(worker, "__import__('os').environ['ORT_DISABLE_TELEMETRY']") == "1"


@pytest.mark.parametrize(
    ("expression", "error", "reason"),
    [
        ("sum(range(10**15))", OverrunError, "took too long"),
        ("__import__('ctypes').string_at(0)", WorkerError, "crashed|met an error"),
        ("1 / 0", WorkerError, "met an error"),
    ],
)
def test_a_failure_costs_only_its_call(worker, expression, error, reason):
    with pytest.raises(error, match=reason):
        run(worker, expression, limit_s=1 if error is OverrunError else 60)
    assert run(worker, "6 * 7") == 42


def test_a_call_that_eats_memory_is_ended(worker, monkeypatch):
    monkeypatch.setattr(worker_module, "_MEMORY_LIMIT", 100 << 20)
    with pytest.raises(OverrunError, match="memory"):
        run(worker, "[b'x' * 200_000_000, __import__('time').sleep(30)]")


def test_a_killed_worker_loses_no_call(worker):
    run(worker, "0")
    killer = threading.Timer(0.2, psutil.Process(worker.pid).kill)
    killer.start()
    assert run(worker, "__import__('time').sleep(0.6) or 'done'") == "done"
    killer.join()


def test_a_stopped_call_does_not_give_its_reply_to_the_next(worker):
    run(worker, "0")
    pid, stop = worker.pid, threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(StoppedError):
        run(worker, "__import__('time').sleep(1) or 'first'", stop=stop)
    assert run(worker, "'second'") == "second"
    assert worker.pid == pid


def test_closing_ends_a_running_call_and_leaves_nothing_behind(worker):
    threads = set(threading.enumerate())
    run(worker, "0")
    pid, closer = worker.pid, threading.Timer(0.2, worker.close)
    closer.start()
    with pytest.raises(StoppedError):
        run(worker, "sum(range(10**15))")
    closer.join()
    assert has_ended(pid)
    assert set(threading.enumerate()) <= threads


def test_an_idle_worker_ends_and_starts_again():
    with contextlib.closing(Worker("os", idle_s=0.1)) as worker:
        first = worker.call("getpid", limit_s=60)
        assert has_ended(first)
        assert worker.call("getpid", limit_s=60) not in (first, os.getpid())


@pytest.mark.parametrize("last_call", ["0", "sum(range(10**15))"], ids=["idle", "hung"])
def test_a_worker_dies_with_its_parent(last_call):
    script = (
        "import os, time; from pagelens.workers.worker import Worker\n"
        "worker = Worker('builtins', 60); worker.call('abs', 0, limit_s=60); print(worker.pid)\n"
        f"worker.tell('eval', {last_call!r}, {{}}, limit_s=1); time.sleep(0.3); os._exit(9)"
    )
    pid = subprocess.run([sys.executable, "-uc", script], capture_output=True).stdout
    assert has_ended(int(pid))


def test_a_script_needs_no_main_guard_and_loads_no_native_reader(tmp_path):
    pdfs.text_pdf(tmp_path / "a.pdf", ["Hello there"])
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "pymupdf.py").write_text("raise SystemExit('a file of the user')")
    (tmp_path / "script.py").write_text(
        "import sys, pagelens.index.transcript\n"
        "from pagelens.pdf.document import Document\n"
        "print(Document('../a.pdf').read(0).words[0].text)\n"
        "print({'pymupdf', 'cv2', 'torch', 'onnxruntime'} & set(sys.modules))"
    )
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, cwd=tmp_path / "work", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("Hello\nset()\n", "")
