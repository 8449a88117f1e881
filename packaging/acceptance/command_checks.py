"""Each of the app's commands, once, on as little as will show that nothing was left out of it."""

import os
import pickle
import subprocess
import sys

import documents
from documents import SCAN, TEXT
from installation import Installation, wait_for

from pagelens import workers
from pagelens.models import catalogue

# Other readers are too large to run here, but a part of theirs that is missing fails to import.
_IMPORT_EVERYTHING = """
import importlib, logging, pkgutil, transformers
from pagelens.models import catalogue, checkpoint

logging.disable(logging.WARNING)
checkpoint.import_bitsandbytes_offline()
for package in map(importlib.import_module, ("pagelens", "pagelens_app")):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
for entry in catalogue.entries():
    transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING[transformers.CONFIG_MAPPING[entry.model_type]]
"""


def start(app: Installation) -> None:
    """Needs no model: the window opens, takes a file from a second launch, and workers run."""
    documents.write(app.documents)
    assert app.run("--version").startswith("Pagelens ")
    for part in ("Python", "pagelens", "torch", "pymupdf"):
        assert list(app.app.glob(f"**/licences/{part}/*")), f"{part}'s licence is missing."
    assert TEXT.answer in app.records("text", TEXT.name)[TEXT.page - 1]["text"]
    _call_worker(app, "builtins", "exec", _IMPORT_EVERYTHING, {})
    if sys.platform == "linux":
        app.environment["QT_QPA_PLATFORM"] = "offscreen"
    with app.start() as window:
        try:
            wait_for("the window", lambda: list(app.data.glob("inbox-*/lock")), 120)
            # It would never return if it opened a window of its own.
            app.run(TEXT.name)
            assert window.poll() is None, "The window has closed."
        finally:
            window.terminate()
            app.environment.pop("QT_QPA_PLATFORM", None)


def commands(app: Installation) -> None:
    documents.write(app.documents)
    app.provide_models()
    assert any(record["present"] for record in app.records("models"))
    assert "margin" in app.run("glossary")
    assert "Passengers" in app.run("tables", "sample.pdf", "--pages", "3")
    page = app.records("text", SCAN.name)[SCAN.page - 1]
    assert page["source"] == "ocr" and SCAN.answer in page["text"], page
    app.run("index", TEXT.name)
    (found,) = app.records("search", TEXT.name, "-q", TEXT.question)
    assert found["evidence"][0]["page"] == TEXT.page, found
    (reply,) = app.records("ask", SCAN.name, "-q", SCAN.question)
    assert SCAN.answer in reply["answer"] and reply["evidence"][0]["boxes"], reply
    grid = ("grid", TEXT.name, "--questions", documents.QUESTIONS, "--out", "grid.xlsx")
    assert TEXT.answer in app.records(*grid)[0]["answer"]
    assert (app.documents / "grid.xlsx").exists()
    app.run("eval", documents.SAMPLES, "--documents", ".", "--out", "eval")
    assert TEXT.answer in (app.documents / "eval" / "results.jsonl").read_text("utf-8")
    if sys.platform == "linux":
        entry = app.home / ".local/share/applications/pagelens.desktop"
        app.run("launcher", "install")
        assert f'Exec="{app.executable}" %F' in entry.read_text("utf-8")
        app.run("launcher", "remove")
        assert not entry.exists()
        inherited = _call_worker(app, "subprocess", "check_output", ["/usr/bin/env"])
        assert os.fsencode(app.app / "_internal") not in inherited, inherited


def training(app: Installation) -> None:
    documents.write(app.documents)
    app.provide_models([catalogue.helper("ocr_encoder")])
    data = (documents.SAMPLES, "--documents", ".")
    app.run("analyze", *data, "--out", "layers")
    assert list((app.documents / "layers").glob("*.png"))
    for stage in ("retrieval", "joint", "ocr"):
        app.run("train", stage, *data, "--out", stage, "--steps", "1", "--batch-size", "1")
        assert list((app.documents / stage).glob("*.safetensors"))


def _call_worker(app: Installation, module: str, function: str, *arguments: object) -> bytes:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with app.start(*workers.PYTHON_OPTIONS, module, **pipes) as worker:
        assert worker.stdin and worker.stdout
        pickle.dump((function, arguments, 300), worker.stdin)
        worker.stdin.flush()
        kind, value = pickle.load(worker.stdout)
    assert kind == "result", value
    return value
