"""Seeded property tests: boxes land on their words, and damage never gives a traceback."""

import contextlib

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.errors import InputError, PageError
from pagelens.pdf.document import Document
from pagelens.pdf.layout import reading_order
from pagelens.pdf.reading import Token
from tests import pdfs
from tests.reading import overlap, red_ink

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
quarter_turns = st.sampled_from([0, 90, 180, 270])
fractions = st.floats(0, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(
    size=st.tuples(st.integers(400, 900), st.integers(400, 900)),
    origin=st.tuples(st.integers(-200, 200), st.integers(-200, 200)),
    crop=st.tuples(*[st.integers(0, 70)] * 4),
    place=st.tuples(fractions, fractions),
    rotation=quarter_turns,
    writing=quarter_turns,
    unit=st.sampled_from([1, 2]),
)
def test_a_words_box_is_where_its_ink_is(
    folder, size, origin, crop, place, rotation, writing, unit
):
    source = pymupdf.open()
    page = source.new_page(width=size[0], height=size[1])
    point = [170 + share * (side - 340) for share, side in zip(place, size, strict=True)]
    page.draw_rect(page.rect, None, (0.9, 0.9, 1))
    page.insert_text(point, "Highlight", fontsize=20, color=(1, 0, 0), rotate=writing)
    left, bottom = min(origin[0], 0), min(origin[1], 0)
    media = [left, bottom, size[0] + max(origin[0], 0), size[1] + max(origin[1], 0)]
    cropped = [crop[0], crop[1], size[0] - crop[2], size[1] - crop[3]]
    keys = {"MediaBox": media, "CropBox": cropped, "Rotate": rotation, "UserUnit": unit}
    for key, value in keys.items():
        source.xref_set_key(page.xref, key, str(value).replace(",", ""))
    with Document(pdfs.save(source, folder / "geometry.pdf")) as document:
        (word,) = document.read(0).words
        assert word.text == "Highlight"
        assert overlap(word.box, red_ink(document)) > 0.8


@pytest.fixture(scope="module")
def intact(folder):
    source = pymupdf.open(pdfs.text_pdf(folder / "intact.pdf", ["One page", "And another"]))
    pdfs.place(source[1], pdfs.scan("scan").resize((12, 16)), (50, 200, 400, 600))
    source.set_toc([[1, "One", 1], [2, "Two", 2]])
    source.set_page_labels([{"startpage": 0, "style": "r"}])
    source[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": source[0].rect, "page": 1})
    pdfs.add_field(source[0], "name", "Value", (72, 200, 200, 220))
    return source.tobytes(expand=255)


@settings(seeded, max_examples=150)
@given(
    kept=st.one_of(st.just(1.0), fractions),
    changes=st.lists(
        st.tuples(st.integers(0, 10**6), st.sampled_from(b"\0 09-/<>[(R\xff")), max_size=25
    ),
)
def test_a_damaged_file_gives_a_result_or_a_clear_error(folder, intact, kept, changes):
    content = bytearray(intact)
    for position, byte in changes:
        content[position * 7919 % len(content)] = byte
    path = folder / "damaged.pdf"
    path.write_bytes(content[: round(kept * len(content))])
    try:
        document = Document(path)
    except InputError as error:
        assert "damaged.pdf" in str(error)
        return
    with document:
        assert all(entry.page_index < document.page_count for entry in document.outline())
        for index in range(document.page_count):
            document.links(index)
            with contextlib.suppress(PageError):
                assert document.render(index, 30, 40).size == (30, 40)
                assert all(
                    0 <= edge <= 1 for word in document.read(index).words for edge in word.box
                )


@settings(seeded, max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["word", "Word", "12", "$", ")", "•", "1.", "字", "שלום", "end."]),
            st.integers(1, 20).map(lambda column: column * 24),
            st.integers(1, 24).map(lambda row: row * 7),
            st.sampled_from([4, 21, 60]),
            st.sampled_from([6, 10, 10, 10, 24]),
            st.sampled_from([0, 0, 0, 0, 90, 33]),
        ),
        max_size=80,
    ),
    st.booleans(),
)
def test_layout_neither_loses_nor_repeats_a_word(fields, order_known):
    tokens = [
        Token(*field, drawn=index if order_known else -1) for index, field in enumerate(fields)
    ]
    rules = [(0, 50, 600, 50), (0, 120, 600, 120), (200, 0, 200, 200)]
    words = reading_order.to_words(reading_order.arrange(tokens, rules), 600, 200)
    assert sorted(word.text for word in words) == sorted(token.text for token in tokens)
    assert [word.line for word in words] == sorted(word.line for word in words)
