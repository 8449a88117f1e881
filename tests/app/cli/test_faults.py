"""Faults, caused for real, in processes of their own."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

from pagelens.api import Library
from pagelens_app.cli.output import result_json
from tests.engines import FACTS, command, filler
from tests.pdfs import scanned_pdf, text_pdf

STAFF = "How many people did the company employ?"
PAGES = 40


@pytest.fixture
def search(tiny_settings, tmp_path, monkeypatch):
    """The words of a search command, and the evidence that an undisturbed run gives."""
    path = text_pdf(tmp_path / "a.pdf", [*FACTS, *filler(PAGES - len(FACTS))])
    with monkeypatch.context() as patch:
        patch.setenv("PAGELENS_HOME", str(tmp_path / "undisturbed"))
        with Library(tiny_settings).open(path) as documents:
            clean = json.loads(result_json(documents.search(STAFF)))["evidence"]
    options = ["--model", tiny_settings.model, "--device", "cpu", "--precision", "fp32"]
    return ["search", path, "-q", STAFF, "--json", "--image-detail", "low", *options], clean


def result_of(process):
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    return json.loads(out)


def test_kill_9_at_random_moments_then_two_instances_at_once(search, pagelens_home):
    words, clean = search
    chance, stored = random.Random(0), 0
    # A page has five files: words, terms, image tokens, vectors, and last its joint state.
    for low, high in [(1, PAGES), (PAGES, 3 * PAGES), (4 * PAGES, 4.5 * PAGES)]:
        process, target = command(*words), max(stored + 1, chance.uniform(low, high))
        while stored < target:
            assert process.poll() is None, process.communicate()
            time.sleep(0.002)
            stored = len(list(pagelens_home.glob("index/*/*")))
        process.kill()
        process.communicate()
    assert len(list(pagelens_home.glob("index/*/0-*"))) < PAGES

    instances = [command(*words), command(*words)]
    assert [result_of(process)["evidence"] for process in instances] == [clean, clean]


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_disk_that_takes_no_more_costs_only_the_saving(search, pagelens_home):
    import resource

    words, clean = search
    process = command(
        *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2)
    )
    result = result_of(process)
    assert result["evidence"] == clean
    assert "could not be saved" in result["notes"][-1]
    assert not list(pagelens_home.glob("index/*/.*"))


WATCHER = """
import os, socket, sys

def watch(event, arguments):
    is_local = event == "socket.connect" and arguments[0].family == getattr(socket, "AF_UNIX", None)
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and not is_local:
        record(f"{event} {arguments[-1] if event != 'socket.getaddrinfo' else arguments[0]}")
        raise OSError("no network in this test")

def record(line):
    with open(os.environ["WATCHED"], "a") as file:
        file.write(line + "\\n")

record("started " + sys.orig_argv[-1])
sys.addaudithook(watch)
"""

SCRIPT = """
import sys
import pagelens

scan, tiny_model = sys.argv[1:]
print(pagelens.open(scan).ask("How many people did the company employ?").answer)
print(pagelens.open(scan, model=tiny_model, precision="nf4").ask("Who?").status)
import pagelens.training.joint  # Last, since its guard would stand in for that of loading.
"""


def test_no_process_opens_a_connection_from_a_script_without_a_main_guard(
    tmp_path, cpu_models, tiny_model, with_ocr
):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    (tmp_path / "script.py").write_text(SCRIPT)
    scan, watched = scanned_pdf(tmp_path / "scan.pdf", FACTS[1:2]), tmp_path / "watched"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "WATCHED": str(watched)}
    script = [sys.executable, tmp_path / "script.py", scan, tiny_model]
    done = subprocess.run(script, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert "1,430" in done.stdout
    lines = watched.read_text().splitlines()
    assert {"started pagelens.pdf.service", "started pagelens.ocr.service"} <= set(lines)
    assert [line for line in lines if not line.startswith("started")] == []

    # The watcher itself must be able to see one.
    dial = "import socket; socket.socket().connect(('127.0.0.1', 9))"
    subprocess.run([sys.executable, "-c", dial], env=environment, capture_output=True)
    assert "socket.connect" in watched.read_text()
