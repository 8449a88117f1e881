import pytest
from PIL import Image

from pagelens.errors import InputError
from pagelens.evaluation.document_files import as_one_document, locate
from pagelens.pdf.document import Document


@pytest.fixture
def folder(tmp_path):
    for name in ("a.pdf", "old/a.pdf", "val/b.pdf", "dev/one/1.jpg", "dev/two/1.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def test_files_are_found_at_any_depth(folder):
    found = locate(["a.pdf", "b.pdf", "two/1.jpg"], folder)
    assert list(found.values()) == [
        folder / "a.pdf",
        folder / "val/b.pdf",
        folder / "dev/two/1.jpg",
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["1.jpg"], "could be"),
        (["a.pdf", "c.pdf", "d.pdf", "c.pdf"], r"lacks c\.pdf and 1 more"),
        (["../a.pdf"], "lacks"),
    ],
)
def test_an_absent_or_ambiguous_file_is_named(folder, names, message):
    with pytest.raises(InputError, match=message):
        locate(names, folder)


def test_page_images_become_one_document_in_the_given_order_and_the_same_each_time(tmp_path):
    pages = {"p9.png": ("RGB", "red"), "p10.png": ("L", "black"), "p1.png": ("RGBA", "blue")}
    for name, (mode, colour) in pages.items():
        Image.new(mode, (400, 300), colour).save(tmp_path / name)
    hashes = set()
    for _ in range(2):
        with as_one_document([tmp_path / name for name in pages]) as path, Document(path) as joined:
            colours = [joined.render(index, 40, 30).getpixel((20, 15)) for index in range(3)]
            assert colours == [(255, 0, 0), (0, 0, 0), (0, 0, 255)]
            hashes.add(joined.content_hash)
        assert not path.exists()
    assert len(hashes) == 1


def test_a_damaged_page_image_is_named(folder):
    with pytest.raises(InputError, match="is not a readable image"):
        as_one_document([folder / "dev/one/1.jpg", folder / "dev/two/1.jpg"]).__enter__()
