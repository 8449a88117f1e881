"""Loaded models and documents with known facts, for tests of whole questions."""

import os
import random
import subprocess
import sys

import pytest

from pagelens.api import Library
from pagelens.settings import Settings
from tests import tiny_urag
from tests.pdfs import text_pdf

FACTS = [
    "Harbour Lights Limited makes lanterns for lighthouses. It was founded in 1987 in Falmouth.",
    "The company employed 1,430 people at the end of 2023. Most of them work in the glass shop.",
    "Revenue was $48 million in 2023, up from $41 million in 2022. Exports went mainly to Norway.",
    "The warranty lasts seven years from delivery. It does not cover damage by lightning.",
    "To clean the lens, switch off the lamp. Wait until the glass is cold. Wipe it with a dry "
    "cotton cloth.",
    "Either party may end the service contract with ninety days of written notice.",
    "The canteen serves soup on Fridays. Visitors must sign the register at the gate.",
    "The brass foundry closed in March because the price of copper had doubled.",
]

_VOCABULARY = """anchor barley canvas dune ember fern gravel heron inlet juniper kelp lichen marsh
nettle oar pebble quay reed shingle tide umber vale willow yarrow"""


def filler(count, words=40):
    """Pages that all differ and say nothing."""
    chance, vocabulary = random.Random(count), _VOCABULARY.split()
    return [" ".join(chance.choices(vocabulary, k=words)).capitalize() + "." for _ in range(count)]


def command(*words, env=None, **options):
    """Start `pagelens` in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "pagelens_app", *map(str, words)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def scores(ranking):
    return [(evidence.page, evidence.score) for evidence in ranking.evidence]


@pytest.fixture(scope="session")
def facts_pdf(tmp_path_factory):
    return text_pdf(tmp_path_factory.mktemp("facts") / "facts.pdf", FACTS)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, cpu_models):
    return str(tiny_urag.tiny_model_folder(tmp_path_factory.mktemp("tiny") / "model"))


@pytest.fixture
def tiny_settings(tiny_model):
    return Settings(model=tiny_model, device="cpu", precision="fp32", image_detail="low")


@pytest.fixture(scope="session")
def _cpu_library(tmp_path_factory, cpu_models):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAGELENS_HOME", str(tmp_path_factory.mktemp("home")))
        return Library(Settings(model=cpu_models.name, device="cpu"))


@pytest.fixture
def library(_cpu_library):
    """The real CPU default, loaded once. Each test starts from the default settings."""
    _cpu_library.engine.configure(_cpu_library.settings)
    return _cpu_library


@pytest.fixture
def facts(library, facts_pdf):
    with library.open(facts_pdf) as documents:
        yield documents
