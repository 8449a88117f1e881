import json

from pagelens.evaluation.samples import read_samples
from pagelens.training.corpus import Corpus
from pagelens.training.typesetting import typeset
from tests.engines import filler


def article(number):
    def paragraph(at):
        code = f"k{number}x{at}"
        asked = {"question": f"Source {number}?", "answers": [{"text": code}]}
        return {"context": f"The <b>code</b> & key is {code}.", "qas": [asked]}

    return {"title": f"Article_{number}", "paragraphs": [paragraph(at) for at in range(6)]}


def extract(number, words):
    cells = [["", "2019"], ["Sales", f"{number},250"]]
    asked = {"question": "Sales?", "answer": [f"{number},250"], "answer_type": "span"}
    paragraphs = [{"text": filler(1, words)[0]}]
    return {"table": {"table": cells}, "paragraphs": paragraphs, "questions": [asked]}


def test_each_answer_is_on_its_page_alone_and_no_source_is_in_both_splits(bench, tmp_path):
    (tmp_path / "wiki.json").write_text(json.dumps({"data": [article(n) for n in range(3)]}))
    (tmp_path / "reports.json").write_text(json.dumps([extract(1, 1500), extract(2, 10)]))
    typeset([tmp_path / "wiki.json", tmp_path / "reports.json"], out := tmp_path / "out")
    train, test = (read_samples(out / f"{split}.json") for split in ("train", "test"))
    assert (len(train), len(test)) == (14, 6)
    assert not {each.question.text for each in train} & {each.question.text for each in test}

    corpus = Corpus([*train, *test], out / "documents", bench.library, max_pages=20)
    for example in map(corpus.example, corpus.samples):
        texts = [corpus.read(page).content.text for page in example.pages]
        holding = [at for at, text in enumerate(texts) if example.sample.answers[0] in text]
        assert holding == list(example.evidence)
    assert "The <b>code</b> & key" in texts[0]
    corpus.close()
