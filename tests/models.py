"""The real models that tests run, downloaded on a machine that lacks them."""

import pytest

from pagelens.models import catalogue, downloads


@pytest.fixture(scope="session")
def cpu_models():
    """The CPU default's catalogue entry, with everything that it needs present."""
    entry = catalogue.find("SmolVLM-500M")
    for model in catalogue.downloads_for(entry):
        downloads.download(model)
    return entry
