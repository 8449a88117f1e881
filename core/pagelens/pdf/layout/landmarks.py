"""A page's headings, and what might be its printed number."""

import re
import statistics
from collections.abc import Sequence

from pagelens.pdf.layout.tables import Line
from pagelens.pdf.reading import Heading
from pagelens.pdf.words import Word, text_of

_FOLIO = re.compile(r"([A-Z]{1,2}-|\d{1,2}-)?\d{1,5}|(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})")
_PAGE_WORDS = ("page", "p.", "seite", "página", "pagina", "第")
_MARGIN = 0.13
_EDGE_LINES = 3
_MOST_HEADINGS = 8
_MOST_SLIDE_WORDS = 200
_SLIDE_TITLE_SIZE = 48.0


def folios(words: Sequence[Word]) -> tuple[str, ...]:
    """Numbers at either end of the outermost lines, or after "Page". The footer's come first."""
    lines: dict[int, list[Word]] = {}
    for word in words:
        lines.setdefault(word.line, []).append(word)
    by_height = sorted(lines.values(), key=lambda line: line[0].box.y0)
    # A printed web page can end well above the foot of the sheet.
    outermost = [line for line in by_height[-1:] if len(line) <= 6]
    outermost += [line for line in by_height[::-1][:_EDGE_LINES] if line[0].box.y1 > 1 - _MARGIN]
    outermost += [line for line in by_height[:_EDGE_LINES] if line[0].box.y0 < _MARGIN]
    found = []
    for line in outermost:
        line = [word for word in line if any(map(str.isalnum, word.text))]
        for index, word in enumerate(line):
            before = line[index - 1] if index else None
            stands_out = (
                before is None
                or before.after == "\t"
                or before.text.lower() in _PAGE_WORDS
                or word.after not in ("", " ")
                or word is line[-1]
            )
            text = word.text.strip("-–—[]()|").split("/")[0]
            if stands_out and _FOLIO.fullmatch(text):
                found.append(text.lstrip("0") or "0")
    return tuple(dict.fromkeys(found))


def body_size(arranged: list[tuple[Line, str]]) -> float:
    sizes = [cell[0].size for line, _ in arranged for cell in line for _ in cell[0].words]
    return round(statistics.median(sizes), 1) if sizes else 0.0


def headings(
    arranged: list[tuple[Line, str]], words: Sequence[Word], is_landscape: bool
) -> tuple[Heading, ...]:
    """Short paragraphs of their own that are larger than the page's text, or bold.

    A slide has one heading, its title, and all slides rank alike.
    """
    is_slide = is_landscape and len(words) < _MOST_SLIDE_WORDS
    body = body_size(arranged)
    by_line: dict[int, list[Word]] = {}
    for word in words:
        by_line.setdefault(word.line, []).append(word)
    found, start = [], 0
    for end, (_, ending) in enumerate(arranged, 1):
        if ending == " ":
            continue
        numbers, start = range(start, end), end
        lines = [arranged[number][0] for number in numbers]
        if len(lines) > 3 or any(len(line) > 1 for line in lines):
            continue
        first = lines[0][0][0]
        title = text_of(word for number in numbers for word in by_line[number])
        larger = first.size > (1.15 if first.first >= 0 else 1.4) * body
        # A title page or a sparse slide has no smaller text to compare with.
        alone = numbers[0] == 0 and len(words) < 25 and first.size >= max(18, body)
        bold = first.bold and first.size > 0.95 * body and len(lines) == 1
        reads_as_title = (
            2 <= len(title) <= 110
            and sum(map(str.isalpha, title)) > len(title) / 2
            and not (title[0].islower() or title[0] in "-•" or title.endswith((",", ";")))
            and (larger or not title.endswith((".", ":")))
        )
        y = by_line[numbers[0]][0].box.y0
        stands_out = y < 0.2 or (larger or alone) if is_slide else larger or alone or bold
        if stands_out and reads_as_title and y < 1 - _MARGIN:
            found.append(Heading(title, round(first.size, 1), y))
    if is_slide and found:
        slide_title = max(found, key=lambda heading: (heading.y < 0.2, heading.size))
        return (slide_title._replace(size=_SLIDE_TITLE_SIZE),)
    largest = sorted(found, key=lambda heading: -heading.size)[:_MOST_HEADINGS]
    return tuple(heading for heading in found if heading in largest)
