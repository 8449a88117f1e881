"""Finds the words of a page that say what an answer says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagelens.analysis import implied_scales, numbers
from pagelens.index.page_index import term_hashes
from pagelens.pdf.words import text_of
from pagelens.retrieval.late_interaction import late_interaction
from pagelens.retrieval.ranked import RankedPage, RankedPassage, Retrieved
from pagelens.text.running_text import whole_words
from pagelens.text.statements import Statement
from pagelens.text.terms import spelling

_SCALE = re.compile(r"(?:\bin |\()(thousands|millions|billions|lakhs|crores)\b", re.IGNORECASE)
_UNSCALED = re.compile(implied_scales.UNSCALED, re.IGNORECASE)
_FRAGMENT_WORDS, _BLOCK_WORDS = 7, 12


@dataclass(frozen=True)
class Quote:
    ranked: RankedPassage
    statements: tuple[Statement, ...]
    """Consecutive, and what is lit up."""
    answer_words: range | None = None
    others: tuple[Statement, ...] = ()
    """Elsewhere on the page, and lit up too."""

    @property
    def words(self) -> range:
        return range(self.statements[0].start, self.statements[-1].end)

    @property
    def said(self) -> str:
        """Its statements. A fragment, such as a name above a job title, comes with its block."""
        own, words = self.statements, self.ranked.page.words
        if own[0].row is None and len(self.words) <= _FRAGMENT_WORDS:
            every = self.ranked.passage.statements
            ends = [one.end for one in every if words[one.end - 1].after == "\n\n"]
            start = max((end for end in ends if end <= self.words.start), default=0)
            stop = min((end for end in ends if end >= self.words.stop), default=len(words))
            start = max(start, self.words.start - _BLOCK_WORDS)
            stop = min(stop, self.words.stop + _BLOCK_WORDS)
            own = tuple(one for one in every if start <= one.start and one.end <= stop) or own
        return " ".join(one.text for one in own)

    @property
    def answer(self) -> str:
        """The answer as the page spells it, less the punctuation of the sentence around it."""
        text = " ".join(self.text_of(self.answer_words or self.words).split())
        text = text.strip(',;:"“”•● ')
        if not re.search(r"(\b\w\.\w|\b(Inc|Ltd|Co|Corp))\.$", text):
            text = text.rstrip(".")
        if text.count(")") > text.count("("):
            text = text.removesuffix(")")
        is_aside = text.startswith("(") and text.endswith(")") and not self.statements[0].row
        if is_aside and text.count("(") == 1:
            text = text[1:-1]
        elif text.count("(") > text.count(")"):
            # A negative figure's closing bracket may have a cell of its own.
            is_negative = self.statements[0].row and re.fullmatch(r"\([$€£¥]?[\d,.]+", text)
            text = text[1:] if text.startswith("(") and not is_negative else text + ")"
        return text.strip(',;:"“”')

    @property
    def scale(self) -> str:
        """A figure means little without the "in millions" or "%" above it, or the "million" that
        ends its list."""
        row, words = self.statements[0].row, self.answer_words or self.words
        if not re.fullmatch(r"[$€£¥(\s-]*[\d,.]+\)?", self.answer):
            return ""
        if row is None:
            return self._scale_in_prose(words)
        header = next((cell.header for cell in row.cells if cell.start == words.start), "")
        if "%" in header:
            return "%" if self.answer[0].isdigit() else ""
        above = self.text_of(range(max(0, row.header_words.start - 40), row.header_words.stop))
        if of_shares := implied_scales.of_share_counts(row.label.text, row.group, above):
            return f" (in {numbers.scale_word(of_shares)}s)" if of_shares > 1 else ""
        scales = _SCALE.findall(implied_scales.without_share_counts(above))
        is_exempt = "." in self.answer or _UNSCALED.search(f"{row.group} {row.label.text} {header}")
        return f" (in {scales[-1].lower()})" if scales and not is_exempt else ""

    def _scale_in_prose(self, words: range) -> str:
        sentence = self.text_of(self.words)
        at = len(sentence) - len(self.text_of(range(words.start, self.words.stop)))
        figure = numbers.FIGURE.match(sentence, at)
        scale = implied_scales.of_listed_sum(sentence, figure) if figure else None
        return f" {numbers.scale_word(scale)}".rstrip()

    def text_of(self, words: range) -> str:
        return text_of(self.ranked.page.words[words.start : words.stop])


def share_held(text: str, retrieved: Retrieved) -> float:
    """The share of the question's terms that a text holds, rare ones counting most."""
    held = set(term_hashes(text).tolist())
    weight = sum(retrieved.rarity.values()) or 1.0
    return sum(rarity for term, rarity in retrieved.rarity.items() if term in held) / weight


def closeness(statement: Statement, page: RankedPage, retrieved: Retrieved) -> float:
    """The share of the question that a statement holds, by its terms and by late interaction."""
    share = share_held(statement.text, retrieved)
    if len(page.patch_boxes):
        return share
    cosines = page.cosines[:, statement.start : statement.end]
    return share + late_interaction(cosines, retrieved.query.weights)


def closest_quote(ranked: RankedPassage, retrieved: Retrieved) -> Quote:
    page = retrieved.page_of(ranked)
    best = max(ranked.passage.statements, key=lambda one: closeness(one, page, retrieved))
    return Quote(ranked, (best,))


def occurrences(answer: str, ranked: RankedPassage) -> Iterator[Quote]:
    """Each place in a passage that spells the answer, whatever its case, inflection or commas."""
    wanted = spelling(answer)
    passage = ranked.passage
    for statements in (passage.statements, passage.context):
        spelt = list(_placed_stems(ranked, statements))
        stems = [one for one, _ in spelt]
        for at in range(len(stems) - len(wanted) + 1 if wanted else 0):
            if stems[at : at + len(wanted)] == wanted:
                words = range(spelt[at][1].start, spelt[at + len(wanted) - 1][1].stop)
                touched = [s for s in statements if s.start < words.stop and words.start < s.end]
                yield Quote(ranked, tuple(touched), words)


def _placed_stems(
    ranked: RankedPassage, statements: Sequence[Statement]
) -> Iterator[tuple[str, range]]:
    for statement in statements:
        for word, place in whole_words(ranked.page.words, statement.start, statement.end):
            yield from ((one, place) for one in spelling(word))
