import pytest

from pagelens.analysis import glossary
from pagelens.analysis.naming import Names
from pagelens.analysis.splitting import questions_in, searches_for


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Who is the CFO and when did she join?", ["Who is the CFO?", "when did she join?"]),
        ("Who signed it? When was that?", ["Who signed it?", "When was that?"]),
        (
            "What was total revenue in 2016 and 2017, respectively?",
            ["What was total revenue in 2016?", "What was total revenue in 2017?"],
        ),
        (
            "What were revenue and net income in 2016?",
            ["What was revenue in 2016?", "What was net income in 2016?"],
        ),
        ("What were cash and cash equivalents in 2016?", []),
        ("What were sales and marketing expenses in 2016?", []),
        ("What are the terms and conditions?", []),
        ("When and where was it signed?", []),
        ("What is the difference between revenue in 2016 and 2017?", []),
    ],
)
def test_questions(question, parts):
    assert questions_in(question, Names(glossary.shipped())) == parts


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("How much heavier is the brass lamp than the glass lens?", ["brass lamp", "glass lens"]),
        ("Which news is in both the local pages and the sport pages?", ["local", "sport"]),
        ("How many live in the town where the mill was built?", ["town", "mill"]),
        ("How long is the warranty?", []),
        ("Why is brass dearer than cast iron?", []),
    ],
)
def test_searches(question, subjects):
    searches = searches_for(question)
    assert len(searches) == len(subjects)
    for at, search in enumerate(searches):
        assert [subject in search for subject in subjects] == [
            other == at for other in range(len(subjects))
        ]
