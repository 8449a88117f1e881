"""What parts each line from the next: a wrap, the end of an item or heading, or a paragraph."""

import itertools
import re
import statistics

from pagelens.pdf import characters
from pagelens.pdf.layout.fragments import Fragment
from pagelens.pdf.layout.tables import Line

_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)]?$")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-‐\xad]$")
_FIGURE_AFTER_WORDS = re.compile(
    r"(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred)"
    r"|\b(?:twen|thir|fou?r|fif|six|seven|eigh|nine)(?:teen|ty))\n\(\d+\) [a-z]",
    re.IGNORECASE,
)
"""A contract's "ninety (90) days" starts no list item where the line breaks inside it."""
_LETTERS = re.compile(r"[^\W\d_]+")
# Words that begin compounds far more often than they begin a longer word.
_COMPOUND_STARTS = frozenset(
    ["self", "non", "well", "third", "long", "short", "high", "low", "full", "half", "cross"]
)


def endings(lines: list[Line]) -> list[str]:
    """For each line of a block but the last."""
    if _is_bar(lines):
        return ["\t"] * (len(lines) - 1)
    prose = [line[0][0] for line in lines if len(line) == 1]
    gaps = [
        (b[0][0].top - a[0][0].bottom) / a[0][0].size
        for a, b in itertools.pairwise(lines)
        if len(a) == len(b) == 1 and b[0][0].runs_on_from(a[0][0])
    ]
    usual_gap = min(statistics.median(gaps), 1.7) if gaps else 0.35
    right = max((fragment.x1 for fragment in prose), default=0.0)
    result = []
    for index, (line, following) in enumerate(itertools.pairwise(lines)):
        if len(line) > 1 or len(following) > 1:
            result.append(_beside_table(line, lines[index + 1 : index + 4]))
            continue
        above, below = line[0][0], following[0][0]
        margin = _margin(above, lines[max(0, index - 3) : index + 4], right)
        third = lines[index + 2][0][0] if index + 2 < len(lines) else None
        hangs = third is not None and abs(third.x0 - below.x0) < below.size / 2
        result.append(_between_prose(above, below, usual_gap, margin, hangs))
    return result


def _margin(fragment: Fragment, nearby: list[Line], block_margin: float) -> float:
    """A quotation, or text beside a picture, has a right margin of its own."""
    ends = [line[0][0].x1 for line in nearby if len(line) == 1]
    has_own = len(ends) > 4 and max(ends) - fragment.x0 > 0.6 * (block_margin - fragment.x0)
    return max(ends) if has_own else block_margin


def _beside_table(line: Line, upcoming: list[Line]) -> str:
    """Where this line or the next is a table row."""
    following = upcoming[0]
    above, below = line[0][-1], following[0][0]
    gap = (below.top - max(cell[-1].bottom for cell in line)) / above.size
    if len(line) == 1 and gap < 0.6 and len(following[0]) > 1 and below.runs_on_from(above):
        return " "
    if len(line) > 1 and len(following) > 1:
        return "\n\n" if gap > 3.5 else "\n"
    table_goes_on = any(len(later) > 1 for later in upcoming)
    return "\n" if table_goes_on and gap < 2 else "\n\n"


def between_blocks(block: list[Line], following: list[Line]) -> str:
    """A sentence may run on from the foot of one column to the head of the next."""
    if _is_bar(block) and _is_bar(following):
        return "\n"
    last, first = block[-1], following[0]
    above, below = last[0][-1], first[0][0]
    runs_on = (
        len(last) == len(first) == 1
        and len(above.words) > 3
        and below.top - above.bottom < above.size
        and _same_size(above, below)
        and below.text[0].islower()
        and not _SENTENCE_END.search(above.text)
    )
    return " " if runs_on else "\n\n"


def _is_bar(lines: list[Line]) -> bool:
    """A chart's bar has its figures above its name, and reads best as a table row."""
    labels = [line[0][0] for line in lines]
    return (
        1 < len(lines) < 9
        and all(len(line) == 1 for line in lines)
        and all(label.numeric and label.overlaps(labels[-1]) for label in labels[:-1])
        and len(labels[-1].words) < 4
    )


