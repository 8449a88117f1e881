"""The documents in a folder."""

import os
from pathlib import Path

from pagelens.errors import InputError
from pagelens.pdf.document import SUFFIXES

MAX_FOLDER_DOCUMENTS = 500


def documents_at(given: str, most: int = MAX_FOLDER_DOCUMENTS) -> tuple[str | None, list[str]]:
    """A folder and the documents in it, or None and the one file."""
    path = Path(given).absolute()
    if ".." in path.parts:
        path = Path(os.path.realpath(path))  # So that a file has one tab or row, however reached.
    try:
        if not path.is_dir():
            return None, [str(path)]
    except OSError:
        return None, [str(path)]  # Opening it will say what is wrong.
    found = []
    for file in path.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.suffix.lower() in SUFFIXES and not hidden and file.is_file():
            found.append(str(file))
        if len(found) > most:
            raise InputError(
                f"{path.name} holds more than {most:,} documents: choose a smaller folder."
            )
    if not found:
        raise InputError(f"{path.name} holds no PDFs or scans.")
    return str(path), sorted(found, key=str.casefold)
