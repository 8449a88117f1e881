import pytest

from tests.tiny_backbones import tiny

__all__ = ["tiny"]


@pytest.fixture(autouse=True)
def brief_fitting(monkeypatch):
    """A toy's head has few numbers to fit."""
    for name, value in {"_TEXTS": 2, "_SLIDES_ON_A_CPU": 1, "_COMMON_TOKENS": 500}.items():
        monkeypatch.setattr(f"pagelens.models.fitted_head.{name}", value)
