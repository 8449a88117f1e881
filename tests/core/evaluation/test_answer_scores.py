"""Expected values are worked out from the benchmarks' published rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.answering.question import Question
from pagelens.evaluation.answer_scores import anls, exact_match, generalised_accuracy
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import Sample


def sample(answers, answer_format="text", benchmark="MMLongBench-Doc"):
    question = Question("How was it in 2017?")
    return Sample(benchmark, ("a.pdf",), question, tuple(answers), (1,), answer_format)


@pytest.mark.parametrize(
    ("answers", "answer_format", "answer", "score"),
    [
        (["566000"], "int", "In 2017, about 566,000 people.", 1),
        (["2017"], "int", "2017", 1),
        (["3"], "int", "Three", 1),
        (["3"], "int", "3.7", 1),
        (["3"], "int", "13, or 3", 0),
        (["0"], "int", "many", 0),
        (["18.29%"], "float", "0.1829", 1),
        (["$1577.00"], "float", "$1,580 million", 1),
        (["100"], "float", "102", 0),
        (["-3.65%"], "float", "3.65%", 0),
        (["-3.65%"], "float", "−3.65%", 1),
        (["0.052"], "float", "0.05", 1),
        (["Hamilton"], "text", '"hamilten" (a county)', 7 / 8),
        (["Hamilton"], "text", "Hamilton.", 1),
        (["abcd"], "text", "abxy", 0),
        (["Page 12"], "text", "page 13", 0),
        (["2015-03-24"], "text", "2015-03-25", 0),
        (["ann@example.org"], "text", "anne@example.org", 0),
        (["red", "blue"], "list", "Blue and red.", 1),
        (["red", "blue"], "list", "1. blues\n2. red", 4 / 5),
        (["red", "blue"], "list", "red, blue, and green", 0),
        (["$35,000", "$40,684"], "list", "$35,000, $40,684", 1),
        (["1981", "1982"], "list", "['1981', '1983']", 0),
    ],
)
def test_generalised_accuracy(answers, answer_format, answer, score):
    assert generalised_accuracy(sample(answers, answer_format), answer) == pytest.approx(score)


@pytest.mark.parametrize(
    ("answers", "answer_format", "answer", "score"),
    [
        (["red", "blue"], "list", "red", 0.5),
        (["red"], "list", "red, blue, green, pink", 0.5),
        (["1,200 kg"], "text", "1200", 1),
        (["3"], "int", "3.7", 0),
    ],
)
def test_longdocurl_gives_part_marks_for_lists(answers, answer_format, answer, score):
    assert generalised_accuracy(sample(answers, answer_format, "LongDocURL"), answer) == score


@pytest.mark.parametrize(
    ("answers", "answer_format", "answer", "score"),
    [
        (["Edward Shannon", "Ann Lee"], "text", "ann  lea", 6 / 7),
        (["abcd"], "text", "abxy", 0.5),
        (["abcd"], "text", "axyz", 0),
        (["red", "blue"], "list", "blue; red; green", 2 / 3),
        # Taking the perfect pair first would leave the other two with nothing.
        (["aaaaaa", "aaaabb"], "list", "aaaaaa, ccaaaa", 2 / 3),
    ],
)
def test_anls(answers, answer_format, answer, score):
    assert anls(sample(answers, answer_format), answer) == pytest.approx(score)


@pytest.mark.parametrize(
    ("expected", "answer", "score"),
    [("The UK", "uk.", 1), ("2", "Two", 1), ("1.5", "15", 0), ("UK", "UK, US", 0), ("A", "The", 0)],
)
def test_exact_match(expected, answer, score):
    assert exact_match(sample([expected]), answer) == score


@pytest.mark.parametrize("score", [anls, exact_match, generalised_accuracy])
def test_declining_is_right_only_where_there_is_no_answer(score):
    assert [score(sample([]), None), score(sample([]), "5"), score(sample(["5"]), None)] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("text", "phrase", "accepted"),
    [
        ("It was $135,987 million.", "135987", True),
        ("Rs. 40,00,000", "4,000,000", True),
        ("12ms", "12 ms", True),
        ("3.60", "3.6", True),
        ("Eight agencies", "8", True),
        ("settings>STRENGTH", "Settings > Strength", True),
        ("August 28,2017", "August 28, 2017", True),
        ("1954", "54", False),
        ("54.3%", "54%", False),
        ("1,500", "500", False),
        ("100", "10", False),
        ("Oregonian", "Oregon", False),
        ("", "?", False),
    ],
)
def test_an_accepted_phrase_is_found_as_whole_words(text, phrase, accepted):
    assert is_accepted(text, [phrase]) == accepted


TEXTS = st.text("ab 019,.;-%$()['\n", max_size=12)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(TEXTS.filter(str.strip), min_size=1, max_size=3),
    st.sampled_from(["int", "float", "text", "list"]),
    st.sampled_from(["MMLongBench-Doc", "LongDocURL"]),
    TEXTS,
)
def test_any_answer_scores_between_zero_and_one(answers, answer_format, benchmark, answer):
    for score in (anls, exact_match, generalised_accuracy):
        assert 0 <= score(sample(answers, answer_format, benchmark), answer) <= 1
