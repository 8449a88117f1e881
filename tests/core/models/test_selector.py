import pytest
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pagelens.models import catalogue
from pagelens.models.hardware import Hardware, is_x86
from pagelens.models.model import folder_of
from pagelens.models.selector import Selector
from tests.engines import FACTS, filler

QUESTION = "How long is the warranty?"
PASSAGES = [*FACTS, "[SEP] a", *filler(1, words=500)]


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("int8", 0.3)])
def test_passages_read_together_score_as_the_stock_model_scores_each(
    cpu_models, precision, tolerance
):
    if precision == "int8" and not is_x86():
        pytest.skip("int8 is the default only on x86")
    folder = folder_of(catalogue.helper("selector"))
    tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
    stock = AutoModelForSequenceClassification.from_pretrained(folder).requires_grad_(False)
    pairs = (
        tokenizer(QUESTION, passage, truncation=True, max_length=320, return_tensors="pt")
        for passage in PASSAGES
    )
    expected = [float(stock(**pair).logits) for pair in pairs]

    selector = Selector(folder, Hardware("cpu", precision, "fp32"))
    assert selector.relevances(QUESTION, PASSAGES) == pytest.approx(expected, abs=tolerance)
    assert selector.relevances(QUESTION, []) == []
