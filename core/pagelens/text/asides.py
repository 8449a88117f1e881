"""What a label says in brackets, such as a unit, a footnote or a short name."""

import re

_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*\]")


def asides_in(text: str) -> str:
    return " ".join(_ASIDE.findall(text))


def without_asides(text: str) -> str:
    return _ASIDE.sub(" ", text)
