"""Lists of questions: text, CSV, XLSX and JSON Lines, and which of their cells are questions."""

import json
import re

from pagelens.answering.question import Question
from pagelens.errors import InputError
from pagelens.grids import list_files
from pagelens.grids.list_files import Line

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".jsonl", ".md")

_OPENING = (
    "(?:Who|Whom|Whose|What|When|Where|Which|Why|How|Is|Are|Was|Were|Do|Does|Did|Can|Could|May|"
    r"Must|Will|Would|Should|Has|Have|List|Name|Give|State|Find|Describe|Summari[sz]e)\b"
)
_ASKS = re.compile(rf"^{_OPENING}\s|[?？؟]")
_HEADER = re.compile(
    r"\W*(?:questions?(?:[ _]text)?|query|queries|prompts?|fragen?|preguntas?|domand[ae]|vraag|"
    r"vragen|perguntas?|вопросы?|问题|質問)\W*(?<!#)",
    re.IGNORECASE,
)
_TITLE = re.compile(r"(?:\S+ ){0,5}(?:questions|checklist|questionnaire):?|#+ .*", re.IGNORECASE)
_NUMBER = r"(?:Q(?:uestion)?[ .]?|No\.[ ]?|[#])?\d{1,4}(?:\.\d{1,3})*[a-z]?"
_ONLY_NUMBERING = re.compile(rf"\(?(?:{_NUMBER}|[A-Za-z]|[ivx]+|[IVX]+)[.):]?|\W*")
# "Q4 revenue?", "3.5 GHz band?" and "A. Smith's title?" begin with no numbering, so a label that
# lacks a plain mark is taken for one only before a word that opens a question.
_NUMBERING = re.compile(
    rf"""(?:[-*•◦▪·–—\uf0b7\uf0a7]\s+(?:\[[ xX]?\]\s+)?|[•☐]\s*)
    | \(?(?:Q(?:uestion)?[ ]?)?\d{{1,3}}(?:\.\d{{1,3}})*[a-z]?[.)](?:\s+|(?=[^\W\d]))
    | (?:Q|Question(?:[ ]\d+)?):\s+
    | \(?(?:[a-z]|[ivx]{{2,4}})\)\s+
    | \(?(?:{_NUMBER}|[A-Za-z]|[ivx]+|[IVX]+)[.):]?\s+(?:[-–]\s+)?(?={_OPENING})""",
    re.VERBOSE,
)


def read_questions(path: str) -> list[Question]:
    """All of them in order, so that a bad line is reported before the model is loaded."""
    content = list_files.read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        texts = _question_cells(path, _question_sheet(path, list_files.sheets(path, content)))
        return _checked(path, texts, "Row")
    return parse_questions(list_files.decoded(path, content), path)


def parse_questions(text: str, path: str) -> list[Question]:
    """`path` names it in messages, and its suffix says whether commas may part columns."""
    if path.lower().endswith((".jsonl", ".json")) or text.lstrip().startswith("{"):
        texts = _json_lines(path, text)
    else:
        lines = list_files.delimited_lines(path, text, _HEADER.fullmatch)
        texts = _question_cells(path, lines)
    return _checked(path, texts, "Line")


def _checked(path: str, texts: dict[int, str], unit: str) -> list[Question]:
    questions = []
    for number, text in texts.items():
        try:
            questions.append(Question(text))
        except InputError as error:
            raise InputError(f"{unit} {number} of {path}: {error}") from None
    if not questions:
        raise InputError(f"{path} holds no questions.")
    return questions


def _json_lines(path: str, text: str) -> dict[int, str]:
    texts = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                texts[number] = json.loads(line)["question"] + ""
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f'Line {number} of {path} is not like {{"question": "..."}}.'
            ) from None
    return texts


def _question_sheet(path: str, sheets: dict[str, list[Line]]) -> list[Line]:
    """The only one, else the only one that is named, headed or filled as a list of questions."""
    for chosen in (
        list(sheets),
        [title for title in sheets if _HEADER.fullmatch(title)],
        [title for title, lines in sheets.items() if _header(lines)],
        [title for title, lines in sheets.items() if _asking_columns(lines)],
    ):
        if len(chosen) == 1:
            return sheets[chosen[0]]
    if sheets:
        raise InputError(
            f"{path} has {len(sheets)} sheets that could hold the questions: "
            'name the right one "Questions".'
        )
    return []


def _question_cells(path: str, lines: list[Line]) -> dict[int, str]:
    """By line number, without header, numbering and the other columns."""
    numbered = {line.number for line in lines if any(map(str.isdecimal, line.cells))}
    lines = [Line(number, [_words(cell) for cell in cells]) for number, cells in lines]
    if header := _header(lines):
        position, column = header
        texts = _column(lines[position + 1 :], column)
    elif all(sum(map(bool, line.cells)) <= 1 for line in lines):
        texts = {line.number: text for line in lines if (text := "".join(line.cells))}
        if len(texts) > 1 and _is_title(texts[first := min(texts)]):
            del texts[first]
    else:
        columns = _asking_columns(lines)
        if len(columns) != 1:
            raise InputError(
                f"{path} has several columns that could hold the questions: "
                'put the heading "Question" above the right one.'
            )
        texts = _column(lines, columns[0])
        first, *others = texts
        is_header = first not in numbered and not _ASKS.search(texts[first])
        if is_header and all(_ASKS.search(texts[number]) for number in others):
            del texts[first]
    return {number: text for number, text in texts.items() if not _HEADER.fullmatch(text)}


def _words(cell: str) -> str:
    text = " ".join(cell.replace("\u200b", "").split())
    if _ONLY_NUMBERING.fullmatch(text):
        return ""
    return text[numbering.end() :] if (numbering := _NUMBERING.match(text)) else text


def _header(lines: list[Line]) -> tuple[int, int] | None:
    """Its line and column. A title may stand above it, but no question."""
    for position, line in enumerate(lines[:10]):
        for column, cell in enumerate(line.cells):
            below = lines[position + 1 :]
            # One that is alone above a table is the table's title.
            is_title = sum(map(bool, line.cells)) == 1 and any(
                sum(map(bool, other.cells)) > 1 for other in below
            )
            if _HEADER.fullmatch(cell) and not is_title and _column(below, column):
                return position, column
        if any(cell.endswith("?") for cell in line.cells):
            break
    return None


def _asking_columns(lines: list[Line]) -> list[int]:
    """Those in which at least half of the cells are questions."""
    width = max(len(line.cells) for line in lines)
    columns = (_column(lines, column).values() for column in range(width))
    return [
        column
        for column, cells in enumerate(columns)
        if cells and 2 * sum(bool(_ASKS.search(cell)) for cell in cells) >= len(cells)
    ]


def _column(lines: list[Line], column: int) -> dict[int, str]:
    return {number: text for number, cells in lines if (text := "".join(cells[column:][:1]))}


def _is_title(text: str) -> bool:
    return bool(_TITLE.fullmatch(text)) and not _ASKS.search(text)
