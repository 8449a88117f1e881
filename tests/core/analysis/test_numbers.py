from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.analysis import numbers, phrases


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("$(1,234)", None, "-1234"),
        ("(4.9)%", None, "-4.9"),
        ("−12,5 %", None, "-12.5"),
        ("1.234,56", None, "1234.56"),
        ("1 234,5", None, "1234.5"),
        ("1'234'567", None, "1234567"),
        ("12,34,567", None, "1234567"),
        ("1.234", ",", "1234"),
        ("1,234", ",", "1.234"),
        ("$1,234", ",", "1234"),
        ("250-", None, "-250"),
        ("—", None, "0"),
        ("66.4% (0.8%)", None, "66.4"),
        ("Rs.36.45", None, "36.45"),
    ],
)
def test_figures_as_they_are_printed(text, mark, value):
    assert numbers.amount_in_cell(text, mark).value == Decimal(value)


@pytest.mark.parametrize("text", ["31.3.2003", "3-5", "12 months", "n/a", "1,2,3", ""])
def test_what_is_not_one_figure(text):
    assert numbers.amount_in_cell(text, None) is None


def test_a_point_before_three_digits_is_ambiguous_until_the_page_shows_its_mark():
    assert numbers.amount_in_cell("1.234", None).is_ambiguous
    assert numbers.decimal_mark("1.234 at 31.3.2023") is None
    assert numbers.decimal_mark("1.234 and 2,50 €") == ","
    assert numbers.decimal_mark("400,000 units (notes 1,2)") is None


@pytest.mark.parametrize(
    ("caption", "scale"),
    [
        ("(in millions, except shares in thousands)", 10**6),
        ("(Dollars in thousands)", 10**3),
        ("£'000", 10**3),
        ("€m", 10**6),
        ("in Mio. EUR", 10**6),
        ("Rupees in lacs", 10**5),
        ("a loan of $5 million", None),
        ("2,000 shares", None),
    ],
)
def test_scales(caption, scale):
    assert numbers.stated_scale(caption) == scale


@pytest.mark.parametrize(
    ("text", "years"),
    [("FY18 and 2020/21", [2018, 2021]), ("January 2, 2021", [2020]), ("$2000 or 2,019", [])],
)
def test_fiscal_years(text, years):
    assert phrases.years_in(text) == years


@settings(derandomize=True, database=None)
@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["", "$", "%", "CHF"]))
def test_what_is_written_reads_back_in_either_convention(value, unit):
    text = numbers.written(value, unit)
    for printed in (text, text.translate(str.maketrans(".,", ",."))):
        assert numbers.amount_in_cell(printed, None)[:2] == (value, unit)
