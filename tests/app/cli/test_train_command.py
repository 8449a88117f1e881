"""`pagelens train` and `pagelens analyze`, as a user runs them."""

import json
import socket

import filelock
import pytest
import torch
from PIL import Image

from pagelens.models import qwen_vl
from pagelens_app.cli.main import main
from tests import hub_server
from tests.engines import command
from tests.trainings import metrics, weights_in, write_questions


@pytest.fixture
def words(tmp_path, tiny_model):
    """What follows the name of either command."""
    questions = write_questions(tmp_path)
    return [questions, "--documents", tmp_path, "--model", tiny_model, "--device", "cpu"]


def pagelens(*words):
    return main(list(map(str, words)))


def test_two_processes_train_what_one_does_and_search_accepts_it(words, tmp_path, capsys):
    train = ["train", "retrieval", *words, "--page-tokens", "words", "--precision", "fp32"]
    train += ["--steps", "8", "--batch-size", "3", "--learning-rate", "1e-3", "--out"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    one, two = tmp_path / "one", tmp_path / "two"
    with pytest.MonkeyPatch.context() as patch, hub_server.serving(patch, tmp_path / "hub") as hub:
        processes = [command(*train, two, env=group | {"RANK": n, "LOCAL_RANK": n}) for n in "01"]
        try:
            assert pagelens(*train, one) == 0
            said = [process.communicate(timeout=600)[1] for process in processes]
        finally:
            for process in processes:
                process.kill()
    assert hub.requests == []
    assert [process.returncode for process in processes] == [0, 0], said
    assert ["Step 8 of 8" in lines for lines in said] == [True, False]
    for name in ("loss", "gradient_norm"):
        assert metrics(two, name) == pytest.approx(metrics(one, name), rel=1e-2)
    torch.testing.assert_close(weights_in(two), weights_in(one), atol=1e-3, rtol=0)

    capsys.readouterr()
    search = ["search", tmp_path / "facts.pdf", "-q", "How long is the warranty?", "--json"]
    assert pagelens(*search, "--model", two, "--device", "cpu", "--reference") == 0
    assert json.loads(capsys.readouterr().out)["evidence"][0]["page"] == 4


def test_page_images_train_as_one_document(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setitem(qwen_vl._TOKENS_A_PAGE, "standard", 12)
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (200, 260), colour).save(tmp_path / f"{colour}.jpg")
    record = {"question": "Which is green?", "answers": ["this"], "answer_page_idx": 1}
    record["page_ids"] = ["red", "green", "blue"]
    (tmp_path / "mp.json").write_text(json.dumps({"data": [record]}))
    train = ["train", "retrieval", tmp_path / "mp.json", "--documents", tmp_path, "--steps", "4"]
    out = tmp_path / "out"
    train += ["--model", tiny_model, "--device", "cpu", "--batch-size", "1"]
    assert pagelens(*train, "--out", out) == 0
    assert metrics(out)[-1] < metrics(out)[0]


@pytest.mark.parametrize(
    ("extra", "complaint"),
    [
        (["--steps", "0"], "--steps must be"),
        (["--learning-rate", "nan"], "--learning-rate must be"),
        (["--layer", "0"], "--layer must be"),
        (["--layer", "9"], "cannot retrieve after layer 9"),
        (["--layer", "2", "--head", "current"], "need a new head"),
        (["--out", "{tmp}"], "holds other files"),
        (["--out", "{tmp}/facts.pdf"], "holds other files"),
        (["--documents", "{tmp}/home"], "lacks facts.pdf"),
    ],
)
def test_bad_input_gets_one_sentence(words, tmp_path, capsys, extra, complaint):
    (tmp_path / "home").mkdir(exist_ok=True)
    extra = [word.format(tmp=tmp_path) for word in extra]
    assert pagelens("train", "retrieval", *words, "--out", tmp_path / "out", *extra) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert complaint in said


def test_a_folder_that_is_busy_foreign_or_damaged_is_left_alone(words, tmp_path, capsys):
    out = tmp_path / "out"
    with filelock.FileLock(out / ".lock"):
        assert pagelens("train", "joint", *words, "--out", out) == 2
    assert "Another training run" in capsys.readouterr().err
    (out / "metrics.jsonl").write_text('{"loss": 1}\n{"loss": 2}\n')
    assert pagelens("train", "joint", *words, "--out", out) == 2
    assert "holds other files" in capsys.readouterr().err
    (out / "resume.safetensors").write_text("cut short")
    assert pagelens("train", "joint", *words, "--out", out) == 2
    assert "is damaged" in capsys.readouterr().err
    assert metrics(out) == [1, 2]


def test_analyze_draws_every_layer_and_picks_one(words, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(qwen_vl._TOKENS_A_PAGE, "low", 12)
    assert pagelens("analyze", *words, "--out", tmp_path / "plots", "--limit", "2", "--json") == 0
    analysis = json.loads(capsys.readouterr().out)
    assert analysis == json.loads((tmp_path / "plots" / "layers.json").read_text())
    assert [layer["layer"] for layer in analysis["layers"]] == [*range(1, 10)]
    assert (analysis["questions"], analysis["chance_top_1"]) == (2, pytest.approx(100 / 7))
    assert 1 <= analysis["retrieval_layer"] <= 8
    with Image.open(tmp_path / "plots" / "layers.png") as plot:
        assert plot.width > 2 * plot.height
