"""The question as URaG's authors put it, and the tokens of it that they score."""

from pagelens.models.backbone import Backbone
from pagelens.models.segment import UNSCORED, Segment

SUFFIX = "\nPlease try to answer the question with short words or phrases if possible."


def reference_question(backbone: Backbone, question: str) -> tuple[Segment, list[int]]:
    """The end of the prompt, and the character at which each scored token ends.

    The newline after the question is scored too. It fuses with a final "?" into one token, so
    question and suffix are tokenised together.
    """
    ids, ends = backbone.tokenizer.encode_with_ends(question + SUFFIX)
    scored = len(ids) - len(backbone.tokenizer.encode(SUFFIX[1:]))
    ids += backbone.closing
    cells = [index if index < scored else UNSCORED for index in range(len(ids))]
    return backbone.decoder.text_segment(ids, cells), ends[:scored]
