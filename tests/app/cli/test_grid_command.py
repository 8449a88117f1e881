import csv
import json

import pytest

from pagelens.api import Library
from pagelens.grids.visits import Visits
from pagelens_app.cli.main import main
from tests.engines import FACTS
from tests.pdfs import text_pdf

STAFF = "How many people did the company employ?"


@pytest.fixture
def grid(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def grid(*words):
        return main(["grid", *map(str, words)]), *capfd.readouterr()

    return grid


@pytest.fixture
def files(library, tmp_path, monkeypatch):
    engine = library.engine
    monkeypatch.setattr(Library, "engine", engine)
    (folder := tmp_path / "files").mkdir()
    text_pdf(folder / "a.pdf", FACTS[:2])
    text_pdf(folder / "b.pdf", [FACTS[1].replace("1,430", "2,575")])
    return folder


def test_the_same_command_carries_on_and_a_bad_file_stops_nothing(grid, files, monkeypatch):
    asked, answer = [], Visits.answer

    def interrupted(visits, transcripts, question):
        asked.append(transcripts[0].document.name)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return answer(visits, transcripts, question)

    monkeypatch.setattr(Visits, "answer", interrupted)
    (files / "a note.pdf").write_text("Not a PDF.")
    (files.parent / "q.csv").write_bytes(f"No;Question\r\n1;{STAFF}\r\n".encode("utf-16"))
    command = ("files", "--questions", "q.csv", "--out", "grid.csv", "--json")
    assert grid(*command)[:2] == (130, "")
    status, out, err = grid(*command)
    assert (status, asked) == (2, ["a.pdf", "b.pdf", "b.pdf"])
    assert err.splitlines()[-1].startswith("a note.pdf is not a PDF")
    bad, first, second = map(json.loads, out.splitlines())
    assert (bad["status"], bad["answer"], first["status"]) == ("unusable", None, "answered")
    assert (first["evidence"][0]["page"], second["document"]) == (2, str(files / "b.pdf"))
    with (files.parent / "grid.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row[STAFF].split()[0] for row in rows] == ["File", "1,430", "2,575"]
    assert [row["Q1 page"] for row in rows] == ["", "p. 2", "p. 1"]
    assert grid("--list")[:2] == (0, "")


def test_a_named_collection_is_kept_and_needs_no_model_to_be_read(grid, files, monkeypatch):
    assert grid("files/b.pdf", "typo.pdf", "-q", STAFF, "--collection", "Staff")[0] == 2
    monkeypatch.setattr(Library, "engine", None)
    assert grid("typo.pdf", "--collection", "Staff", "--remove")[0] == 0
    status, out, _ = grid("--collection", "staff")
    assert (status, out.split("\n")[:2]) == (0, ["b.pdf", f"  {STAFF}"])
    assert "2,575" in out
    assert "[p. 1]" in out
    assert grid("--list")[1] == "Staff: 1 of 1 cells done, 0 checked.\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.pdf"], "Give files and questions"),
        (["--collection", "Lesaes"], "no collection called Lesaes"),
        (["a.pdf", "-q", " "], "empty"),
        (["a.pdf", "-q", "Who?", "--out", "grid.ods"], ".xlsx or .csv"),
        (["a.pdf", "--questions", "q.csv", "--out", "q.csv", "--collection", "X"], "another name"),
    ],
)
def test_unusable_arguments_are_refused_before_any_work(grid, tmp_path, words, cause):
    (tmp_path / "q.csv").write_text("Who?")
    status, out, err = grid(*words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err
    assert (grid("--list")[1], (tmp_path / "q.csv").read_text()) == ("", "Who?")
