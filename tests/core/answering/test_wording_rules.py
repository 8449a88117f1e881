"""The parts of answering that need no model."""

from types import SimpleNamespace

import pytest

from pagelens.answering.boundaries import bounded
from pagelens.answering.candidates import Candidate
from pagelens.answering.extent import extent
from pagelens.answering.kinds import is_of_another_kind
from pagelens.answering.premises import lacks_the_title
from pagelens.answering.quotes import occurrences
from pagelens.answering.signs import Signs
from pagelens.answering.support import supported
from pagelens.answering.yes_or_no import yes_or_no
from pagelens.retrieval.ranked import RankedPassage
from pagelens.text.passages import passages
from tests.words import words_of

MANUAL = """Charging
Use the cable that came in the box.
Installing a face
Do the following:
1. Open the app. Go to Faces.
2. Pick a face and touch Install. It then shows on the watch.
3. Touch Done.
Deleting a face
Touch Delete.
"""
YEARS = "\t2021\t2022\n"
APART = f"(In millions, except number of shares, which are reflected in thousands)\n{YEARS}"


def quotes(text, *answers):
    words = words_of(text)
    ranked = RankedPassage(SimpleNamespace(words=words), passages(words)[0], 0.0, None)
    return [next(occurrences(answer, ranked)) for answer in answers]


@pytest.mark.parametrize(
    ("question", "sentence", "word"),
    [
        ("Does the warranty cover floods?", "The warranty covers floods.", "Yes"),
        ("Does the warranty cover floods?", "The warranty does not cover floods.", "No"),
        ("Does the warranty cover floods?", "The warranty doesn’t cover floods.", "No"),
        ("Can I delete records?", "Records cannot be deleted.", "No"),
        ("Does the warranty cover floods?", "The warranty covers fire.", None),
        ("Does the warranty cover floods?", "The warranty covers floods only in May.", None),
        ("Does the warranty cover floods?", "The warranty covers floods, but not fire.", None),
        ("Doesn't the warranty cover floods?", "The warranty covers floods.", None),
        ("Did revenue increase?", "Revenue fell and costs increased.", None),
        ("Did Acme buy Bolt?", "Bolt will buy Acme.", None),
        ("Is the fee refundable?", "It is not true that the fee is not refundable.", None),
    ],
)
def test_yes_or_no_is_said_only_where_the_sentence_is_plain(question, sentence, word):
    assert yes_or_no(question, sentence) == word


@pytest.mark.parametrize("sentence", ["Installing a face", "It then shows on the watch."])
def test_steps_are_quoted_whole_and_no_further(sentence):
    parts = passages(words_of(MANUAL))
    best = next(one for part in parts for one in part.statements if one.text == sentence)
    quoted = " ".join(one.text for one in extent(best, parts, is_brief=False))
    assert quoted == " ".join(MANUAL.splitlines()[2:7])


@pytest.mark.parametrize("span", ["$4.9 billion", "$4.9 billion, $6.4 billion, and $8.8 billion"])
def test_a_series_of_figures_is_read_in_step_with_its_years(span):
    text = "Rent was $4.9 billion, $6.4 billion, and $8.8 billion for 2015, 2016, and 2017.\n"
    (quote,) = quotes(text, span)
    assert bounded(quote, "rent in 2016").answer == "$6.4 billion"
    assert bounded(quote, "rent").answer == span


def test_a_negative_figure_keeps_its_bracket_where_the_other_has_its_own_cell():
    assert quotes(f"{YEARS}Result\t40\t(1,200\t)\n", "1,200")[0].answer == "(1,200)"


def test_a_number_is_found_whether_spelt_out_or_not():
    assert quotes("Results last two years.\n", "2 years")[0].answer == "two years"


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("Party\tRep %\tDem %\nJobs\t4\t7\n", "%"),
        ("(Millions)\t2021\t2022\nSales\t4\t7\n", " (in millions)"),
        ("(Millions)\t2021\t2022\nDividend per share\t4\t7\n", ""),
        ("(Millions)\t2021\t2022\nHeadcount\t4\t7\n", ""),
        (APART + "Sales\t4\t7\n", " (in millions)"),
        (APART + "Diluted shares\t4\t7\n", " (in thousands)"),
        (f"(in thousands, except share and per share data)\n{YEARS}Diluted shares\t4\t7\n", ""),
        (
            f"(in thousands, except per share data)\n{YEARS}Diluted shares\t4\t7\n",
            " (in thousands)",
        ),
        ("Rent was $7, $8 and $9 million in 2021, 2022 and 2023.\n", " million"),
        ("The fare was $7 and $9 million was raised.\n", ""),
    ],
)
def test_a_bare_figure_takes_the_unit_of_its_table_or_list(text, scale):
    assert quotes(text, "7")[0].scale == scale


@pytest.mark.parametrize(
    ("question", "answer", "is_another"),
    [
        ("How deep is the layer?", "moderate depths", True),
        ("How many customers are there?", "hundreds of millions", True),
        ("number of users in 2016", "2016", True),
        ("What is her email address?", "Jo Smith", True),
        ("What is her email address?", "jo@example.org", False),
        ("How long does it last?", "seven years", False),
    ],
)
def test_an_answer_must_be_of_the_kind_that_is_asked_for(question, answer, is_another):
    assert is_of_another_kind(question, answer) == is_another


@pytest.mark.parametrize(
    ("question", "text", "lacks"),
    [
        ("Who is the lieutenant governor?", "Jo Smith, Governor", True),
        ("Who is the CEO (Chief Executive Officer)?", "President Smith spoke.", True),
        ("Who is the chief executive officer?", "Jo Smith, CEO", False),
        ("Who is the company's chairman?", "Jo Smith, Chair", False),
        ("Who is the author?", "By Jo Smith", False),
    ],
)
def test_a_job_title_counts_in_full(question, text, lacks):
    assert lacks_the_title(question, text) == lacks


@pytest.mark.parametrize(
    ("odds", "answer"),
    [
        ((3, -3), "Leeds"),
        ((1, 0.8), "It began in Leeds and moved to York."),
        ((-2, -2), None),
    ],
)
def test_doubt_between_words_of_one_sentence_gives_the_sentence(odds, answer):
    places = quotes("It began in Leeds and moved to York.\n", "Leeds", "York")
    found = [Candidate(quote, quote.answer, 0.0, 0.0) for quote in places]
    nothing = Signs(*[0.0] * len(Signs._fields))
    best = supported(
        found, [nothing._replace(margin=one) for one in odds], nothing._replace(margin=1)
    )
    assert (best and best.answer) == answer
