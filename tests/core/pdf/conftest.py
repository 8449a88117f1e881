import pytest

from pagelens.pdf.document import Document
from tests import pdfs


@pytest.fixture(scope="module", autouse=True)
def running_workers(tmp_path_factory):
    """The workers end with the last open document, and starting them for each test is slow."""
    with Document(pdfs.text_pdf(tmp_path_factory.mktemp("open") / "open.pdf", ["open"])):
        yield


@pytest.fixture
def pdf(tmp_path):
    return tmp_path / "document.pdf"
