import pytest

from pagelens.answering.working_out import is_left_undone


@pytest.mark.parametrize(
    ("question", "undone", "done"),
    [
        (
            "How much went on rent and wages together?",
            "Rent was $5 million.",
            "Rent and wages came to a total of $9 million.",
        ),
        ("What was the EBIT margin?", "EBIT was $5 million.", "The EBIT margin was 5%."),
        ("average sales from 2016 to 2018", "Sales were $5 in 2018.", "Sales averaged $4."),
    ],
)
def test_one_operand_does_not_pass_for_the_result(question, undone, done):
    assert is_left_undone(question, undone)
    assert not is_left_undone(question, done)
