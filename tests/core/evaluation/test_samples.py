"""Each record has the fields of its benchmark's published annotations, with made-up content."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.errors import InputError
from pagelens.evaluation.samples import read_samples

MMLONGBENCH = {
    "doc_id": "a.pdf",
    "question": "Which colours?",
    "answer": "['red', 'blue']",
    "evidence_pages": "[3, 5]",
    "evidence_sources": "['Chart']",
    "answer_format": "List",
}
LONGDOCURL = {
    "doc_no": "4000001",
    "start_end_idx": [42, 71],
    "question": "How many?",
    "answer": 5,
    "evidence_pages": [54],
    "evidence_sources": ["Table"],
    "answer_format": "Integer",
}
MP_DOCVQA = {
    "question": "Who?",
    "doc_id": "abc",
    "page_ids": ["abc_p9", "abc_p10"],
    "answers": ["Ann", "Ann Lee"],
    "answer_page_idx": 1,
    "data_split": "val",
}
DOCVQA = {"question": "Who?", "image": "documents/abc_1.png", "docId": 7, "answers": ["Ann"]}
SLIDEVQA = {
    "deck_name": "deck_95",
    "image_urls": [
        "https://example.org/95/deck-1-1024.jpg",
        "https://example.org/95/deck-2-1024.jpg",
    ],
    "question": "When?",
    "answer": "2014",
    "evidence_pages": [2],
}
DUDE = {
    "docId": "f00",
    "question": "Which?",
    "answers": ["A", "B"],
    "answers_page_bounding_boxes": [[{"page": 4}, {"page": 0}], [{"page": 4}]],
    "answer_type": "list/extractive",
    "data_split": "val",
}
DECLINED = {"answer": "Not answerable", "answer_format": "None", "evidence_pages": "[]"}
DUDE_DECLINED = {
    "answers": [""],
    "answers_page_bounding_boxes": [],
    "answer_type": "not-answerable",
}
DECK = ("deck_95/deck-1-1024.jpg", "deck_95/deck-2-1024.jpg")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "samples.json"

    def read(content, split=None):
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_samples(path, split)

    return read


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (MMLONGBENCH, ("MMLongBench-Doc", ("a.pdf",), ("red", "blue"), (3, 5), "list")),
        (MMLONGBENCH | DECLINED, ("MMLongBench-Doc", ("a.pdf",), (), (), "text")),
        (LONGDOCURL, ("LongDocURL", ("4000001.pdf",), ("5",), (54,), "int")),
        (MP_DOCVQA, ("MP-DocVQA", ("abc_p9.jpg", "abc_p10.jpg"), ("Ann", "Ann Lee"), (2,), "text")),
        (DOCVQA, ("DocVQA", ("abc_1.png",), ("Ann",), (1,), "text")),
        (SLIDEVQA, ("SlideVQA", DECK, ("2014",), (2,), "text")),
        (DUDE, ("DUDE", ("f00.pdf",), ("A", "B"), (1, 5), "list")),
        (DUDE | DUDE_DECLINED, ("DUDE", ("f00.pdf",), (), (), "text")),
    ],
)
def test_each_benchmark_is_recognised_with_pages_from_one(read, record, expected):
    (got,) = read([record])
    assert (
        got.benchmark,
        got.files,
        got.answers,
        got.evidence_pages,
        got.answer_format,
    ) == expected


def test_pages_that_a_table_library_saved_as_floats_are_read(read):
    assert read([MMLONGBENCH | {"evidence_pages": [3.0, 50.0]}])[0].evidence_pages == (3, 50)


def test_longdocurl_is_asked_on_its_run_of_pages(read):
    assert read([LONGDOCURL])[0].question.scope.page_indices == range(41, 71)


@pytest.mark.parametrize(
    "content",
    [
        {"dataset_name": "x", "data": [DOCVQA, DOCVQA]},
        f"{json.dumps(DOCVQA)}\r\n\r\n{json.dumps(DOCVQA)}\r\n",
        "\ufeff" + json.dumps([DOCVQA, DOCVQA], indent=2),
    ],
)
def test_wrapped_lists_json_lines_and_a_byte_order_mark_read_alike(read, content):
    assert read(content) == read([DOCVQA]) * 2


def test_a_file_of_several_splits_needs_one_chosen(read):
    records = [DUDE, {"docId": "f01", "question": "Secret?", "data_split": "test"}]
    with pytest.raises(InputError, match="splits test, val: choose one"):
        read(records)
    assert read(records, "val") == read([DUDE])
    with pytest.raises(InputError, match=r"Question 2 .* no 'answers' field"):
        read(records, "test")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no questions"),
        ("[{", "is not JSON"),
        ("[1]", "not a list of questions"),
        ([{"question": "Why?"}], "none of the fields that name a document"),
        ([MMLONGBENCH, MMLONGBENCH | {"question": " "}], "Question 2 .* question is empty"),
        ([MMLONGBENCH | {"answer": None}], "answer is empty"),
        ([MMLONGBENCH | {"evidence_pages": "3-5"}], "not a list"),
        ([MMLONGBENCH | {"evidence_pages": ["iv"]}], "not page numbers"),
        ([MMLONGBENCH | {"answer_format": "Date"}], "answer_format is 'Date'"),
        ([MMLONGBENCH | {"accept": []}], "nothing in accept"),
    ],
)
def test_bad_annotations_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from([MMLONGBENCH, LONGDOCURL, MP_DOCVQA, DOCVQA, SLIDEVQA, DUDE]),
    st.recursive(st.none() | st.integers() | st.floats() | st.text("[]'1,a "), st.lists),
    st.data(),
)
def test_any_value_in_any_field_gives_a_sample_or_a_sentence(read, record, value, data):
    try:
        (sample,) = read([record | {data.draw(st.sampled_from(sorted(record))): value}])
    except InputError as error:
        assert str(error).startswith("Question 1 of")
    else:
        assert sample.files and all(page >= 0 for page in sample.evidence_pages)


def test_the_everyday_halves_share_no_document_and_a_fifth_has_no_answer():
    folder = Path(__file__).parents[2] / "benchmarks" / "questions"
    halves = [read_samples(folder / f"everyday_{half}.json") for half in ("tuning", "untuned")]
    assert not {each.files for each in halves[0]} & {each.files for each in halves[1]}
    for half in halves:
        assert sum(not each.answers for each in half) / len(half) == pytest.approx(0.2, abs=0.02)
        assert all(bool(s.answers) == bool(s.accept) == bool(s.evidence_pages) for s in half)


def test_the_published_mmlongbench_annotations_are_read(shared_data):
    samples = read_samples(shared_data / "mmlongbench-dev" / "samples.json")
    assert (len(samples), sum(bool(each.evidence_pages) for each in samples)) == (275, 217)
