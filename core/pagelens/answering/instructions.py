"""The end of the reader's prompt. Training uses it too, so that both ask alike."""

from pagelens.answering.intent import Intent
from pagelens.models.model import Model
from pagelens.retrieval.reference_prompt import SUFFIX

DECLINED = "Not answerable"

_DECLINE = f' If the document does not say, answer "{DECLINED}".'
_INSTRUCTIONS = {
    ("quoted", Intent.FACT): "\nGive a very brief answer.",
    ("reasoned", Intent.FACT): SUFFIX + _DECLINE,
    ("reasoned", Intent.YES_OR_NO): SUFFIX + _DECLINE,
    ("reasoned", Intent.EXPLANATION): "\nAnswer with the steps, or in a few sentences." + _DECLINE,
}


def question_ids(model: Model, question: str, intent: Intent, follows_text: bool) -> list[int]:
    """The question, its instruction and the close of the user's turn."""
    lead = "\n\nQuestion: " if follows_text else ""
    text = lead + question + _INSTRUCTIONS[model.entry.support, intent]
    return model.backbone.tokenizer.encode(text) + model.backbone.closing
