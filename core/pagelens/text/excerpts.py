"""A part of a passage on one line, for where the whole is too long."""


def excerpt(passage: str, start: int, end: int, ellipsis: str) -> str:
    """A range of characters, widened to whole words. The ellipsis shows where it was cut."""
    first = passage.rfind(" ", 0, max(0, start)) + 1
    last = passage.find(" ", end)
    kept = passage[first:] if last < 0 else f"{passage[first:last]} {ellipsis}"
    return f"{ellipsis} " * bool(first) + " ".join(kept.replace("\t", " | ").split())
