"""No test machine is sure to have a card, so the cards here are described, not real."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from pagelens.errors import InputError
from pagelens.models import hardware, stated_use
from pagelens.models.hardware import Gpu
from pagelens.settings import Settings

MODERN = Gpu("RTX 3060 Laptop", 5.7, has_bf16=True)
OLD = Gpu("GTX 1080", 8.0)
SMALL = Gpu("GTX 1650", 4.0)
UNUSABLE = Gpu("RTX 4090", 24.0, problem="The RTX 4090 is not used.")


def machine(monkeypatch, gpu, cpu_bf16=False):
    monkeypatch.setattr(hardware, "find_gpu", lambda: gpu)
    monkeypatch.setattr(hardware, "cpu_has_bf16", lambda: cpu_bf16)
    monkeypatch.setattr(hardware, "is_x86", lambda: True)


@pytest.mark.parametrize(
    ("gpu", "cpu_bf16", "settings", "expected"),
    [
        (None, False, {}, "cpu int8 fp32 SmolVLM-500M"),
        (None, True, {}, "cpu int8 bf16 SmolVLM-500M"),
        (None, True, {"precision": "fp32"}, "cpu fp32 fp32 SmolVLM-500M"),
        (None, False, {"precision": "nf4", "model": "urag-3b"}, "cpu nf4 fp32 URaG-3B"),
        (MODERN, False, {}, "cuda nf4 bf16 URaG-3B"),
        (MODERN, False, {"device": "cpu"}, "cpu int8 fp32 SmolVLM-500M"),
        (OLD, True, {}, "cuda nf4 fp16 URaG-3B"),
        (OLD, True, {"precision": "bf16"}, "cuda fp16 fp16 URaG-3B"),
        (SMALL, False, {}, "cpu int8 fp32 SmolVLM-500M"),
        (SMALL, False, {"device": "cuda"}, "cuda nf4 fp16 SmolVLM-500M"),
        (UNUSABLE, False, {}, "cpu int8 fp32 SmolVLM-500M"),
    ],
)
def test_auto_resolves_to_what_the_machine_has(monkeypatch, gpu, cpu_bf16, settings, expected):
    machine(monkeypatch, gpu, cpu_bf16)
    found = hardware.detect(Settings(**settings))
    entry = hardware.choose_model(Settings(**settings))
    assert f"{found.device} {found.precision} {found.dtype_name} {entry.name}" == expected


@pytest.mark.parametrize(
    ("gpu", "note"),
    [
        (None, None),
        (MODERN, None),
        (UNUSABLE, UNUSABLE.problem),
        (SMALL, "The GTX 1650 is not used: it has 4 GB of memory, and URaG-3B needs 6 GB."),
    ],
)
def test_an_unused_gpu_is_explained(monkeypatch, gpu, note):
    machine(monkeypatch, gpu)
    assert hardware.detect(Settings()).gpu_note == note


@pytest.mark.parametrize(("gpu", "message"), [(None, "no NVIDIA GPU"), (UNUSABLE, "is not used")])
def test_asking_for_cuda_without_it_is_refused(monkeypatch, gpu, message):
    machine(monkeypatch, gpu)
    with pytest.raises(InputError, match=message):
        hardware.detect(Settings(device="cuda"))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in driver is a shell script")
@pytest.mark.parametrize(
    ("cuda", "capability", "frozen", "advice"),
    [
        (None, None, False, "install a CUDA build"),
        (None, None, True, "CPU variant of Pagelens"),
        ("13.0", None, False, "update NVIDIA's driver"),
        ("13.0", (6, 1), False, "install a build for an earlier CUDA"),
        ("13.0", (6, 1), True, "with pip and a build for an earlier CUDA"),
    ],
)
def test_a_card_that_torch_cannot_use_comes_with_advice(
    monkeypatch, tmp_path, cuda, capability, frozen, advice
):
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Card, 8192'\n")
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    major, minor = capability or (0, 0)
    card = SimpleNamespace(name="Card", total_memory=8 << 30, major=major, minor=minor)
    torch_cuda = SimpleNamespace(
        is_available=lambda: capability is not None,
        get_device_properties=lambda _: card,
        get_arch_list=lambda: ["sm_75", "sm_90a", "compute_120"],
    )
    torch = SimpleNamespace(cuda=torch_cuda, version=SimpleNamespace(cuda=cuda))
    monkeypatch.setitem(sys.modules, "torch", torch)
    gpu = hardware.find_gpu.__wrapped__()
    assert (gpu.name, gpu.gb) == ("Card", 8.0)
    assert advice in gpu.problem


def test_choosing_without_a_gpu_leaves_torch_unloaded():
    if hardware.find_gpu() or Path("/dev/dxg").exists():
        pytest.skip("this machine may have a GPU")
    script = (
        "import sys; from pagelens.models import hardware as h; "
        "print(h.choose_model(h.Settings()).name, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["SmolVLM-500M", "False"]


def test_int8_is_only_for_x86_processors(monkeypatch):
    machine(monkeypatch, MODERN)
    with pytest.raises(InputError, match="int8 is for a CPU"):
        hardware.detect(Settings(precision="int8"))
    monkeypatch.setattr(hardware, "is_x86", lambda: False)
    assert hardware.detect(Settings(device="cpu")).precision == "fp32"


@pytest.mark.parametrize(
    ("gpu", "commercial", "expected"),
    [
        (MODERN, True, "cuda Qwen3.5-4B"),
        (MODERN, False, "cuda URaG-3B"),
        (SMALL, True, "cuda Qwen3.5-2B"),
        (Gpu("GT 1030", 2.0), True, "cpu SmolVLM-500M"),
        (None, False, "cpu SmolVLM-500M"),
    ],
)
def test_the_default_follows_the_stated_use(monkeypatch, gpu, commercial, expected):
    machine(monkeypatch, gpu)
    stated_use.state(commercial)
    device, entry = hardware.detect(Settings()).device, hardware.choose_model(Settings())
    assert f"{device} {entry.name}" == expected


def test_nf4_is_refused_on_an_apple_gpu(monkeypatch):
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    with pytest.raises(InputError, match="not for an Apple GPU"):
        hardware.detect(Settings(device="mps", precision="nf4"))
