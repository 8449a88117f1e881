"""What the OCR encoder is shown of a question's document."""

import re
from collections.abc import Sequence

import torch

from pagelens.evaluation.samples import Sample
from pagelens.index.page import Page
from pagelens.pdf.words import Word
from pagelens.text.running_text import RunningText
from pagelens.training.corpus import Corpus


def is_placed(corpus: Corpus, sample: Sample) -> bool:
    """Whether it is known which pages to read. Any will do for a question without an answer."""
    example = corpus.example(sample)
    is_obvious = len(example.pages) == 1 or not sample.answers
    return bool(example.pages) and (bool(example.evidence) or is_obvious)


def evidence_pages(corpus: Corpus, sample: Sample) -> list[Page]:
    example = corpus.example(sample)
    return [corpus.read(example.pages[at]) for at in example.evidence or [0]]


def answer_spans(text: str, answers: Sequence[str]) -> list[tuple[int, int]]:
    """The characters at which a text quotes any of the answers, as whole words or numbers."""
    patterns = (r"\s*".join(map(re.escape, answer.split())) for answer in answers if answer.strip())
    return sorted(
        match.span()
        for pattern in patterns
        for match in re.finditer(rf"(?<!\w)(?<!\d[.,]){pattern}(?!\w|[.,]\d)", text, re.IGNORECASE)
    )


def answer_words(words: Sequence[Word], answers: Sequence[str]) -> list[range]:
    """The same, as indices into the words."""
    running = RunningText([word.text + word.after for word in words])
    return [running.words_at(*span) for span in answer_spans(running.text, answers)]


def excerpt(words: Sequence[Word], answers: Sequence[str], most: int) -> Sequence[Word]:
    """From a quarter of `most` words to all of them, with the answer anywhere among them."""
    quoted = answer_words(words, answers)
    held = quoted[0] if quoted else range(0)
    count = max(_between(-(-most // 4), most), len(held))
    if count >= len(words):
        return words
    start = _between(max(0, held.stop - count), min(held.start, len(words) - count))
    return words[start : start + count]


def _between(least: int, most: int) -> int:
    return int(torch.randint(least, most + 1, ()))
