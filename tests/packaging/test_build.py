"""The build's decisions. packaging/acceptance tries the app that comes of them."""

import importlib
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from PIL import Image

from pagelens.models import catalogue

PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    monkeypatch.syspath_prepend(PACKAGING / "frozen")
    return importlib.import_module


@pytest.mark.parametrize(
    ("platform", "versions", "cpu", "cuda"),
    [
        ("linux", "2.14.1 2.13.0", None, "torch"),
        ("linux", "2.14.1 2.13.0+cpu 2.13.0", "torch==2.13.0+cpu", "torch!=2.13.0"),
        ("linux", "2.14.1+cpu 2.13.0+cpu 2.0.1+cpu.cxx11.abi", "torch==2.14.1+cpu", None),
        ("linux", "2.14.1+cu130 2.13.0+cu130", None, "torch==2.14.1+cu130"),
        ("win32", "2.14.1 2.13.0", "torch", None),
        ("win32", "2.14.1+cu130", None, "torch==2.14.1+cu130"),
        ("darwin", "2.14.1", "torch", None),
    ],
)
def test_each_variant_gets_its_own_build_of_torch_or_none(load, platform, versions, cpu, cuda):
    requirement = load("variants").requirement
    found = [requirement(variant, versions.split(), platform) for variant in ("cpu", "cuda")]
    assert found == [cpu, cuda]


def test_every_reader_s_architecture_is_bundled_and_most_others_are_not(load):
    kept, left = load("architectures").modules()
    for name in {entry.model_type for entry in catalogue.entries()} | {"llama", "t5"}:
        assert f"transformers.models.{name}.modeling_{name}" in kept
    assert "transformers.models.gpt2.tokenization_gpt2" in kept
    assert "transformers.models.whisper.modeling_whisper" in left
    assert sum(".modeling_" in name for name in kept) < 40


@pytest.mark.parametrize(("cuda", "kernels"), [(None, ["cpu"]), ("13.0", ["cpu", "cuda130"])])
def test_only_the_kernels_that_torch_can_use_are_bundled_and_no_link_dangles(load, cuda, kernels):
    entries = []
    for kind in ("cpu", "cuda128", "cuda130", "rocm72"):
        name = f"libbitsandbytes_{kind}.so"
        entries += [
            (f"bitsandbytes/{name}", name, "DATA"),
            (name, f"bitsandbytes/{name}", "SYMLINK"),
        ]
    entries.append(("libbitsandbytes_any.so", "libbitsandbytes_rocm72.so", "SYMLINK"))
    kept = [
        Path(path).stem.partition("_")[2] for path, _, _ in load("pruning").pruned(entries, cuda)
    ]
    assert kept == sorted(kernels * 2)


def test_the_links_inside_a_macos_framework_stay(load):
    entries = [
        ("QtCore.framework/Versions/A/QtCore", "QtCore", "DATA"),
        ("QtCore.framework/Versions/Current", "A", "SYMLINK"),
        ("QtCore.framework/QtCore", "Versions/Current/QtCore", "SYMLINK"),
    ]
    assert load("pruning").pruned(entries, None) == entries


@pytest.mark.parametrize(("platform", "kind"), [("win32", "ICO"), ("darwin", "ICNS")])
def test_the_icon_is_drawn_for_windows_and_macos(load, tmp_path, platform, kind):
    with Image.open(load("icons").write(tmp_path, platform)) as icon:
        assert icon.format == kind
        assert icon.width >= 256
        colour = icon.convert("RGBA").getpixel((icon.width // 8, icon.height // 2))
    assert colour == (0x24, 0x59, 0xD0, 255)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have installers")
def test_the_archive_keeps_links_and_modes_and_names_no_owner(load, tmp_path):
    app = tmp_path / "Pagelens"
    app.mkdir()
    (app / "pagelens").touch(0o700)
    (app / "link").symlink_to("pagelens")
    with tarfile.open(load("packing").pack(app, "1.0", "cpu")) as archive:
        assert archive.getmember("Pagelens/link").linkname == "pagelens"
        assert archive.getmember("Pagelens/pagelens").mode == 0o700
        assert {member.uname for member in archive} == {""}


def test_the_build_starts_with_nothing_but_python():
    command = [sys.executable, "-S", PACKAGING / "build.py", "--help"]
    assert "--torch-index" in subprocess.check_output(command, text=True)
