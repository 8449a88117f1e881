import io

import pytest

from pagelens.errors import InputError
from pagelens.models import downloads, fetching
from tests import hub_server


@pytest.fixture
def models(monkeypatch, tmp_path):
    with hub_server.serving(monkeypatch, tmp_path / "cache") as hub:
        yield [
            hub.add("acme/free", {"a": b"1"}),
            hub.add("acme/research", {"a": b"2"}, licence="Research", commercial_use=False),
        ]


def type_in(monkeypatch, text, terminal=True):
    stdin = io.StringIO(text)
    stdin.isatty = lambda: terminal
    monkeypatch.setattr("sys.stdin", stdin)


def test_a_missing_model_is_announced_on_stderr_once(models, capsys):
    fetching.ensure(models[:1], accept_licence=False)
    out, err = capsys.readouterr()
    assert (out, downloads.missing(models)) == ("", models[1:])
    assert "acme/free (1 MB, MIT)" in err
    fetching.ensure(models[:1], accept_licence=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("typed", "terminal"), [("\n", True), ("no\n", True), ("y\n", False)])
def test_nothing_is_fetched_without_a_yes_to_the_licence(models, monkeypatch, typed, terminal):
    type_in(monkeypatch, typed, terminal)
    with pytest.raises(InputError, match="--accept-licence"):
        fetching.ensure(models, accept_licence=False)
    assert downloads.missing(models) == models


@pytest.mark.parametrize(("typed", "option"), [("Yes\n", False), ("", True)])
def test_a_yes_or_the_option_accepts_the_licence(models, monkeypatch, typed, option):
    type_in(monkeypatch, typed)
    fetching.ensure(models, accept_licence=option)
    assert downloads.missing(models) == []
