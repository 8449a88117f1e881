import contextlib
import os
import sys

import pymupdf
import pytest
from PIL import Image

from pagelens.errors import DocumentChangedError, InputError, PagelensError, PasswordError
from pagelens.pdf import limits
from pagelens.pdf.document import Document
from pagelens.pdf.geometry import Box
from pagelens.pdf.navigation import Highlight
from tests import pdfs
from tests.reading import layer_text, workers_of


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"Dear reader,\n", "is not a PDF"),
        (b"<html><body><p>Not found</p></body></html>", "is not a PDF"),
        (b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "is not a PDF"),
        (b"%PDF-1.7\n" + bytes(range(256)), "damaged|no pages"),
        (b"II+\0\x08\0\0\0" + bytes(64), "is a BigTIFF"),
    ],
)
def test_an_unusable_file_gets_one_sentence(pdf, content, message):
    if content is not None:
        pdf.write_bytes(content)
    with pytest.raises(InputError, match=message):
        Document(pdf)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        Document(tmp_path)


@pytest.mark.parametrize("name", ["年次 報告 é.pdf", "-no extension", "misnamed.png", "\udcff.pdf"])
def test_any_name_opens_even_read_only(tmp_path, name):
    if "\udcff" in name and sys.platform != "linux":
        pytest.skip("only Linux has names that are not Unicode")
    path = pdfs.text_pdf(tmp_path / name, ["Opened"])
    path.chmod(0o444)
    assert layer_text(path) == "Opened"


def test_a_file_without_its_index_is_repaired_silently(pdf, capfd):
    content = pdfs.text_pdf(pdf, ["First", "Second"]).read_bytes()
    pdf.write_bytes(b"mail header\n" + content[: content.rindex(b"\nxref")])
    assert layer_text(pdf, 1) == "Second"
    assert capfd.readouterr() == ("", "")


def test_passwords(pdf):
    pdfs.text_pdf(pdf, ["Secret"], password="sésame")
    with pytest.raises(PasswordError, match="needs a password"):
        Document(pdf)
    for wrong in ("wrong", "s\udce9same"):
        with pytest.raises(PasswordError, match="does not open"):
            Document(pdf, wrong)
    with Document(pdf, "sésame") as document:
        assert document.encrypted
        assert document.read(0).words[0].text == "Secret"
        with pytest.raises(PasswordError):
            Document(pdf)


