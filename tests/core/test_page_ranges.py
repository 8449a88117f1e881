import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.errors import InputError
from pagelens.page_ranges import page_runs, parse_pages


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.frozensets(st.integers(0, 59), min_size=1))
def test_a_list_of_pages_reads_back_as_it_is_written(pages):
    assert parse_pages(page_runs(pages), 60) == pages


@pytest.mark.parametrize("text", ["5-", "5 – 6", "5—99", " 6,5 "])
def test_a_range_ends_with_the_document(text):
    assert parse_pages(text, 6) == {4, 5}


@pytest.mark.parametrize("text", ["0", "7", "7-", "5-3", "a", "1,,2", "1-" + "9" * 5000, "-2"])
def test_a_bad_list_of_pages_is_refused(text):
    with pytest.raises(InputError):
        parse_pages(text, 6)
