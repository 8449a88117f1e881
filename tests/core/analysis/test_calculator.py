import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.analysis import glossary
from pagelens.analysis.calculator import Calculator


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("What is the current ratio?", "1.90"),
        ("current_ratio FY22", "2.00"),
        # The securities are not current, and the receivables' label has figures in it.
        ("Harbour Lights' acid test for 2023", "1.40"),
        ("gross margin 2022", "35.00%"),
        ("What is the change of Harbour Lights' gross margin change from FY2022 to FY2023?", "5"),
        ("What was gross profit in 2023?", "$480 million"),
        # The balance sheet is in thousands, and the income statement in millions.
        ("inventory turnover in 2023", "8.00"),
        ("What is the return on assets in 2023? Round your answer to three decimals.", "0.140"),
        ("days sales outstanding 2023, to one decimal place", "36.5"),
        # The second half of the balance sheet has no title, and two lines called "Debt".
        ("debt to equity in 2023", "0.68"),
        ("What is the ratio of long-term debt to total liabilities in 2023?", "0.60"),
        ("effective tax rate 2023", "20.00%"),
        ("What is the interest coverage ratio for 2022?", "5.00"),
        ("operating margin in 2021", "-5.00%"),
        ("EBITDA 2023", "$250 million"),
        ("What is free cash flow in 2023? Answer in billions.", "0.09"),
        ("R&D as a percentage of revenue in 2023", "10.00%"),
        ("By what percent did revenue grow from 2022 to 2023?", "20.00%"),
        ("What is the increase / (decrease) in net income from 2021 to 2022?", "$100 million"),
        ("By how much did gross margin change between 2022 and 2023?", "5"),
        ("revenue CAGR from 2021 to 2023", "22.47%"),
        ("What is the average capex from 2021 to 2023?", "$70 million"),
        ("What was the growth in diluted EPS from 2022 to 2023?", "133.33%"),
        ("How much higher were Lanterns sales than Foghorns sales in 2023?", "$400 million"),
        ("How much lower were Foghorns sales than Lanterns sales in 2023?", "$400 million"),
        ("How much lower were Foghorns sales than Lanterns sales in 2023, in percent?", "50.00%"),
        ("What share of revenue came from Foghorns in 2022?", "30.00%"),
        ("What is the sum of cash and cash equivalents and inventories?", "$250,000 thousand"),
        ("Which was higher in 2023, inventories or accounts payable?", "Inventories"),
        ("Which segment had the lowest net sales in 2023?", "Foghorns"),
        ("What is the percentage change in advertising costs from 2021 to 2022?", "33.33%"),
        ("How much higher was rent expense in 2023 than in 2022?", "$3 million"),
        (
            "What is the FY2023 ROA? ROA is defined as: FY2023 net income / (average total assets "
            "between FY2022 and FY2023). Round to two decimal places.",
            "15.56%",
        ),
    ],
)
def test_a_report(calculate, question, result):
    assert calculate(question).result == result


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("gross margin 2023", "40.00%"),
        ("effective tax rate in 2021/22", "30.00%"),
        ("interest cover 2023", "5.00"),
        ("quick ratio 2023", "0.80"),
        ("What is Nordlicht's net debt in 2023?", "€3,100 thousand"),
        ("What is the change in operating profit from 2022 to 2023?", "€350.5 thousand"),
    ],
)
def test_decimal_commas_minus_signs_notes_and_split_years(calculate, question, result):
    assert calculate(question, "european").result == result


