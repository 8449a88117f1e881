"""What kind of answer a question wants."""

import re
from enum import Enum, auto

_SUMMARY = re.compile(
    r"^\W*(please |can you |could you )*(summari[sz]e|sum up|tl;?dr"
    r"|((give|write) (me )?)?(an? )?(short |brief |quick )?(summary|overview)( of\b| please|\W*$))"
    r"|\b(main|key) (points|takeaways|findings)( of| in| from)?( th(is|e) \w+)?\W*$"
    r"|\bwhat('s| is) (this|it|th(is|e) (document|report|paper|pdf|file|deck|book)) about\b",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r"(^\W*|, )(how (do|can|should|would) (i|you|we|one|users?)\b|how to\b|why\b|explain\b|describe\b"
    r"|what (should|do|can) (i|you|we) do\b|(what are the )?steps (to|for)\b|what happens\b"
    r"|how (is|are|does|do|did|was|were) .+ (work|calculated|defined?|determined|measured|done)\b)",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(
    r"^\W*(is|are|was|were|does|do|did|can|could|has|have|had|will|would|should|may|must)\b"
    r"(?! you (tell|give|find|show|list)\b)",
    re.IGNORECASE,
)


class Intent(Enum):
    FACT = auto()
    YES_OR_NO = auto()
    EXPLANATION = auto()
    SUMMARY = auto()


def intent_of(question: str) -> Intent:
    if _SUMMARY.search(question):
        return Intent.SUMMARY
    if _EXPLANATION.search(question):
        return Intent.EXPLANATION
    return Intent.YES_OR_NO if _YES_OR_NO.search(question) else Intent.FACT
