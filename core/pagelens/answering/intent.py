"""What kind of answer a question wants."""

import re
from enum import Enum, auto

_SUMMARY = re.compile(
    r"^\W*(please |can you |could you )*(summari[sz]e|sum up|tl;?dr"
    r"|((give|write) (me )?)?(an? )?(short |brief |quick )?(summary|overview)( of\b| please|\W*$))"
    r"|\b(main|key) (points|takeaways|findings)( of| in| from)?( th(is|e) \w+)?\W*$"
    r"|\bwhat('s| is) (this|it|th(is|e) (document|report|paper|pdf|file|deck|book)) about\b"
    r"|^\W*what('s| is| does) (on )?((page|slide) \d+|the \w+ (page|slide))( say| about)?\W*$",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r"(^\W*|, )(how (to|do|does|did|can|could|should|would|will|is|are|was|were)|why|explain"
    r"|describe|what (should|do|can) (i|you|we) do|(what are the )?steps (to|for)|what happens)\b"
    r"|^\W*what('s| is| does) (in |shown in |the (title|caption) of (the )?)?"
    r"(fig(ure|\.)?|table|chart|exhibit) \d+[\w.-]*( show| about)?\W*$",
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
