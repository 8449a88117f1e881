import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.errors import InputError
from pagelens.grids import list_files
from pagelens.grids.question_lists import parse_questions, read_questions

ASKED = ["Who’s the café’s tenant?", "What, if anything, is owed; and when?", "Is it over £1,000?"]
A, B, C = ASKED


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [question.text for question in read_questions(str(tmp_path / name))]

    return read


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


TABLES = [
    [[A], [B], [C]],
    [["Question"], [A], [], [B], [C], [""]],
    [["1", A], ["2", B], ["", ""], ["3", C]],
    [["Question #", "Questions:", "Notes"], ["1", A, "Why?"], ["2", B, ""], ["3", C, "Who?"]],
    [["Questions", ""], ["", ""], ["Topic", "Question"], ["Parties", A], ["Rent", B], ["", C]],
    [["Topic", "To find out"], ["Parties", A], ["Rent", B], ["Rent", C]],
    [["Topic", "Ask"], ["Parties", ""], ["", A], ["Rent", B], ["Rent", C]],
    [["Question", "Text"], ["Q1", A], ["Q2", B], ["Q3", C]],
]


@pytest.mark.parametrize("rows", TABLES)
def test_a_table_reads_the_same_in_each_format_that_excel_saves(read, rows):
    assert read("q.xlsx", workbook(Sheet1=rows)) == ASKED
    for name, separator, encoding in [
        ("q.csv", ",", "cp1252"),
        ("q.CSV", ",", "utf-8-sig"),
        ("q.csv", ";", "cp1252"),
        ("q.txt", "\t", "utf-16"),
        ("q.tsv", "\t", "utf-8"),
    ]:
        assert read(name, delimited(rows, separator).encode(encoding)) == ASKED, separator


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\n", "\r"])
def test_notepads_encodings_and_line_ends(read, encoding, ending):
    assert read("q.txt", ending.join(["", A, " ", B + " ", C, ""]).encode(encoding)) == ASKED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Кто подписал договор?", "cp1251"),
        ("契約期間は何年ですか？", "cp932"),
        ("Wie groß?", "cp1252"),
    ],
)
def test_other_systems_own_encodings(read, text, encoding):
    assert read("q.csv", f"{text}\r\n".encode(encoding)) == [text]


@pytest.mark.parametrize(
    "label",
    ["1. ", "12) ", "(3) ", "1.\t", "1.", "2.1 ", "Q1: ", "Q2. ", "Question 3: ", "a) ", "(iv) ",
     "B. ", "- ", "•\t", "* [ ] ", "4 - ", "4 "],
)  # fmt: skip
def test_numbering_is_dropped(read, label):
    assert read("q.txt", f"Lease questions\n\n{label}{A}\n{label}{B}\n{C}") == ASKED


@pytest.mark.parametrize("name", ["q.txt", "q.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Q4 revenue?", "3.5 GHz band?", "2019 net sales", "A. Smith's title?", "-5% of what?"],
        ['"Force majeure" is defined where?', 'What is "rent"?'],
        ["What, if any, is the fee?", "Is it over $1,000?", "Who pays, and when?"],
        ["Governing law", "List all open questions"],
        ["Who?", "Who?"],
    ],
)
def test_what_only_looks_like_structure_is_kept(read, name, lines):
    assert read(name, "\n".join(lines)) == lines


def test_a_numbered_first_row_is_no_header(read):
    assert read("q.csv", "1,Law,Governing law\n2,Rent,How much?") == ["Governing law", "How much?"]


def test_a_declared_separator_and_a_cell_of_two_lines(read):
    assert read("q.csv", 'sep=|\r\n1|"Who\nsigned?"\r\n2|When?') == ["Who signed?", "When?"]


def test_the_sheet_with_the_questions_is_found(read):
    notes = [["Prepared in March"]]
    assert read("q.xlsx", workbook(Cover=notes, List=[[A], [B]])) == [A, B]
    assert read("q.xlsx", workbook(Old=[[C]], Questions=[[A], [B]])) == [A, B]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", "Who?,When?\nWhy?,Where?", 'heading "Question"'),
        ("q.csv", "Rent,Term\nLaw,Fee", 'heading "Question"'),
        ("q.csv", "No,Question\n1,Who?\n2,What, if any, fee?", "Line 3 .* double quotes"),
        ("q.csv", "1,Who?\n2,What, if any, fee?", "Line 2 .* double quotes"),
        ("q.xlsx", workbook(One=[[A]], Two=[[B]]), "2 sheets"),
        ("q.xlsx", workbook(One=[[A]])[:900], "damaged"),
        ("q.xlsx", workbook(), "no questions"),
        ("q.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "old or password-protected"),
        ("q.txt", r"{\rtf1\ansi Who?}", "rich text"),
        ("q.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("q.txt", "", "no questions"),
        ("q.csv", "Question\r\n,\r\n", "no questions"),
        ("q.txt", "Who?\n\n" + "why " * 2000, "Line 3 .* limit is 4,000"),
        ("q.jsonl", '{"question": "Who?"}\nWhen?', "Line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_is_ambiguous_or_unusable_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(list_files, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit"):
        read("q.txt", "Who signed it?")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text(' ,;"ab1é', max_size=12), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_any_questions_survive_a_spreadsheets_quoting(middles, separator, headed):
    asked = [" ".join(f"What {middle}?".split()) for middle in middles]
    rows = [["No", "Question"]] * headed + [[at, text] for at, text in enumerate(asked, 1)]
    found = parse_questions(delimited(rows, separator), "q.csv")
    assert [question.text for question in found] == asked
