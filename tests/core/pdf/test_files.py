"""What a worker holds open, which on Windows nobody else can replace or delete."""

import psutil

from pagelens.pdf import files
from pagelens.pdf.reading import FileKey
from tests import pdfs


def is_held(path):
    return str(path.resolve()) in [file.path for file in psutil.Process().open_files()]


def test_a_file_that_is_read_whole_is_not_held(pdf, monkeypatch):
    monkeypatch.setattr(files, "_READ_WHOLE_BELOW", 1_000_000)
    key = FileKey(str(pdfs.text_pdf(pdf, ["Secret"], password="key")), (1,), "key")
    with files.open_file(key) as document:
        assert document[0].get_text().strip() == "Secret"
        assert not is_held(pdf)


def test_closing_lets_go_of_a_file_that_was_touched_while_open(pdf, monkeypatch):
    monkeypatch.setattr(files, "_READ_WHOLE_BELOW", 0)
    before = FileKey(str(pdfs.text_pdf(pdf, ["Words"])), (1,), None)
    after = before._replace(stamp=(2,))
    for key in (before, after):
        files.kept_open(key)
    assert is_held(pdf)
    files.close(after)
    assert not is_held(pdf)
