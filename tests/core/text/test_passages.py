import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.pdf.geometry import Box
from pagelens.text.passages import passages
from pagelens.text.statements import statements
from tests.words import words_of

STATEMENT = """Results by year (in millions)
\t2022\t2023
Sales\t$1,200\t$1,350
Expenses:
Wages\t400\t(420)
Total expenses\t700\t760
Profit\t500\t590
"""


def texts(text):
    return [statement.text for statement in statements(words_of(text))]


def test_sentences_do_not_end_at_abbreviations_or_initials():
    text = "Dr. A. Smith joined Acme Inc. in the U.S. Navy yard. She left in May. No. 4 stayed."
    assert texts(text) == [
        "Dr. A. Smith joined Acme Inc. in the U.S. Navy yard.",
        "She left in May.",
        "No. 4 stayed.",
    ]


def test_each_value_stands_beside_its_header_and_its_group():
    rows = [text for text in texts(STATEMENT) if ";" in text]
    assert rows == [
        "Sales - 2022: $1,200; 2023: $1,350",
        "Expenses, Wages - 2022: 400; 2023: (420)",
        "Expenses, Total expenses - 2022: 700; 2023: 760",
        "Profit - 2022: 500; 2023: 590",
    ]


def test_a_value_after_an_empty_cell_keeps_its_own_header():
    assert texts("Item\tMin\tMax\nVoltage\t3\t5\nCurrent\t\t9\n")[-1] == "Current - Max: 9"


def test_names_and_values_have_no_header():
    assert texts("Weight\t2 kg\nColour\tGrey\n") == ["Weight: 2 kg", "Colour: Grey"]


def test_a_second_table_gets_its_own_headers():
    assert texts(STATEMENT + "\t2020\t2021\nTax\t10\t20\n")[-1] == "Tax - 2020: 10; 2021: 20"


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Item\t2022*\t2023\nTax\t1\t2\n", "Tax - 2022*: 1; 2023: 2"),
        ("\t2022\t2023\nTax\t1\t2\t%\n", "Tax - 2022: 1; 2023: 2%"),
        ("\t2022\t2023\nLoans and\nBonds\t1\t2\n", "Loans and Bonds - 2022: 1; 2023: 2"),
        ("\t2022\t2023\nLoans and\nBonds\t1\t2\nTax\t3\t4\n", "Tax - 2022: 3; 2023: 4"),
        (STATEMENT + "Long " * 16 + "heading\nTax\t1\t2\n", "Tax - 2022: 1; 2023: 2"),
        (
            STATEMENT + "\tAssets\tDebts\n\t2020\t2021\nTax\t1\t2\n",
            "Tax - Assets 2020: 1; Debts 2021: 2",
        ),
        ("Art\tLaw\n\nCourse\tDays\tMode\nMA\tfew\tlive\n", "MA - Days: few; Mode: live"),
    ],
)
def test_a_row_keeps_its_own_label_and_headers(text, last):
    assert texts(text)[-1].rpartition("heading, ")[2] == last


def test_a_row_knows_its_caption_above_or_below():
    table = "\tOld\tNew\nTax\t1\t2\n"
    for text in ("Table 3: Rates by plan.\n" + table, table + "Table 3: Rates by plan.\n"):
        (row,) = [one for one in statements(words_of(text)) if one.row]
        assert row.topic == "Table 3: Rates by plan."


def test_headers_are_found_on_a_turned_page():
    turned = [
        word._replace(box=Box(1 - word.box.y1, word.box.x0, 1 - word.box.y0, word.box.x1))
        for word in words_of(STATEMENT)
    ]
    assert [one.text for one in statements(turned)] == texts(STATEMENT)


def test_every_part_of_a_long_table_has_its_caption_and_headers():
    rows = "".join(f"Depot {n}\t{n}1\t{n}2\n" for n in range(60))
    parts = passages(words_of("Tonnes shipped\n\t2022\t2023\n" + rows))
    assert len(parts) > 2
    assert all(part.text.startswith("Tonnes shipped\n") and "2023: " in part.text for part in parts)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Word ", "end. ", "2020", "1,5 ", "\t", "\t", "\n", "\n\n", "$", "語"]),
        max_size=300,
    )
)
def test_passages_hold_every_word_once_and_in_order(parts):
    words = words_of("".join(parts))
    held = [
        at
        for passage in passages(words)
        for statement in passage.statements
        for at in range(statement.start, statement.end)
    ]
    assert held == list(range(len(words)))
