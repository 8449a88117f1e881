import json

import pytest

from pagelens.analysis import glossary
from pagelens_app.cli.main import main
from tests import statements


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    pages = ["Item\t2023\t2022\n=SUM(A1)\t(1,200)\t3.5\nRent\t20\t30", statements.CONTRACT[1]]
    return str(statements.report_pdf(tmp_path_factory.mktemp("tables") / "tables.pdf", pages))


def test_a_table_is_printed_with_signs_and_no_formula(path, capsys):
    assert main(["tables", path]) == 0
    assert capsys.readouterr().out == "Item\t2023\t2022\n'=SUM(A1)\t-1200\t3.5\nRent\t20\t30\n"


def test_a_region_as_json(path, capsys):
    assert main(["tables", path, "--pages", "1", "--region", "0,0.125,0.8,0.5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == [["Rent", "20"]]


def test_a_page_of_prose_has_no_table(path, capsys):
    assert main(["tables", path, "--pages", "2", "--csv"]) == 0
    assert tuple(capsys.readouterr()) == ("", "No table was found.\n")


@pytest.mark.parametrize(
    "words",
    [
        ["tables", "--region", "1,2"],
        ["tables", "--region", "0.5,0,0.2,nan"],
        ["tables", "--csv", "--json"],
        ["ask", "-q", "ROE", "--correct", "12"],
    ],
)
def test_unusable_options(path, capsys, words):
    assert main([*words, path]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_glossary_is_listed_with_its_file_or_its_fault(capsys):
    assert main(["glossary"]) == 0
    listed = capsys.readouterr().out
    assert "current_ratio = current_assets / current_liabilities" in listed
    assert str(glossary.user_file()) in listed
    glossary.user_file().write_text("[measure.a]")
    assert main(["glossary"]) == 2
    assert "a needs its formula" in capsys.readouterr().err
