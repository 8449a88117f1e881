"""`pagelens eval` from annotations to summary, with the real model."""

import argparse
import json
from pathlib import Path

import pytest

from pagelens.errors import InputError, PagelensError
from pagelens_app.cli import eval_command, options
from tests import pdfs

PAGES = [
    "The orchard grows apples and pears on twelve terraces.",
    "The ferry to Oban leaves the harbour at nine every morning.",
    "The lighthouse was built in 1874. Its keeper lived in the cottage below.",
    "Tickets for the museum cost 14 pounds for adults.",
    "The bakery sells rye bread and oat cakes.",
    "Otters can be seen in the bay at dusk.",
]


def record(question, answer, pages):
    return {
        "doc_id": "island.pdf",
        "question": question,
        "answer": answer or "Not answerable",
        "evidence_pages": str(pages),
        "answer_format": "Int" if answer else "None",
        "accept": [answer] if answer else [],
    }


BUILT = record("When was the lighthouse built?", "1874", [3])
# Labelled wrongly on purpose: a scorer that cannot fail would give it marks.
MISLABELLED = record("How much do museum tickets cost?", "99", [1])
ABSENT = record("Who is the chief executive of the airline?", None, [])


@pytest.fixture(scope="module")
def libraries():
    """Loading the model once keeps these tests quick."""
    return {}


@pytest.fixture
def evaluate(cpu_models, libraries, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pdfs.text_pdf(tmp_path / "island.pdf", PAGES)
    open_library = options.open_library

    def reuse(arguments):
        library = open_library(arguments)
        return libraries.setdefault(library.settings, library)

    monkeypatch.setattr(options, "open_library", reuse)

    def run(records, *extra):
        Path("samples.json").write_text(json.dumps(records))
        parser = argparse.ArgumentParser()
        eval_command.add_arguments(parser)
        common = ["samples.json", "--documents", ".", "--device", "cpu"]
        eval_command.run(parser.parse_args([*common, *extra]))
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in extra else out

    return run


def lines():
    return [json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()]


def test_a_run_scores_each_question_and_resumes_after_a_kill(evaluate):
    records = [BUILT, MISLABELLED, ABSENT]
    summary = evaluate(records, "--out", "run", "--json")
    means = summary["groups"]["all"]
    names = ("top_1", "right", "in_small_boxes", "declined", "wrong", "accuracy")
    assert [means[name] for name in names] == [50, 50, 50, 100, 33.33, 66.67]
    assert summary == json.loads(Path("run/summary.json").read_text())
    before = lines()
    assert "1874" in before[0]["reply"]["boxed_text"]
    assert len(before[0]["search_pages"]) == 5

    Path("run/results.jsonl").write_bytes(Path("run/results.jsonl").read_bytes()[:-30])
    resumed = evaluate(records, "--out", "run", "--json")
    assert (resumed["resumed"], resumed["groups"]["all"]["accuracy"]) == (2, 66.67)
    assert (lines()[:2], len(lines())) == (before[:2], 3)

    printed = " ".join(evaluate(records, "--out", "run").split())
    assert "F1 declining all 3" in printed
    assert "66.7 50.0 33.3" in printed


def test_retrieval_only_answers_nothing_and_keeps_to_a_folder_of_its_own(evaluate):
    summary = evaluate([BUILT, ABSENT], "--retrieval-only", "--json")
    assert summary["groups"]["all"] == {
        "questions": 1,
        "with_evidence": 1,
        "top_1": 100,
        "top_5": 100,
        "recall_at_5": 100,
    }
    assert evaluate([BUILT, ABSENT], "--retrieval-only", "--json")["resumed"] == 1
    assert evaluate([MISLABELLED], "--retrieval-only", "--json")["resumed"] == 0


@pytest.mark.parametrize(
    ("records", "extra", "difference"),
    [
        ([BUILT], ["--retrieval-only", "--reference"], "reference"),
        ([BUILT], [], "retrieval_only"),
        ([MISLABELLED], ["--retrieval-only"], "questions"),
    ],
)
def test_results_of_different_runs_are_never_mixed(evaluate, records, extra, difference):
    evaluate([BUILT], "--out", "run", "--retrieval-only")
    before = lines()
    with pytest.raises(InputError, match=f"differ in {difference}:"):
        evaluate(records, "--out", "run", *extra)
    assert lines() == before


def test_a_file_is_refused_as_the_results_folder(evaluate):
    with pytest.raises(InputError, match="is a file"):
        evaluate([BUILT], "--out", "island.pdf")


def test_a_model_that_cannot_be_used_stops_the_run_and_scores_nothing(evaluate, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "config.json").write_text('{"model_type": "idefics3"}')
    with pytest.raises(PagelensError):
        evaluate([BUILT], "--out", "run", "--model", "model")
    assert not Path("run/results.jsonl").exists()


def test_a_damaged_document_costs_its_own_questions_until_it_is_replaced(evaluate):
    Path("other.pdf").write_text("not a PDF")
    records = [BUILT | {"doc_id": "other.pdf"}, BUILT]

    def progress():
        summary = evaluate(records, "--out", "run", "--retrieval-only", "--json")
        return summary["failed"], summary["resumed"], summary["groups"]["all"]["top_1"]

    assert progress() == (1, 0, 50)
    pdfs.text_pdf(Path("other.pdf"), PAGES)
    assert progress() == (0, 1, 100)
    pdfs.text_pdf(Path("other.pdf"), PAGES[::-1])
    assert progress() == (0, 1, 50)
    assert len(lines()) == 2


def test_page_images_are_asked_as_one_document(evaluate, with_ocr):
    for name, text in (("a_p1", PAGES[0]), ("a_p2", PAGES[2])):
        pdfs.scan(text, size=(400, 250)).convert("RGB").save(f"{name}.jpg")
    question = {"question": BUILT["question"], "answers": ["1874"], "answer_page_idx": 1}
    means = evaluate([question | {"page_ids": ["a_p1", "a_p2"]}], "--json")["groups"]["all"]
    assert (means["top_1"], means["anls"]) == (100, 100)
