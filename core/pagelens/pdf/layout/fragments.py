"""Fragments, which are words that sit close together on one line, and rows of them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from pagelens.pdf import characters
from pagelens.pdf.reading import Token

_BULLETS = "•●○◦▪■□◆◇►▶➢➤✓✔☐☑☒‣⁃∙·*–—»-"
_BULLET = re.compile(f"[{_BULLETS}]")
_ENUMERATOR = re.compile(r"\(?(\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]|\[\d{1,3}\]")
_LIST_ITEM = re.compile(f"[{_BULLETS[:-5]}]|([{_BULLETS}]|{_ENUMERATOR.pattern}) ")
_NUMBER = re.compile(r"[\d\s.,:/$€£¥%()+±×x*†−–—-]+[kKMB]?|[Nn]/[Aa]")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥]\(?|\(")
_NUMBER_TAIL = re.compile(r"[)%]+")
_CONNECTIVE = re.compile(r"(,|&|[a-z]-|\b(and|or|of|the|for|to|in|on|from|by|with|at|an?))$")
_WORD_GAP = 0.8
"""In ems. Two columns can be as little as one em apart."""


class Placed(NamedTuple):
    """A token on the page turned so that its text is level."""

    x0: float
    x1: float
    y: float
    token: Token


class Fragment:
    __slots__ = (
        "bottom",
        "first",
        "last",
        "numeric",
        "size",
        "text",
        "top",
        "words",
        "x0",
        "x1",
        "y",
    )

    def __init__(self, words: list[Placed]) -> None:
        self.words = sorted(words, key=lambda word: word.x0)
        self.x0, self.x1 = self.words[0].x0, max([word.x1 for word in words])
        main = sorted(words, key=lambda word: word.token.size)[len(words) // 2]
        self.y, self.size = main.y, main.token.size
        self.top, self.bottom = self.y - self.size / 2, self.y + self.size / 2
        drawn = [word.token.drawn for word in words]
        self.first, self.last = min(drawn), max(drawn)
        self.text = " ".join([word.token.text for word in self.words])
        self.numeric = bool(_NUMBER.fullmatch(self.text))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def bold(self) -> bool:
        return all(word.token.bold for word in self.words)

    @property
    def monospaced(self) -> bool:
        return all(word.token.monospaced for word in self.words)

    @property
    def starts_item(self) -> bool:
        return bool(_LIST_ITEM.match(self.text))

    def overlaps(self, other: "Fragment") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1

    def follows(self, other: "Fragment") -> bool:
        """Whether the file draws this straight after the other."""
        return other.last >= 0 and self.first == other.last + 1

    def runs_on_from(self, other: "Fragment") -> bool:
        """Whether the wording shows that this is the rest of the other's phrase."""
        if self.starts_item or other.text.endswith(":"):
            return False
        return self.text.lstrip("(")[:1].islower() or bool(_CONNECTIVE.search(other.text))

    def joined(self, other: "Fragment") -> "Fragment":
        return Fragment(self.words + other.words)


Row = list[Fragment]


def level(tokens: Iterable[Token], angle: float, mirrored: bool) -> list[Placed]:
    """Mirroring a right-to-left page lets every later step read from the left."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    placed = []
    for token in tokens:
        x = (token.x * cos + token.y * sin) * (-1 if mirrored else 1)
        y = token.y * cos - token.x * sin
        placed.append(Placed(x - token.length / 2, x + token.length / 2, y, token))
    return placed


def find_fragments(words: list[Placed]) -> list[Fragment]:
    """`words` come as they were drawn or recognised, which keeps most lines together."""
    runs: list[list[Placed]] = []
    for word in words:
        if runs and _adjoins(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    fragments: list[Fragment] = []
    for row in into_rows(map(Fragment, runs)):
        fragments.append(row[0])
        for before, fragment in zip([None, *row], row[1:], strict=False):
            if _belongs_with(fragments[-1], fragment, bool(before and before.numeric)):
                fragments[-1] = fragments[-1].joined(fragment)
            else:
                fragments.append(fragment)
    return fragments


def into_rows(fragments: Iterable[Fragment]) -> list[Row]:
    """Fragments that are level with each other, from the top down and then from the left."""
    rows: list[Row] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.y):
        if rows and _is_level(rows[-1], fragment):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row, key=lambda fragment: fragment.x0) for row in rows]


def separator(before: Token, after: Token) -> str:
    """What parts two words of one fragment."""
    if characters.IS_UNSPACED.match(before.text) and characters.IS_UNSPACED.match(after.text):
        return ""
    if after.glued or (after.text in (",", ".") and before.text[-1] not in ",."):
        return ""
    if _CURRENCY.fullmatch(before.text) and _NUMBER.fullmatch(after.text):
        return ""
    return "" if _NUMBER_TAIL.fullmatch(after.text) and _NUMBER.fullmatch(before.text) else " "


def _is_level(row: Row, fragment: Fragment) -> bool:
    smaller, larger = sorted((row[0].size, fragment.size))
    offset = fragment.y - row[0].y
    if offset < 0.2 * smaller:
        return True
    return offset < 0.45 * min(larger, 1.6 * smaller) and not any(
        min(other.x1, fragment.x1) - max(other.x0, fragment.x0) > larger for other in row[-40:]
    )


def _adjoins(before: Placed, after: Placed) -> bool:
    smaller, larger = before.token.size, after.token.size
    if smaller > larger:
        smaller, larger = larger, smaller
    if abs(after.y - before.y) > 0.55 * min(larger, 1.6 * smaller):
        return False
    gap = max(after.x0 - before.x1, before.x0 - after.x1)
    if after.token.text in ("$", "€", "£") and gap > 0 and _NUMBER.fullmatch(before.token.text):
        # It opens the next column's figure, unless it closes this one as in "12 €".
        return after.token.text == "€" and gap < 0.45 * smaller
    if gap < 0.45 * smaller:
        return gap > -larger
    if gap > _WORD_GAP * min(larger, 1.3 * smaller):
        return False
    # Figures in a crowded table are closer than words elsewhere.
    both_figures = _NUMBER.fullmatch(before.token.text) and _NUMBER.fullmatch(after.token.text)
    return before.token.monospaced or not both_figures


def _belongs_with(before: Fragment, after: Fragment, among_figures: bool) -> bool:
    """Statements set the currency sign far from its figure, and lists the marker from its item."""
    gap = (after.x0 - before.x1) / max(before.size, after.size)
    if gap > -1 and _adjoins(before.words[-1], after.words[0]):
        return True
    if _CURRENCY.fullmatch(before.text):
        return after.numeric and gap < 14 and not _CURRENCY.match(after.text.lstrip("("))
    if _NUMBER_TAIL.fullmatch(after.text):
        return before.numeric and gap < 1.5
    if among_figures and before.numeric:
        return False  # A dash there stands for nil.
    is_marker = _BULLET.fullmatch(before.text) or _ENUMERATOR.fullmatch(before.text)
    limit = 1.5 if before.numeric and not before.text[0].isalnum() else 3.5
    return bool(is_marker) and -1 < gap < limit and not after.numeric and len(after.text) > 1
