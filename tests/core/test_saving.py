import pytest

from pagelens.errors import PagelensError
from pagelens.pdf.document import Document
from pagelens.saving import draft_of, save
from tests.pdfs import text_pdf


def test_a_failure_midway_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "notes.md"
    save(target, b"old")
    with pytest.raises(PagelensError, match=r"notes\.md.*No space"), draft_of(target) as draft:
        draft.write_bytes(b"ne")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("notes.md", b"old")]


def test_a_highlighted_copy_saved_over_a_link_to_a_private_file_keeps_both_so(tmp_path):
    real, link = tmp_path / "real.pdf", tmp_path / "link.pdf"
    real.touch(mode=0o600)
    link.symlink_to(real)
    with Document(text_pdf(tmp_path / "report.pdf", ["Words."])) as document:
        document.save_highlighted(link, [])
    assert link.is_symlink()
    assert real.read_bytes().startswith(b"%PDF")
    assert real.stat().st_mode & 0o777 == 0o600
