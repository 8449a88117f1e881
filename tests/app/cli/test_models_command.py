import argparse
import json

import pytest

from pagelens.errors import DownloadError, InputError
from pagelens.models import catalogue, hardware
from pagelens.ocr import scripts
from pagelens_app.cli import models_command
from tests import hub_server


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    monkeypatch.delenv("PAGELENS_OCR_MODELS", raising=False)
    with hub_server.serving(monkeypatch, tmp_path / "cache") as hub:
        readers = [catalogue.downloads_for(entry) for entry in catalogue.entries()]
        encoder = [catalogue.helper("ocr_encoder")]
        for parts in (*readers, encoder, *map(scripts.downloads_for, scripts.SCRIPTS)):
            for part in parts:
                hub.stand_in_for(part, size=100)
        yield hub


@pytest.fixture
def models(capsys):
    def run(*arguments):
        parser = argparse.ArgumentParser()
        models_command.add_arguments(parser)
        models_command.run(parser.parse_args(arguments))
        return capsys.readouterr().out

    return run


def having(models, field):
    return {row["name"] for row in map(json.loads, models("--json").splitlines()) if row[field]}


def test_the_list_says_what_suits_this_machine_without_a_request(models, hub, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    lines = {line.split()[0]: " ".join(line.split()) for line in models().splitlines()}
    assert "GB no needs GPU" in lines["URaG-3B"]
    assert "non-commercial" in lines["URaG-3B"]
    assert "GB no default" in lines["SmolVLM-500M"]
    assert "MB no runs" in lines["ocr-korean"]
    assert lines["Qwen3.5-4B"].startswith("Qwen3.5-4B * + 9.4 GB")
    assert "Never run on its real weights" in lines["*"]
    assert "*" not in lines["SmolVLM-500M"]
    assert hub.requests == []


def test_a_gpu_changes_the_default(models, monkeypatch):
    monkeypatch.setattr(hardware, "find_gpu", lambda: hardware.Gpu("Card", 8))
    assert having(models, "default") == {"URaG-3B", "ocr"}
    assert "Strongest here with --use commercial: Qwen3.5-4B." in models()
    models("--use", "commercial")
    assert having(models, "default") == {"Qwen3.5-4B", "ocr"}
    models("download", "--device", "cpu", "--ocr-script", "greek")
    assert having(models, "present") == {"SmolVLM-500M", "ocr-greek"}


def test_download_alone_fetches_the_default_and_ocr(models):
    assert models("download") == ""
    assert having(models, "present") == {"SmolVLM-500M", "ocr"}


def test_removing_a_model_keeps_the_parts_that_another_needs(models, tmp_path):
    models("download", "shiyx1/URaG-3B", "smolvlm-500m", "ocr", "ocr-greek", "--accept-licence")
    models("remove", "SmolVLM-500M", "ocr")
    assert having(models, "present") == {"URaG-3B", "ocr-greek"}
    models("remove", "URaG-3B", "ocr-greek")
    assert list((tmp_path / "cache").glob("models--*")) == []


def test_ocr_models_in_a_chosen_folder_are_present_and_never_deleted(
    models, hub, monkeypatch, tmp_path
):
    for network in scripts.networks_for("default"):
        (tmp_path / network.name).mkdir()
        for name in network.download.files:
            (tmp_path / network.name / name).touch()
    monkeypatch.setenv("PAGELENS_OCR_MODELS", str(tmp_path))
    models("download", "ocr")
    models("remove", "ocr")
    assert (having(models, "present"), hub.requests) == ({"ocr"}, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["download", "ocr", "gpt"], "no model called gpt"),
        (["download", "URaG-3B"], "--accept-licence"),
        (["remove"], "Name the model"),
    ],
)
def test_unusable_arguments_fetch_nothing(models, hub, arguments, message):
    with pytest.raises(InputError, match=message):
        models(*arguments)
    assert hub.requests == []


def test_a_failed_download_leaves_the_model_absent(models, hub):
    hub.status = 500
    with pytest.raises(DownloadError):
        models("download")
    assert having(models, "present") == set()
