import argparse
import json

import pytest

from pagelens import model_check
from pagelens.errors import PagelensError
from pagelens_app.cli import models_command, options
from tests import tiny_backbones


def check(*words):
    parser = argparse.ArgumentParser()
    models_command.add_arguments(parser)
    models_command.run(parser.parse_args(["check", *words]))


def test_the_cpu_default_passes(library, monkeypatch, capsys):
    monkeypatch.setattr(options, "open_library", lambda _: library)
    check()
    printed = capsys.readouterr()
    assert "(from the image alone) 'Kestrel" in printed.out
    assert "SmolVLM-500M works here" in printed.err


def test_random_weights_fail(tmp_path, cpu_models, capsys, monkeypatch):
    monkeypatch.setattr(model_check, "_KNOWN", model_check._KNOWN[:1])
    tiny_backbones.save("internvl", tmp_path)
    with pytest.raises(PagelensError, match=r"failed the check: 0 of 2"):
        check(str(tmp_path), "--device", "cpu", "--precision", "fp32", "--json")
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [result["is_right"] for result in results if result["from_image"]] == [False]
