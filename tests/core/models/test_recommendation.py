from types import SimpleNamespace

import psutil
import pytest

from pagelens.models import catalogue, hardware, recommendation
from pagelens.models.hardware import Gpu


def machine(monkeypatch, gpu=None, cores=2, memory_gb=8):
    monkeypatch.setattr(hardware, "find_gpu", lambda: gpu)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: cores)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=memory_gb * 2**30))


@pytest.mark.parametrize(
    ("gpu", "asks", "commercial", "other"),
    [
        (None, False, "SmolVLM-500M", "SmolVLM-500M"),
        (Gpu("Card", 24, problem="No CUDA."), False, "SmolVLM-500M", "SmolVLM-500M"),
        (Gpu("Card", 2), False, "SmolVLM-500M", "SmolVLM-500M"),
        (Gpu("Card", 3.9), False, "Qwen3.5-2B", "Qwen3.5-2B"),
        (Gpu("Card", 5.7), True, "Qwen3.5-4B", "URaG-3B"),
        (Gpu("Card", 9.8), True, "Qwen3-VL-8B", "Qwen3-VL-8B"),
        (Gpu("Card", 23.6), True, "Qwen3.5-9B", "Qwen3.5-9B"),
    ],
)
def test_the_strongest_permitted_reader_that_fits(monkeypatch, gpu, asks, commercial, other):
    machine(monkeypatch, gpu)
    assert recommendation.asks_about_use() == asks
    assert [recommendation.recommended(use).name for use in (True, False)] == [commercial, other]
    assert all(entry.commercial_use for entry in recommendation.for_gpu(commercial=True))


@pytest.mark.parametrize(
    ("gpu", "cores", "memory_gb", "offered"),
    [
        (None, 8, 14.9, True),
        (Gpu("Card", 2), 6, 32, True),
        (Gpu("Card", 8), 8, 32, False),
        (None, 4, 32, False),
        (None, None, 32, False),
        (None, 16, 8, False),
    ],
)
def test_a_strong_processor_is_offered_a_2b_reader(monkeypatch, gpu, cores, memory_gb, offered):
    machine(monkeypatch, gpu, cores, memory_gb)
    assert recommendation.cpu_offer() == (catalogue.find("Qwen3-VL-2B") if offered else None)
    assert hardware.default_model(None).name == "SmolVLM-500M"


def test_each_entry_says_what_it_lacks():
    assert catalogue.find("URaG-3B").cautions == [
        "Pagelens has never been run on its real weights."
    ]
    assert "training-free" in catalogue.find("Qwen/Qwen3.5-4B").cautions[0]
    assert [entry.name for entry in catalogue.entries() if entry.has_been_run] == ["SmolVLM-500M"]
