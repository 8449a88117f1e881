import pytest

from pagelens.text.terms import terms


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("employ", "Employed"),
        ("566000", "566,000"),
        ("resume", "Résumé"),
        ("office", "oﬃce"),
        ("FY2021", "FY 2021"),
        ("cash_ratio", "cash ratio"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(typed, printed):
    assert terms(typed) == terms(printed) != []


def test_filler_is_dropped_and_decimals_stay_whole():
    assert terms("What was the 3.5% fee?") == ["3.5", "fee"]


def test_cjk_is_found_inside_a_longer_run():
    assert set(terms("净利润")) <= set(terms("本年度净利润增长"))


def test_a_word_is_not_cut_at_its_vowel_signs():
    words = ["कंपनी", "की", "कुल", "आय", "நிறுவனம்", "ఆదాయం"]
    assert terms(" ".join(words) + "।") == words


def test_a_thai_word_is_found_within_its_phrase():
    assert set() < set(terms("รายได้")) < set(terms("บริษัทมีรายได้เพิ่มขึ้น"))
    assert not set(terms("พนักงาน")) & set(terms("บริษัทมีรายได้เพิ่มขึ้น"))
