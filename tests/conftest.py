import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.engines", "tests.models"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
if "PYTEST_XDIST_WORKER" in os.environ:
    # torch's threads spin while they wait, and would starve the other worker.
    os.environ["OMP_NUM_THREADS"] = "1"

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def pagelens_home(tmp_path, monkeypatch):
    """No test sees the user's index, conversations or settings, or another test's."""
    monkeypatch.setenv("PAGELENS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public measuring data is not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def ocr_models_folder():
    from tests import ocr_models

    return ocr_models.cached_folder()


@pytest.fixture
def with_ocr(ocr_models_folder, monkeypatch):
    monkeypatch.setenv("PAGELENS_OCR_MODELS", str(ocr_models_folder))