@pytest.mark.parametrize(
    ("question", "result", "unit"),
    [
        ("What is the difference between the deposit and the monthly rent?", "$3,500", ""),
        ("What is the sum of the deposit and the cleaning fee?", "$6,150", ""),
        ("What is the ratio of the security deposit to the monthly rent?", "2.40", ""),
        ("How much longer is the Landlord's notice period than the Tenant's?", "60", "days"),
    ],
)
def test_figures_in_a_contracts_prose(calculate, question, result, unit):
    calculation = calculate(question, "contract")
    assert (calculation.result, calculation.unit) == (result, unit)


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("What is Acme's current ratio?", "report"),
        ("What is the current ratio in 2019?", "report"),
        ("What is the gross margin of Foghorns in 2023?", "report"),
        ("What is the gross margin in the fourth quarter of 2023?", "report"),
        ("What is the current ratio at December 31, 2022?", "report"),
        ("What is the adjusted EBITDA in 2023?", "report"),
        ("inventory turnover in 2022", "report"),
        ("What is the ROE in 2023? Exclude interest.", "report"),
        ("Why did the gross margin rise in 2023?", "report"),
        ("What is the percentage change in net income from 2021 to 2022?", "report"),
        ("By what percent did free cash flow grow from 2021 to 2022?", "report"),
        ("What is the accuracy when k = 5?", "report"),
        ("What is the accuracy when p = 1/2?", "report"),
        ("How much higher were Lanterns sales than Buoys sales in 2023?", "report"),
        ("By how much did Lanterns costs grow from 2022 to 2023?", "report"),
        ("What was the total revenue in 2022 and 2023?", "report"),
        ("What is the gross margin in 2024?", "quarterly"),
        ("What is the sum of the deposit and the Tenant's notice period?", "contract"),
        ("What is the difference between the deposit and the parking fee?", "contract"),
    ],
)
def test_no_result_where_the_pages_do_not_bear_it_out(calculate, question, document):
    calculation = calculate(question, document)
    assert calculation is None or calculation.result is None


@pytest.mark.parametrize(
    ("subject", "change"),
    [
        ("net sales", "$100 million"),
        ("diluted shares", "800 thousand"),
        ("royalties", "$2 million"),
        ("repairs", "$300,000"),
        ("the hedging result", "$14 million"),
    ],
)
def test_scales_and_signs_that_are_only_implied(calculate, subject, change):
    question = f"What is the change in {subject} from 2022 to 2023?"
    assert calculate(question, "notes").result == change


def test_operands_have_their_period_unit_and_cell(calculate, sources):
    calculation = calculate("inventory turnover in 2023")
    assert calculation.formula == "A / ((B + C) / 2)"
    assert [(one.name, one.period, one.shown) for one in calculation.operands] == [
        ("Cost of revenues", "2023", "$720 million"),
        ("Inventories", "2023", "$100,000 thousand"),
        ("Inventories", "2022", "$80,000 thousand"),
    ]
    pages = sources("report").pages
    lit = [
        [word.text for word in pages[cited.page - 1].words if box.contains(*word.box.centre)]
        for cited in (one.citation for one in calculation.operands)
        for box in cited.boxes
    ]
    assert lit == [["720"], ["100,000"], ["80,000"]]


def test_an_operand_that_is_missing_is_shown_beside_the_others(calculate):
    calculation = calculate("Calculate the inventory turnover in 2022")
    assert [one.value for one in calculation.operands] == ["650", "80000", None]
    assert calculation.problem == "There is no result while C is in doubt."


def test_among_several_companies_the_named_one_is_taken(calculate):
    both = "report", "european"
    assert calculate("What is Nordlicht's current ratio?", *both).result == "1.44"
    assert calculate("Calculate the current ratio", *both).result is None
    mixed = "What is the sum of Nordlicht's inventories and Harbour Lights' inventories?"
    assert "different units" in calculate(mixed, *both).operands[0].doubt


def test_a_line_is_left_to_the_reader_unless_it_misreads(sources):
    calculator = Calculator("What was revenue in 2023?", sources("report"), glossary.load())
    assert calculator.first_choice() is None
    assert calculator.second_choice("$1.2 billion") is None
    assert calculator.second_choice("$12 per share") is None
    assert calculator.second_choice("70,000 (in thousands)").result == "$1,200 million"


WORDS = """revenue inventories debt 2022 2023 FY21 from to and or between than , ? . ( ) / % - = of
the ratio sum total average change growth difference more less which highest CAGR margin 0-year
Lanterns ROE how much what percentage as a is defined previous year round 2 decimals"""


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(words=st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14))
def test_any_wording_gives_a_result_without_doubt_or_a_reason(sources, words):
    calculator = Calculator(" ".join(words), sources("report"), glossary.shipped())
    if calculation := calculator.first_choice() or calculator.second_choice(None):
        assert (calculation.result is None) == (calculation.problem is not None)
        assert calculation.result is None or not any(one.doubt for one in calculation.operands)
