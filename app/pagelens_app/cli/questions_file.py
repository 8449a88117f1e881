"""Reads `--questions FILE`: JSON Lines of {"question": ...}."""

import json
from pathlib import Path

from pagelens.answering.question import Question
from pagelens.errors import InputError


def read_questions(path: str) -> list[Question]:
    """All of them, so that a bad line is reported before the model is loaded."""
    try:
        lines = Path(path).read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    questions = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            questions.append(Question(json.loads(line)["question"]))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f'Line {number} of {path} is not like {{"question": "..."}}.'
            ) from None
        except InputError as error:
            raise InputError(f"Line {number} of {path}: {error}") from None
    if not questions:
        raise InputError(f"{path} holds no questions.")
    return questions
