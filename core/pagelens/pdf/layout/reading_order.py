"""A page's tokens as words in reading order."""

import functools
import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pagelens.pdf import characters
from pagelens.pdf.layout import columns, fragments, paragraphs, table_headers, tables
from pagelens.pdf.layout.fragments import Fragment
from pagelens.pdf.layout.ruling import Ruling
from pagelens.pdf.layout.tables import Line
from pagelens.pdf.reading import Rect, Token, to_box
from pagelens.pdf.words import Word


def arrange(tokens: Sequence[Token], rules: Sequence[Rect]) -> list[tuple[Line, str]]:
    """Each line, with what parts it from the next. `rules` are the page's thin lines."""
    arranged: list[tuple[Line, str]] = []
    for angle, group in _by_direction(tokens):
        mirrored = _is_right_to_left(group)
        placed, ruling = fragments.level(group, angle, mirrored), Ruling(rules, angle, mirrored)
        blocks = [
            table_headers.join(tables.into_lines(rows, ruling), ruling)
            for rows in columns.blocks(fragments.find_fragments(placed), ruling)
        ]
        for lines, following in zip(blocks, [*blocks[1:], None], strict=True):
            last = paragraphs.between_blocks(lines, following) if following else "\n\n"
            arranged += zip(lines, [*paragraphs.endings(lines), last], strict=True)
    return arranged


def to_words(arranged: list[tuple[Line, str]], width: float, height: float) -> list[Word]:
    printed: list[tuple[list[Token], int, str]] = []
    for number, (line, ending) in enumerate(arranged):
        for cell in line:
            for fragment in cell:
                after = (
                    " " if fragment is not cell[-1] else "\t" if cell is not line[-1] else ending
                )
                printed.append((_as_read(fragment), number, after))

    @functools.cache
    def vocabulary() -> set[str]:
        lines = (" ".join(token.text for token in tokens) for tokens, _, _ in printed)
        return paragraphs.vocabulary_of("\n".join(lines))

    words = []
    for index, (tokens, number, ending) in enumerate(printed):
        for token, following in itertools.pairwise(tokens):
            after = fragments.separator(token, following)
            words.append(Word(token.text, to_box(token.rect, width, height), number, after))
        text = tokens[-1].text
        if ending == " " and not (text.isascii() and text[-1] not in "-/"):
            text, ending = paragraphs.mend(text, printed[index + 1][0][0].text, vocabulary())
        box = to_box(tokens[-1].rect, width, height)
        words.append(Word(text.replace("\xad", "-"), box, number, ending))
    return words


def _by_direction(tokens: Sequence[Token]) -> Iterator[tuple[float, list[Token]]]:
    """The text that runs each way, with its exact angle, and the most text first."""
    by_angle = defaultdict(list)
    for token in tokens:
        by_angle[token.angle].append(token)
    groups: dict[float, list[Token]] = {}
    for angle in sorted(by_angle, key=lambda angle: -len(by_angle[angle])):
        alike = (other for other in groups if abs((angle - other + 180) % 360 - 180) < 8)
        groups.setdefault(next(alike, angle), []).extend(by_angle[angle])
    for main, group in groups.items():
        yield main + statistics.median((t.angle - main + 180) % 360 - 180 for t in group), group


def _is_right_to_left(tokens: Sequence[Token]) -> bool:
    foreign = [token.text for token in tokens if not token.text.isascii()]
    backwards = sum(bool(characters.RIGHT_TO_LEFT.search(text)) for text in foreign)
    return backwards > 0 and 2 * backwards > sum(token.text[0].isalpha() for token in tokens)


def _as_read(fragment: Fragment) -> list[Token]:
    """Within a line, a phrase in a script of the other direction runs against the rest."""
    tokens = [word.token for word in fragment.words]
    if len(tokens) == 1:
        return tokens
    ends = fragments.level([tokens[0], tokens[-1]], tokens[0].angle, False)
    mirrored = ends[0].x0 > ends[1].x0 + tokens[0].size / 2
    if not mirrored and not characters.RIGHT_TO_LEFT.search(fragment.text):
        return tokens
    from_left = tokens[::-1] if mirrored else tokens
    backwards = {token for token in tokens if characters.RIGHT_TO_LEFT.search(token.text)}
    if backwards and (mirrored or _is_right_to_left(tokens)):
        return characters.reversed_for_reading(
            from_left, lambda token: token not in backwards and any(map(str.isalpha, token.text))
        )
    runs = itertools.groupby(from_left, backwards.__contains__)
    return [token for reverse, run in runs for token in list(run)[:: -1 if reverse else 1]]
