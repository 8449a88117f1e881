"""A question to several files that names one of them."""

import pytest

from pagelens.analysis.named_files import named_files
from tests.pdfs import text_pdf
from tests.sources import sources_of

RENT = "The annual rent is {}, payable quarterly in advance."
FILES = {
    "Dock Road lease": [
        "Lease of the premises at Dock Road. The tenant is Tern Chandlery, of Kestrel Estates.",
        RENT.format("£48,000") + " A deposit of £12,000 is paid on signing.",
    ],
    "Mill Lane lease": [
        "Lease of the premises at Mill Lane. The tenant is Alder Print, of Kestrel Estates.",
        RENT.format("£31,500") + " The CEO may not sublet to a firm from outside Europe.",
    ],
    "Mill Road lease": [
        "Lease of the premises at Mill Road. The tenant is Shingle Foods.",
        RENT.format("£72,250") + " A deposit of £18,000 is paid on signing.",
    ],
    "rent review": ["Each rent is reviewed in the spring."],
    "canteen": ["Soup is served on Fridays."],
}


@pytest.fixture
def files(library, tmp_path):
    paths = [text_pdf(tmp_path / f"{name}.pdf", pages) for name, pages in FILES.items()]
    with library.open(paths) as documents:
        yield documents


def test_which_files_a_question_names(files):
    sources = sources_of(*files.transcripts)
    expected = {
        "What is the deposit at Mill Lane?": {1},
        "What is the rent at Mill Lane?": {1, 3},
        "deposit at mill road": {2},
        "What does the lease say about repairs at Dock Road?": {0},
        "What does Alder Print pay?": {1},
        "What does Kestrel Estates charge at Mill Lane?": {1},
        "What does Kestrel Estates charge?": {0, 1},
        "Is Mill Lane dearer than Dock Road?": {0, 1},
        "Does the canteen deliver to Mill Lane?": {1, 4},
        "What is the rent?": None,
        "May the CEO sublet?": None,
        "Who may be from outside Europe?": None,
        "What is the rent at Quay Street?": None,
    }
    named = {question: named_files(question, sources) for question in expected}
    assert {question: one and one.document_indices for question, one in named.items()} == expected
    assert named_files("Rent at Mill Lane?", sources_of(files.transcripts[1])) is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the annual rent at Mill Lane?", "£31,500"),
        ("what is the annual rent at mill road", "£72,250"),
        ("How much is the deposit for Dock Road?", "£12,000"),
        ("How much is the deposit at Mill Lane?", None),
    ],
)
def test_the_answer_comes_from_the_named_file_or_from_none(files, question, answer):
    result = files.ask(question)
    assert (result.question, result.answer) == (question, answer)
    assert len({one.document for one in result.evidence if "lease.pdf" in one.document}) == 1
    assert any("only at the files that name" in note for note in result.notes)


def test_two_parts_that_name_one_file_say_so_once(files):
    result = files.ask("Who is the tenant at Dock Road and how much is the deposit for Dock Road?")
    assert len(result.parts) == 2
    assert result.notes == ("This looks only at the files that name Dock Road.",)
