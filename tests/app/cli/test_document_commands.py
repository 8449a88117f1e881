import json
import re

import pytest

from pagelens.api import Library
from pagelens_app.cli.main import main
from tests import hub_server
from tests.engines import FACTS
from tests.pdfs import text_pdf

STAFF = "How many people did the company employ?"


@pytest.fixture
def run(capfd):
    def run(*words):
        status = main([str(word) for word in words])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def loaded_once(library, monkeypatch):
    """Commands use the engine that is already loaded, with their own settings."""
    engine = library.engine

    def shared(self):
        assert engine.configure(
            type(self.settings)(
                **{**vars(self.settings), "model": library.settings.model, "device": "cpu"}
            )
        )
        return engine

    monkeypatch.setattr(Library, "engine", property(shared))


def test_ask_prints_the_documented_json(run, facts_pdf, loaded_once):
    status, out, err = run("ask", facts_pdf, "-q", STAFF, "--json")
    assert (status, err) == (0, "")
    result = json.loads(out)
    assert (result["question"], result["status"]) == (STAFF, "answered")
    assert "1,430" in result["answer"]
    first = result["evidence"][0]
    assert (first["document"], first["page"], first["label"]) == (str(facts_pdf), 2, "2")
    assert "1,430" in first["passage"][slice(*first["answer_span"])]
    assert all(0 <= x0 < x1 <= 1 and 0 <= y0 < y1 < 0.2 for x0, y0, x1, y1 in first["boxes"])
    timings = result["timings"]
    assert 0 < timings["evidence_s"] <= timings["first_token_s"] <= timings["total_s"]


def test_search_has_no_answer_and_always_k_pages(run, facts_pdf, loaded_once):
    _, out, _ = run("search", facts_pdf, "-q", STAFF, "--json", "--top-k", 7)
    result = json.loads(out)
    assert len(result["evidence"]) == 7
    assert not {"answer", "status", "first_token_s"} & {*result, *result["timings"]}


def test_a_file_of_questions_as_windows_saves_it(run, facts_pdf, tmp_path, loaded_once):
    asked = [STAFF, "What is the wifi password?", "How long does the warranty last?"]
    lines = "\r\n\r\n".join(json.dumps({"question": question, "id": 1}) for question in asked)
    (tmp_path / "q.jsonl").write_bytes(lines.encode("utf-8-sig"))
    status, out, _ = run("ask", facts_pdf, "--questions", tmp_path / "q.jsonl", "--json")
    results = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [result["question"] for result in results] == asked
    assert (results[1]["status"], results[1]["answer"]) == ("not_found", None)
    assert results[1]["evidence"]
    assert "seven years" in results[2]["answer"].lower()


def test_pages_limit_the_answer(run, facts_pdf, loaded_once):
    status, out, _ = run("ask", facts_pdf, "-q", STAFF, "--pages", "3-5,7")
    assert status == 0
    assert "1,430" not in out
    assert set(re.findall(r"p\. (\d)", out)) <= set("3457")


def test_text_needs_no_model(run, facts_pdf, monkeypatch):
    monkeypatch.setattr(Library, "engine", property(lambda _: pytest.fail("loaded a model")))
    status, out, _ = run("text", facts_pdf, "--json", "--pages", "7-")
    assert status == 0
    assert [json.loads(line) for line in out.splitlines()] == [
        {"page": page, "text": FACTS[page - 1], "source": "text layer"} for page in (7, 8)
    ]


def test_index_builds_ahead_of_time(run, facts_pdf, tiny_model, pagelens_home):
    status, out, _ = run(
        "index", facts_pdf, "--model", tiny_model, "--json", "--image-detail", "low"
    )
    assert (status, json.loads(out)["pages"]) == (0, len(FACTS))
    assert len(list((pagelens_home / "index").glob("*/0-*"))) == len(FACTS)


@pytest.mark.parametrize("precision", ["auto", "nf4"])
@pytest.mark.parametrize("mode", [[], ["--reference"]])
def test_the_urag_layout_goes_from_file_to_answer(run, tmp_path, tiny_model, precision, mode):
    path = text_pdf(tmp_path / "a.pdf", FACTS[:3])
    options = ["--model", tiny_model, "--precision", precision, "--top-k", 2, *mode]
    status, out, err = run("ask", path, "-q", STAFF, "--json", *options)
    assert (status, err) == (0, "")
    result = json.loads(out)
    # Random weights write nonsense, which stands only where the support check is off.
    assert result["answer"] if mode else result["timings"]["first_token_s"] > 0
    assert len(result["evidence"]) == 2
    assert all(evidence["boxes"] for evidence in result["evidence"])


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        (None, [], "a.pdf"),
        (b"", [], "empty"),
        (b"plain words", [], "PDF"),
        (b"%PDF-1.7 and then nothing", [], "damaged"),
        ("good", ["-q", "  "], "question is empty"),
        ("good", ["-q", "why " * 2000], "limit"),
        ("good", ["-q", "caf\udce9?"], "not text"),
        ("good", ["--pages", "9-3"], "numbers and ranges"),
        ("good", ["--pages", "40"], "last page is 1"),
        ("good", ["--top-k", "0"], "from 1 to"),
        ("good", ["--model", "no-such-model"], "neither a known model"),
        ("good", ["--model", "URaG-3B", "--ocr-tokens", "learned"], "learned"),
        ("good", ["--device", "abacus"], "invalid choice"),
    ],
)
def test_unusable_input_gets_one_sentence_and_status_2(run, tmp_path, content, options, complaint):
    path = tmp_path / "a.pdf"
    if content == "good":
        text_pdf(path, FACTS[:1])
    elif content is not None:
        path.write_bytes(content)
    status, out, err = run("ask", path, "-q", STAFF, "--json", *options)
    assert (status, out) == (2, "")
    assert complaint in err
    assert len(err.splitlines()) == 1


@pytest.mark.parametrize(
    "line", ["How many?", '{"q": "How many?"}', '{"question": 5}', '{"question": ""}']
)
def test_a_bad_line_of_questions_is_named(run, facts_pdf, tmp_path, line):
    (tmp_path / "q.jsonl").write_text('{"question": "Who?"}\n' + line)
    status, out, err = run("ask", facts_pdf, "--questions", tmp_path / "q.jsonl")
    assert (status, out) == (2, "")
    assert err.startswith("Line 2 of")


def test_a_failed_download_names_the_model_and_exits_with_1(run, facts_pdf, tmp_path, monkeypatch):
    with hub_server.serving(monkeypatch, tmp_path / "hub") as hub:
        hub.status = 503
        status, out, err = run("ask", facts_pdf, "-q", STAFF, "--json", "--device", "cpu")
    assert (status, out) == (1, "")
    assert re.search(r"SmolVLM-500M.*GB.*Apache-2.0", err.splitlines()[0])
    assert "Traceback" not in err


def test_control_characters_in_a_name_do_not_reach_the_terminal(run, tmp_path):
    _, _, err = run("text", tmp_path / "\x1b[2Jgone.pdf")
    assert "gone.pdf" in err
    assert "\x1b" not in err


@pytest.mark.parametrize("start", [["serch", "a.pdf"], ["a.pdf"]])
def test_a_misspelt_or_missing_command_is_named_and_opens_no_window(run, monkeypatch, start):
    monkeypatch.setattr("pagelens_app.window.launch.main", lambda _: pytest.fail("a window"))
    status, _, err = run(*start, "-q", STAFF)
    assert status == 2
    assert start[0] in err and "search" in err
