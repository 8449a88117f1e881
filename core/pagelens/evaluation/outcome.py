"""What the product did with one question, and the scores that follow from it."""

from dataclasses import dataclass

from pagelens.evaluation import answer_scores
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import Sample

SEARCH_PAGES = 5
_SMALL_AREA = 0.25


@dataclass(frozen=True)
class Reply:
    answer: str | None
    """None where the product declined."""
    pages: list[int]
    boxed_text: str
    """The words under the first evidence's boxes."""
    boxed_area: float
    seconds: float


@dataclass(frozen=True)
class Outcome:
    search_pages: list[int]
    """Best first. Empty for a question without evidence pages, which is not searched."""
    reply: Reply | None
    notes: list[str]
    error: str | None = None
    """Why the document could not be used. The question then scores 0 on everything."""


def scores(sample: Sample, outcome: Outcome, with_answers: bool) -> dict[str, float]:
    """Only the scores that apply to this question, so that each is averaged over its own."""
    found: dict[str, float] = {}
    reply = outcome.reply
    if sample.evidence_pages:
        found["top_1"] = float(_recall(sample, outcome.search_pages[:1]) > 0)
        found["top_5"] = float(_recall(sample, outcome.search_pages) > 0)
        found["recall_at_5"] = _recall(sample, outcome.search_pages)
        if with_answers:
            found["recall_kept"] = _recall(sample, reply.pages if reply else [])
        if reply:
            found["pages_kept"] = len(reply.pages)
            found["pages_at_5"] = len(outcome.search_pages)
    if with_answers:
        of_answer = _answer_scores(sample, reply or Reply(None, [], "", 0.0, 0.0))
        found |= of_answer if reply else dict.fromkeys(of_answer, 0.0)
        found["always_declining"] = float(not sample.answers)
    if reply:
        found["seconds"] = reply.seconds
    return found


def _recall(sample: Sample, pages: list[int]) -> float:
    share = len(set(sample.evidence_pages) & set(pages)) / len(set(sample.evidence_pages))
    return share if sample.accept is None else float(share > 0)


def _answer_scores(sample: Sample, reply: Reply) -> dict[str, float]:
    found = {
        "anls": answer_scores.anls(sample, reply.answer),
        "exact_match": answer_scores.exact_match(sample, reply.answer),
        "accuracy": answer_scores.generalised_accuracy(sample, reply.answer),
        "answered": float(reply.answer is not None),
    }
    if not sample.answers:
        found["declined"] = float(reply.answer is None)
    if sample.accept is None:
        return found
    right = bool(sample.answers) and is_accepted(reply.answer or "", sample.accept)
    found["wrong"] = float(reply.answer is not None and not right)
    if sample.answers:
        boxed = is_accepted(reply.boxed_text, sample.accept)
        found["right"] = float(right)
        found["in_boxes"] = float(boxed)
        found["in_small_boxes"] = float(boxed and reply.boxed_area < _SMALL_AREA)
    return found
