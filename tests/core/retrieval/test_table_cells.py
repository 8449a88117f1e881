from types import SimpleNamespace

import pytest

from pagelens.answering.question import PageRef
from pagelens.retrieval.subjects import as_addressed, subjects, unnamed
from pagelens.retrieval.table_cells import best_cell, without_parts
from pagelens.text.passages import passages
from tests.words import words_of

YEARS = "\t2021\t2022\n"
NORTH = f"Northern region\n{YEARS}Revenue\t40\t45\n"
SOUTH = f"Southern region\n{YEARS}Revenue\t60\t70\n"
WHOLE = f"Results\n{YEARS}Revenue\t100\t115\n"
PRO_FORMA = f"These are pro forma results. They assume the merger:\n{YEARS}Revenue\t130\t150\n"
METHODS = """Method\tPhysics\tChemistry
Base model\t66.4\t70.9
Base model + hints\t70.1\t72.0
Base model + search (ours)\t73.2\t81.8
Total\t90.0\t95.0
"""


def looked_up(question, *pages):
    cells = [best_cell(question, part, {}) for page in pages for part in passages(words_of(page))]
    best = max(filter(None, without_parts(cells)), key=lambda one: one.match, default=None)
    return best and best.cell.text


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("revenue in 2021", "100"),
        ("What were sales in 2022?", "115"),
        ("revenue of the northern region in 2022", "45"),
        ("pro forma revenue in 2021", "130"),
        ("revenue in 2019", None),
    ],
)
def test_a_bare_question_means_the_whole_and_not_a_part(question, value):
    assert looked_up(question, PRO_FORMA, NORTH, SOUTH, WHOLE) == value


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("base model on physics", "66.4"),
        ("base model + search on physics", "73.2"),
        ("hints score on chemistry", "72.0"),
        ("chemistry", "95.0"),
        ("How many?", None),
    ],
)
def test_rows_are_told_apart_by_the_words_that_they_do_not_share(question, value):
    assert looked_up(question, METHODS) == value


def subject_of(cover):
    page = SimpleNamespace(ref=PageRef(0, 0), index=0, content=SimpleNamespace(text=cover))
    return subjects([page]).get(0)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("We employ 70 people.", "How many of our shops do we own?"),
        ("The Company has 70 shops.", "How many of the company's shops do the company own?"),
        ("We bought shops from Acme.", "How many of Acme's shops do acme own?"),
        ("Shops are leased.", "How many of Acme's shops do acme own?"),
    ],
)
def test_the_company_is_called_what_the_text_calls_it(text, question):
    subject = subject_of("Annual report\nACME, Inc.\n")
    assert as_addressed("How many of Acme's shops do acme own?", subject, text) == question


def test_a_plain_word_is_not_taken_for_the_company():
    subject = subject_of("General Lamps Limited")
    assert unnamed("general expenses of general lamps", subject) == "general expenses of "
    assert subject_of("The Company makes lamps.") is None