def test_a_file_that_only_restricts_editing_needs_no_password(pdf):
    source = pymupdf.open(stream=pdfs.text_pdf(pdf, ["Open"]).read_bytes())
    source.save(pdf, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner")
    with Document(pdf, "unneeded") as document:
        assert not document.encrypted
        assert document.read(0).words[0].text == "Open"


def test_a_render_has_exactly_the_size_and_the_part_asked_for(pdf):
    pdfs.drawn_pdf(pdf, lambda page: page.draw_rect((306, 0, 612, 396), None, (1, 0, 0)))
    with Document(pdf) as document:
        image = document.render(0, 101, 37, Box(0.25, 0.0, 0.75, 0.4))
    assert image.size == (101, 37)
    assert [image.getpixel((x, 18)) for x in (48, 52)] == [(255, 255, 255), (255, 0, 0)]


def test_a_photograph_is_turned_as_its_camera_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.new("RGB", (400, 200), "white")
    image.paste("black", (0, 0, 50, 50))
    image.save(tmp_path / "photo.jpg", exif=exif)
    with Document(tmp_path / "photo.jpg") as document:
        assert document.sizes[0][0] < document.sizes[0][1]
        assert max(document.render(0, 20, 40).getpixel((18, 1))) < 30


def test_many_documents_share_two_processes(tmp_path):
    with contextlib.ExitStack() as stack:
        paths = [pdfs.text_pdf(tmp_path / f"{n}.pdf", [f"File{n}"]) for n in range(30)]
        documents = [stack.enter_context(Document(path)) for path in paths]
        assert [d.read(0).words[0].text for d in documents] == [f"File{n}" for n in range(30)]
        assert len(workers_of("pdf")) == 2


def test_limits_refuse_with_their_figure(tmp_path, pdf):
    with (tmp_path / "huge.pdf").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 8 GB"):
        Document(tmp_path / "huge.pdf")
    (tmp_path / "huge.pdf").unlink()

    source = pymupdf.open()
    page = source.new_page().xref
    root = int(source.xref_get_key(page, "Parent")[1].split()[0])
    count = limits.MAX_PAGES + 1
    source.update_object(root, f"<</Type/Pages/Count {count}/Kids[{f'{page} 0 R ' * count}]>>")
    for _ in range(count):
        source.get_new_xref()
    with pytest.raises(InputError, match="50,001 pages, and the limit is 50,000"):
        Document(pdfs.save(source, pdf))

    with pytest.raises(InputError, match="the limit is 720,000"):
        Document(pdfs.text_pdf(pdf, [""], size=(800_000, 1000)))

    Image.new("1", (20_000, 16_000)).save(tmp_path / "huge.png", compress_level=1)
    with pytest.raises(InputError, match="the limit is 300 million"):
        Document(tmp_path / "huge.png")


def test_a_changed_or_deleted_file_is_never_read_as_the_old_one(pdf):
    pdfs.text_pdf(pdf, ["Before"])
    with Document(pdf) as document:
        document.read(0)
        os.utime(pdf, (1, 1))
        assert document.read(0).words[0].text == "Before"
        pdfs.text_pdf(pdf, ["Latest"])
        with pytest.raises(DocumentChangedError, match="has changed"):
            document.read(0)
        with Document(pdf) as reopened:
            assert reopened.content_hash != document.content_hash
            assert reopened.read(0).words[0].text == "Latest"
            pdf.unlink()
            with pytest.raises(DocumentChangedError, match="deleted"):
                reopened.render(0, 10, 10)


def test_outline_links_and_labels(pdf):
    source = pymupdf.open(stream=pdfs.text_pdf(pdf, ["a", "b", "c"]).read_bytes())
    source.set_toc([[1, "One", 1], [2, "Détail", 2, 396], [1, "Two", 3]])
    source.set_page_labels([{"startpage": 0, "style": "r"}, {"startpage": 2, "style": "D"}])
    area = pymupdf.Rect(0, 0, 306, 198)
    for url in ("https://example.org/a", "mailto:a@example.org", "javascript:x()", "file:///a.exe"):
        source[0].insert_link({"kind": pymupdf.LINK_URI, "from": area, "uri": url})
    source[0].insert_link({"kind": pymupdf.LINK_LAUNCH, "from": area, "file": "a.exe"})
    target = {"page": 2, "to": pymupdf.Point(0, 198)}
    source[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": area, **target})
    with Document(pdfs.save(source, pdf)) as document:
        assert document.labels == ("i", "ii", "1")
        outline = document.outline()
        assert [entry[:3] for entry in outline] == [(1, "One", 0), (2, "Détail", 1), (1, "Two", 2)]
        assert outline[1].y == pytest.approx(0.5)
        assert [link[1:] for link in document.links(0)] == [
            (None, 0, "https://example.org/a"),
            (None, 0, "mailto:a@example.org"),
            (2, 0.25, None),
        ]
        assert {link.box for link in document.links(0)} == {Box(0, 0, 0.5, 0.25)}


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_highlights_are_standard_annotations_on_a_copy(pdf, tmp_path, rotation):
    original = pdfs.text_pdf(pdf, ["one two three"], rotation=rotation, password="key").read_bytes()
    with Document(pdf, "key") as document:
        highlight = Highlight(0, [document.read(0).words[1].box], "Why (not) <b>?")
        document.save_highlighted(tmp_path / "copy.pdf", [highlight])
    copy = pymupdf.open(tmp_path / "copy.pdf")
    assert copy.needs_pass and copy.authenticate("key")
    page = copy[0]
    (annotation,) = page.annots()
    assert (annotation.type[1], annotation.info["content"]) == ("Highlight", "Why (not) <b>?")
    quad = pymupdf.Quad(annotation.vertices)
    assert page.get_textbox(quad.rect).strip() == "two"
    assert quad.ur.x - quad.ul.x > quad.rect.height
    assert pdf.read_bytes() == original


def test_highlights_never_replace_the_original(pdf, tmp_path):
    os.link(pdfs.text_pdf(pdf, ["text"]), tmp_path / "alias.pdf")
    with Document(pdf) as document:
        for target in (pdf, tmp_path / "alias.pdf"):
            with pytest.raises(InputError, match="never changes"):
                document.save_highlighted(target, [])
        with pytest.raises(PagelensError, match="could not be saved"):
            document.save_highlighted(tmp_path / "no folder" / "copy.pdf", [])


def test_an_image_is_saved_as_a_highlighted_pdf(tmp_path):
    pdfs.scan("text").save(tmp_path / "scan.png")
    with Document(tmp_path / "scan.png") as document:
        document.save_highlighted(tmp_path / "copy.pdf", [Highlight(0, [Box(0.1, 0.1, 0.5, 0.12)])])
    assert [kind for _, kind, _ in pymupdf.open(tmp_path / "copy.pdf")[0].annot_xrefs()] == [
        pymupdf.PDF_ANNOT_HIGHLIGHT
    ]
