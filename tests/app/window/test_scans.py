import pytest
from PySide6.QtGui import QGuiApplication

from pagelens.ocr import scripts
from tests import pdfs


@pytest.fixture
def scan(tmp_path):
    return pdfs.scanned_pdf(tmp_path / "scan.pdf", ["Harbour dues are payable."], size=(420, 200))


def test_ocr_is_offered_and_once_downloaded_scans_can_be_found_and_copied(
    hub, ocr_models_folder, user, scan
):
    for network in scripts.networks_for("default"):
        files = (ocr_models_folder / network.name).glob("inference.*")
        hub.add(network.download.repo, {file.name: file.read_bytes() for file in files})
    user.open(scan)
    (offer,) = user.until(lambda: user.notices)
    assert "needs the OCR models (31 MB, Apache-2.0)" in offer
    assert hub.requests == []
    user.press("Ctrl+F")
    user.type("dues")
    user.until(lambda: "No matches (1 of 1 pages not fully read yet)" in user.reads())

    user.push("Download")
    user.until(lambda: user.window.reader.find_bar.count.text() == "1 of 1")
    assert user.notices == []
    assert "not fully read" not in user.reads()
    user.press("Esc")
    user.drag(user.point_of(0, "Harbour"), user.point_of(0, "dues"))
    user.press("Ctrl+C")
    user.until(lambda: QGuiApplication.clipboard().text() == "Harbour dues")


def test_if_ocr_cannot_be_had_that_is_said_once(hub, user, scan, tmp_path):
    hub.status = 403
    user.open(scan)
    user.push("Download")
    user.until(lambda: "from their pictures alone" in user.notices[0])
    user.push("Dismiss")
    user.open(pdfs.scanned_pdf(tmp_path / "another.pdf", ["More words."], size=(420, 200)))
    user.until(lambda: "1 page not fully read" in user.reads())
    user.settle()
    assert user.notices == []

    user.push("1 page not fully read")
    user.push("Close")
    assert "needs the OCR models" in user.until(lambda: user.notices)[0]


def test_another_writing_system_gets_its_own_recogniser(hub, user, scan):
    user.open(scan)
    user.until(lambda: user.notices)
    user.push("Dismiss")
    user.press("Ctrl+,")
    user.dialog("Settings").script.setFocus()
    user.type("Kor")
    user.push("Save")
    user.until(lambda: user.notices)
    assert "korean" in user.desk.problems.download.models[-1].repo
    assert user.tab_names == ["scan.pdf"]
