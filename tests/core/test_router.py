"""Whole questions, with the real model."""

import json

import pytest

from pagelens.analysis import glossary
from pagelens.analysis.calculating import corrected
from pagelens.answering.notes import coverage
from pagelens.answering.question import Question, Scope
from pagelens.errors import InputError
from pagelens_app.cli import output
from tests import statements
from tests.engines import FACTS

PRICES = [
    "Price list of spare parts\nPart\tPrice\n"
    + "\n".join(f"{name} {size}\t{size + 3}" for size in range(38))
    for name in ("Wick", "Gasket")
]


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    pages = [*statements.REPORT[:3], *FACTS[3:6]]
    return statements.report_pdf(tmp_path_factory.mktemp("report") / "report.pdf", pages)


@pytest.fixture
def report(library, report_path):
    with library.open(report_path) as documents:
        yield documents


def test_a_calculation_leads_with_its_cells_and_can_be_corrected(report):
    answer = report.ask("What is the asset turnover in 2023?")
    assert (answer.status, answer.answer) == ("answered", "1.33")
    assert [(one.page, len(one.boxes)) for one in answer.evidence] == [(1, 1), (2, 2)]
    assert answer.evidence[0].passage[slice(*answer.evidence[0].answer_span)] == "1,200"
    assert coverage(answer) == "Rests on 2 of 6 pages."
    assert [one.page for one in report.search(answer.question, top_k=3).evidence][:2] == [1, 2]

    for typed in ("1,800", "1.800,0", "$1.8 billion"):
        assert corrected(answer, "A", typed).answer == "2.00"
    for symbol, typed in [("A", "a lot"), ("A", "5%"), ("Z", "1")]:
        with pytest.raises(InputError):
            corrected(answer, symbol, typed)
    nothing = corrected(corrected(answer, "B", "0"), "C", "0")
    assert (nothing.status, nothing.answer) == ("not_found", None)

    fields = json.loads(output.result_json(answer))
    operand = fields["calculation"]["operands"][1]
    assert (operand["value"], operand["scale"], operand["citation"]["page"]) == ("1000000", 1000, 2)
    assert output.result_text(answer).startswith("1.33\n  Asset turnover = A ÷ ((B + C) ÷ 2)\n")


def test_pages_that_are_left_out_give_no_operand(report):
    question = Question("Calculate the asset turnover in 2023", Scope(page_indices={0, 3}))
    answer = report.ask(question)
    assert (answer.status, answer.calculation.operands[1].value) == ("not_found", None)
    assert corrected(corrected(answer, "B", "1000"), "C", "800").answer == "1.33"


def test_a_list_goes_through_every_page(report):
    answer = report.ask("Which pages mention liabilities or lightning?")
    assert (answer.answer, coverage(answer)) == ("3, 4", "Went through all 6 pages.")
    items = json.loads(output.result_json(answer))["list"]["items"]
    assert [item["page"] for item in items] == [3, 3, 3, 4]


def test_each_half_of_a_question_keeps_its_evidence(report):
    answer = report.ask("How long does the warranty last and what is the current ratio?")
    assert "seven years" in answer.answer
    assert answer.answer.endswith("; 1.90")
    assert [[one.page for one in part.citations] for part in answer.parts] == [[4], [2, 3]]
    half = report.ask("What is the current ratio and who is the auditor of Zanzibar Shipping?")
    assert (half.answer, [part.answer for part in half.parts]) == (None, ["1.90", None])
    assert output.result_text(answer).lower().count("what is the current ratio?") == 1
    assert output.result_text(half).startswith("What is the current ratio? 1.90")
    assert json.loads(output.result_json(half))["parts"][0]["calculation"]["result"] == "1.90"


def test_a_summary_of_a_page_that_is_not_there_is_not_one_of_all_pages(report):
    answer = report.ask("Summarise page 99")
    assert (answer.status, answer.notes) == ("not_found", ("No page searched has that number.",))


def test_a_broken_glossary_is_named_and_not_worked_around(report):
    glossary.user_file().write_text('[measure.current_ratio]\nformula = "cash / owed"')
    answer = report.ask("What is the current ratio?")
    assert answer.calculation is None
    assert "owed, which is not defined" in " ".join(answer.notes)


def test_a_table_that_runs_on_is_followed_to_its_next_page(library, tmp_path):
    pages = [*PRICES[:1], PRICES[1].split("\n", 1)[1], "Wick is the spare part most often ordered."]
    with library.open(statements.report_pdf(tmp_path / "parts.pdf", pages)) as parts:
        found = parts.search("How many spare parts does the price list of wicks have?", top_k=2)
    assert [one.page for one in found.evidence] == [1, 2]