def _between_prose(
    above: Fragment, below: Fragment, usual_gap: float, margin: float, hangs: bool
) -> str:
    """`hangs` is whether the line after these two starts where the second does."""
    size = min(above.size, below.size)
    gap = (below.top - above.bottom) / size
    ended = bool(_SENTENCE_END.search(above.text))
    runs_on = below.runs_on_from(above) and not ended
    restyled = not _same_size(above, below) or above.bold != below.bold
    if restyled and not (runs_on and len(above.words) > 2 and 0.6 < above.size / below.size < 1.5):
        under_heading = above.size > 1.1 * below.size or (above.bold and _same_size(above, below))
        return "\n" if under_heading and gap < 3 else "\n\n"
    is_full = above.x1 > margin - 5 * size and len(above.words) > 5
    # An icon or a formula in a line pushes it down.
    spaced = gap > usual_gap + ((1.8 if is_full else 0.6) if runs_on else 0.35)
    if not spaced and _FIGURE_AFTER_WORDS.search(f"{above.text}\n{below.text}"):
        return " "
    if below.starts_item and (
        ended
        or spaced
        or not below.text[0].isalnum()
        or above.x1 < margin - 4 * size
        or below.x0 < above.x0 - size / 2
        or above.starts_item
    ):
        return "\n" if gap < usual_gap + 1.2 else "\n\n"
    if spaced or not above.overlaps(below):
        return "\n\n"
    if above.monospaced and below.monospaced and not (runs_on and _is_sentence(above)):
        return "\n"
    first_word = below.words[0]
    had_room = above.x1 + first_word.x1 - first_word.x0 + size < margin
    indented = below.x0 > above.x0 + 0.8 * size and not (above.starts_item or hangs)
    if ended and indented and below.x1 >= above.x1 - size and not below.text[0].islower():
        return "\n\n"
    if runs_on and (len(above.words) > 1 or _BROKEN_WORD.search(above.text)):
        return " "
    is_large = len(above.words) > 1 and above.size >= 16 and not ended
    return " " if not had_room and (above.width > 11 * size or is_large) else "\n"


def _same_size(above: Fragment, below: Fragment) -> bool:
    tolerance = 1.1 if min(above.first, below.first) >= 0 else 1.3
    return 1 / tolerance < above.size / below.size < tolerance


def _is_sentence(fragment: Fragment) -> bool:
    """Typewritten prose wraps, and code does not."""
    return len(fragment.words) > 4 and not re.search(r"[=_{}\[\]#]|\w\(|--\w", fragment.text)


def mend(word: str, following: str, vocabulary: set[str]) -> tuple[str, str]:
    """A word at a wrap, and what parts it from the next. `vocabulary` is the page's, lowercased."""
    if characters.IS_UNSPACED.match(word) and characters.IS_UNSPACED.match(following):
        return word, ""
    broken, rest = _BROKEN_WORD.search(word), _LETTERS.match(following)
    if not (broken and rest):
        return word, "" if re.search(r"\w[-–/]$", word) and following[0].isalnum() else " "
    head, tail = broken[1].lower(), rest[0].lower()
    if tail in ("and", "or") and head + tail not in vocabulary:
        return word, " "
    is_compound = (
        f"{head}-{tail}" in vocabulary
        or head in _COMPOUND_STARTS
        or (following[0].isupper() and not broken[1].isupper())
        or len(head) == 1
        or (min(len(head), len(tail)) > 3 and ({head, tail} <= vocabulary or tail == "based"))
        or ("-" in word[:-1] + following and (head in vocabulary or tail in vocabulary))
    )
    keeps_hyphen = is_compound and word[-1] != "\xad" and head + tail not in vocabulary
    return word if keeps_hyphen else word[:-1], ""


def vocabulary_of(wrapped_text: str) -> set[str]:
    """Words and compounds, leaving out the halves of those that are broken over two lines."""
    whole = re.sub(r"(?<![^\W\d_])[^\W\d_]+[-‐\xad]\n[^\W\d_]+", " ", wrapped_text.lower())
    return {*_LETTERS.findall(whole), *re.findall(r"\b(?=([^\W\d_]+-[^\W\d_]+))", whole)}
