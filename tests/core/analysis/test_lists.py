import pytest

from pagelens.analysis.list_requests import list_request
from pagelens.analysis.lists import listed
from pagelens.analysis.things import is_unbroken


@pytest.fixture
def go_through(sources):
    def found(question, *names):
        request = list_request(question)
        return request and listed(request, sources(*names or ["contract"]))

    return found


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many times is the Landlord mentioned?", "3"),
        ("how many times does pet appear in the contract", "4"),
        ('How many times does the word "pet" appear?', "1"),
        ("How many times is pet or pets mentioned?", "4"),
        ("How many times is arbitration mentioned?", "0"),
        ("Which pages mention the rent?", "1, 2"),
        ("On which pages is the deposit or fire mentioned?", "1, 3"),
        ("Which pages discuss termination?", "2, 3"),
        ("How many pages mention the Tenant?", "2"),
        ("How many clauses mention the Landlord?", "3"),
        ("List all email addresses in the document.", "keys@example.org [1]"),
        ("list every dollar amount", "$2,500 [1]\n$6,000 [1]\n$150 [1]"),
        ("Which pages mention arbitration?", None),
    ],
)
def test_answers(go_through, question, answer):
    assert go_through(question).answer == answer


@pytest.mark.parametrize(
    ("question", "clauses"),
    [
        ("List every clause that mentions termination", ["4.", "7."]),
        ("List every clause that allows the Tenant to terminate.", ["7."]),
        ("Which clauses deal with pets or repairs?", ["5.", "6."]),
    ],
)
def test_clauses_come_whole_and_say_what_was_looked_for(go_through, question, clauses):
    listing = go_through(question).listing
    assert [item.passage.split()[0] for item in listing.items] == clauses
    assert all(item.passage.endswith(".") for item in listing.items)
    assert "Other wordings are not listed" in listing.criterion


def test_each_mention_is_lit_alone(go_through, sources):
    words = sources("contract").pages[1].words
    lit = [
        [word.text for word in words if item.boxes[0].contains(*word.box.centre)]
        for item in go_through("Find all mentions of pets").listing.items
    ]
    assert lit == [["Pets."], ["pet"], ["Pets"], ["pets."]]


def test_pages_of_several_documents_are_named(go_through):
    found = go_through("Which pages mention rent?", "contract", "report")
    assert found.answer == "contract.pdf: 1, 2; report.pdf: 6"


@pytest.mark.parametrize(
    "question",
    [
        "How many times can the Landlord enter?",
        "Which pages have photographs?",
        "How many tables are there?",
        "How many pets are allowed?",
        "Which clause covers pets?",
    ],
)
def test_what_words_cannot_settle_is_left_alone(go_through, question):
    assert go_through(question) is None


def test_captions_are_counted_only_if_none_can_be_missing():
    assert all(is_unbroken(one.split()) for one in ("1 2 3", "A B", "I II", "1.1 1.2 2.1"))
    assert not any(is_unbroken(one.split()) for one in ("1 3", "1", "31.1 31.2"))
