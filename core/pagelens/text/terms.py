"""Search terms: the stems of the words that carry meaning."""

import functools
import re
import threading
import unicodedata

import Stemmer

_PAIRED = "\u0e01-\u0e3a\u0e40-\u0e4e\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# India's scripts write vowels as marks, which are no letters to `re`.
_VOWEL_SIGNS = "".join(
    c for c in map(chr, range(0x900, 0xE00)) if unicodedata.category(c)[0] == "M"
)
_LETTERS = rf"[^\W\d_{_PAIRED}]+"
_PIECE = re.compile(
    rf"(?P<paired>[{_PAIRED}]+)|\d+(?:[.,]\d+)*|{_LETTERS}(?:[{_VOWEL_SIGNS}]+(?:{_LETTERS})?)*"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")

YEAR = re.compile(r"(?<![\d,.])(?:1[89]|20)\d\d(?![,.]?\d)")
FILLER = frozenset(
    """a about according all also am an and any are as at be been being but by can could d did do
    does doing for from give had has have having he her here his how i if in into is it its just ll
    m many me much my of on one or our please re s shall she should show so some t tell than that
    the their them then there these they this those to us ve was we were what whats when where
    which who whom whose why will with would you your""".split()  # noqa: SIM905
)

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
DIGITS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split())}

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def pieces(text: str) -> list[str]:
    """Lower-case words and numbers. CJK and Thai have no spaces, so they give overlapping pairs."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    found = []
    for match in _PIECE.finditer(unicodedata.normalize("NFC", bare)):
        piece = match[0]
        if match["paired"]:
            found += [piece[start : start + 2] for start in range(max(1, len(piece) - 1))]
        else:
            found.append(_THOUSANDS.sub("", piece))
    return found


def terms(text: str) -> list[str]:
    return [stem(piece) for piece in pieces(text) if piece not in FILLER]


def spelling(text: str) -> list[str]:
    """Every piece, such that "two years" and "2 year" are spelt alike."""
    return [DIGITS.get(piece) or stem(piece) for piece in pieces(text)]


@functools.lru_cache(50_000)
def stem(piece: str) -> str:
    with _stemmer_lock:
        return _stemmer.stemWord(piece)
