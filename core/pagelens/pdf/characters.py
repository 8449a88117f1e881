"""What a character's script means for splitting, ordering and comparing words."""

import re
import unicodedata

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
"""Chinese and Japanese, where each character is a word of its own."""
WORD = re.compile(f"[{UNSPACED}](?<!\\s)|[^\\s{UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNMAPPED = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]"
)
"""What a font without a Unicode map gives."""

# Ligatures, Arabic letter shapes and Kangxi radicals. NFKC on everything would make 10² into 102.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]|\xad(?!$)")
# TeX's older fonts draw an accent as a character of its own, before its letter.
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyıcnrzAEIOUCZ]|(?<=ˇ)[sS])")


def clean(word: str) -> str:
    """The word as someone would type it."""
    if word.isascii() and word.isprintable():
        return word
    word = _ZERO_WIDTH.sub("", UNMAPPED.sub("", word))
    word = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
    word = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], word)
    return unicodedata.normalize("NFC", word).strip()
