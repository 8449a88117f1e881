import re

import pytest

from pagelens.analysis import glossary
from pagelens.analysis.glossary import GlossaryError
from pagelens.analysis.naming import Names


def test_every_name_leads_to_its_own_entry():
    names = Names(glossary.shipped())
    for key, entry in glossary.shipped().items():
        assert [names.named(name) for name in entry.names] == [(key, set())] * len(entry.names)


def test_the_examples_in_a_new_file_replace_and_add_entries(calculate):
    assert calculate("ROE 2023").result == "28.00%"
    path = glossary.user_file()
    examples = re.sub(r"(?m)^# (?=\[|\w+ = )", "", path.read_text("utf-8"))
    own = '[measure.burn]\nnames = "burn rate"\nformula = "-change(cash) ^ 1 / 12"\nkind = "amount"'
    path.write_text(f"{examples}\n{own}", "utf-8-sig", newline="\r\n")
    assert calculate("ROE 2023").result == "32.56%"
    assert calculate("What is the burn rate?").result == "-$3,333.33 thousand"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[measure.a]\nformula = cash", "line 2"),
        ('[measure.a]\nformula = "cash / sails"', "sails, which is not defined"),
        ('[measure.a]\nformula = "cash /"', "not arithmetic"),
        ("[measure.a]\nformula = \"open('notes.txt')\"", "cannot use open"),
        ('[measure.a]\nformula = "cash.real"', "cannot use cash.real"),
        ('[measure.cash]\nformula = "cash_ratio * 2"', "by way of itself"),
        ('[measure.a]\nformular = "cash"', "formular, which is none of"),
        ('[measure.a]\nformula = "cash"\nkind = "euros"', "must be one of"),
        ('[item.a]\nlabels = ["a"]', "needs its statement"),
        ('[item.a]\nstatement = "income"\nlabels = [1]', "list of texts"),
        ('a = "cash"', "must be under"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(GlossaryError, match=cause):
        glossary.check(text)
