import pytest

from pagelens.answering.follow_ups import standalone
from pagelens.answering.question import Turn

SALES = Turn("What were net sales in 2017?", "$177,866")


@pytest.mark.parametrize(
    ("history", "follow_up", "meant"),
    [
        ([SALES], "and in 2016?", "What were net sales in 2016?"),
        ([SALES], "ok, list all dates", "list all dates"),
        ([SALES], "... operating income?", "What was operating income in 2017?"),
        ([SALES], "2015", "What were net sales in 2015?"),
        ([SALES], "what about operating income?", "What was operating income in 2017?"),
        ([SALES], "and in Europe?", "What were net sales in 2017 in Europe?"),
        ([SALES], "What was it in 2016?", "What was net sales in 2016?"),
        ([SALES, Turn("and in 2016?", "1")], "and 2015?", "What were net sales in 2015?"),
        (
            [Turn("How many stores are in Japan?", "9")],
            "And Korea?",
            "How many stores are in Korea?",
        ),
        (
            [Turn("what is the fare for adults", "5")],
            "and for children?",
            "what is the fare for children?",
        ),
        ([Turn("Who chairs the board?", "Ann Lee")], "How old is she?", "How old is Ann Lee?"),
        (
            [Turn("When was the Petrel built?", "2025")],
            "What did it cost?",
            "What did Petrel cost?",
        ),
    ],
)
def test_a_follow_up_takes_what_it_lacks_from_the_conversation(history, follow_up, meant):
    assert standalone(follow_up, history) == meant


@pytest.mark.parametrize(
    "question",
    [
        "Who is the auditor?",
        "warranty period",
        "In 2016, how many people did the company employ?",
        "How long does it take to charge the battery fully?",
        "Summarise it",
        '"force majeure"',
        "¿Quién es el auditor?",
        "for ?",
    ],
)
def test_a_question_that_stands_alone_is_left_alone(question):
    assert standalone(question, [SALES]) == question
