"""Real PDFs as analysis sees them. It needs only their words, so no model is loaded."""

import contextlib

import pytest

from pagelens.analysis import glossary
from pagelens.analysis.calculator import Calculator
from tests import statements
from tests.reading import finish, transcript_of
from tests.sources import sources_of

DOCUMENTS = {
    "report": statements.REPORT,
    "european": statements.EUROPEAN,
    "quarterly": [statements.QUARTERLY],
    "notes": statements.NOTES,
    "contract": statements.CONTRACT,
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Makes the sources of one question, from the names of documents."""
    folder = tmp_path_factory.mktemp("analysis")
    with contextlib.ExitStack() as opened:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PAGELENS_HOME", str(folder / "home"))
            transcripts = {
                name: finish(
                    opened.enter_context(
                        transcript_of(statements.report_pdf(folder / f"{name}.pdf", pages))
                    )
                )
                for name, pages in DOCUMENTS.items()
            }

        yield lambda *names: sources_of(*(transcripts[name] for name in names))


@pytest.fixture
def calculate(sources):
    """What a question comes to if the reader finds nothing."""

    def calculated(question, *names):
        calculator = Calculator(question, sources(*names or ["report"]), glossary.load())
        return calculator.first_choice() or calculator.second_choice(None)

    return calculated
