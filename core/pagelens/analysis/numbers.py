"""Figures as documents print them: currencies, scales, bracketed negatives and decimal commas."""

import re
from collections import Counter
from decimal import Decimal
from typing import Literal, NamedTuple

from pagelens.text.terms import DIGITS

Mark = Literal[".", ","]

_TENS = "thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: int(digits) for word, digits in DIGITS.items() if word != "zero"}
NUMBER_WORDS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 3)}
SCALES = {
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
_SHORT_SCALES = {
    **dict.fromkeys(["k", "tsd"], 10**3),
    "lac": 10**5,
    **dict.fromkeys(["m", "mm", "mn", "mln", "mio"], 10**6),
    "cr": 10**7,
    **dict.fromkeys(["b", "bn", "mrd"], 10**9),
    "tn": 10**12,
}
_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|RMB|INR|SEK|NOK|DKK|HKD|SGD|NZD|ZAR|PLN|BRL"
CURRENCY = rf"(?:\b(?:US|HK|NZ|[ACRS]))?\$|[€£¥₹]|\b(?:{_CODES})(?![A-Za-z])|\bRs\b\.?"
_CURRENCY_NAMES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "Rs": "₹"}
_CURRENCY_WORDS = {"dollars": "$", "euro": "€", "pounds": "£", "rupees": "₹"}
_LONG_SCALE = "|".join([*SCALES, "lac"])
_DIGITS = r"\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+"
FIGURE = re.compile(
    rf"(?P<before>(?:[-−–+(] ?|(?:{CURRENCY}) ?){{0,3}})(?<!\d)(?<!\d[.,])(?P<digits>{_DIGITS})"
    rf"(?P<closed> ?\))?(?:[ -]?(?P<scale>(?i:(?:{_LONG_SCALE})s?|bn|mn|mln|mio|mrd|tn|cr)\b)"
    r"|(?P<letter>MM|[kKmMbB])\b)?"
    rf"(?P<after> ?(?:%|(?i:per ?cent)\b|[€£¥₹]|\b(?:{_CODES})\b(?! ?\d)))?(?P<end> ?\))?"
)
_MARKED = re.compile(
    rf"(\t[-−(]?|(?:{CURRENCY}) ?)?(?<![\w.,])(?P<digits>\d+(?:[.,]\d+)+)(?![.,]?\d)"
    rf"( ?(?:%|{CURRENCY}|Mio|{_LONG_SCALE}))?"
)
_NIL = re.compile(rf"(?:{CURRENCY})? ?(?:[-–—−]+|(?i:nil)) ?%?")
_TRAILER = re.compile(r"\s*(?:[x×*†‡]+|-|\(\w\)|[(±].*)?")
_STATED_SCALE = re.compile(
    rf"(?:\bin ?|(?<=rupees)in|\( ?|(?:{CURRENCY}|dollars) ?)(?:(?:{CURRENCY}) ?)?"
    rf"(?P<long>{_LONG_SCALE})s?\b|^(?P<bare>{_LONG_SCALE})s\b"
    rf"|(?:{CURRENCY}) ?['’]?(?P<short>m|mm|mn|mio|bn|k|cr)\b"
    rf"|\b(?P<leading>m|k|t|mio|mrd|tsd)\.? ?(?:€|EUR|USD|SEK|NOK|DKK|CHF)(?![A-Za-z])"
    rf"|(?:(?:{CURRENCY}|\bin) ?['’‘]?|(?<!\d)['’‘(])000['’]?s?\b",
    re.IGNORECASE | re.MULTILINE,
)


class Amount(NamedTuple):
    value: Decimal
    unit: str = ""
    """A currency, "%" or nothing."""
    scale: int | None = None
    """Only where the figure itself says so, as "$3.1 billion" does."""
    is_ambiguous: bool = False
    """True of "1.234" where nothing shows which mark is the decimal one."""


def decimal_mark(text: str) -> Mark | None:
    """The mark that the text's unmistakable figures use."""
    votes = Counter(
        _own_mark(match["digits"])
        for match in _MARKED.finditer(text)
        # "Notes 1,2" is no figure, so a lone comma counts only in a cell or beside a unit.
        if "." in match["digits"] or match["digits"].count(",") > 1 or any(match.group(1, 3))
    )
    if votes["."] == votes[","]:
        return None
    return "." if votes["."] > votes[","] else ","


def _own_mark(digits: str) -> Mark | None:
    *whole, last = re.split("[.,]", digits)
    marks = re.findall("[.,]", digits)
    if not marks or not whole[0]:
        return "." if marks else None
    final: Mark = "." if marks[-1] == "." else ","
    if len(set(marks)) == 2 or len(marks) == 1:
        could_group = len(marks) == 1 and len(last) == 3 and re.fullmatch(r"[1-9]\d?\d?", whole[0])
        return None if could_group else final
    # A date such as 31.3.2003 shows nothing.
    return None if len(last) != 3 else "," if final == "." else "."


def amount_in_cell(text: str, mark: Mark | None) -> Amount | None:
    """None unless the text is one figure. Brackets make it negative, and a dash is nil."""
    text = text.strip()
    if _NIL.fullmatch(text):
        return Amount(Decimal(0), "%" if "%" in text else "")
    match = FIGURE.match(text)
    if match is None or not _TRAILER.fullmatch(text, match.end()):
        return None
    amount = amount_of(match, mark)
    if amount and ("(" in match["before"] or text[match.end() :] == "-"):
        return amount._replace(value=-abs(amount.value))
    return amount


def amount_of(match: re.Match[str], mark: Mark | None) -> Amount | None:
    """What a match of FIGURE says. Brackets mean nothing here, as in "ninety (90) days"."""
    printed = match["digits"]
    digits = re.sub(r"[^\d.,]", "", printed)
    own = _own_mark(digits)
    if own is None and digits != printed and not digits.isdecimal():
        own = "." if "." in digits else ","
    is_english = re.search("[$£]", match["before"]) and "." not in digits
    point = own or ("." if is_english else mark or ".")
    whole, *fraction = digits.split(point)
    groups = re.split("[.,]", whole)[1:]
    if len(fraction) > 1 or not "".join(fraction or "0").isdecimal():
        return None
    if groups and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups)):
        return None
    value = Decimal(".".join([re.sub(r"\D", "", whole) or "0", *fraction]))
    around = match["before"] + (match["after"] or "")
    currency = re.search(CURRENCY, around)
    unit = _currency(currency[0]) if currency else "%" if match["after"] else ""
    # "5m" may be metres, so a letter is a scale only beside a currency or as a capital.
    letter = match["letter"] if currency or match["letter"] in ("K", "k", "M", "B") else None
    word = match["scale"] or letter
    return Amount(
        -value if re.search("[-−–]", match["before"]) else value,
        unit,
        scale_named(word) if word else None,
        own is None and mark is None and "." in digits,
    )


def scale_named(word: str) -> int:
    return (SCALES | _SHORT_SCALES | {"t": 10**3})[word.lower().removesuffix("s")]


def scale_word(scale: int | None) -> str:
    """Such as "million", or nothing."""
    return next((word for word, factor in SCALES.items() if factor == scale), "")


def stated_scale(text: str) -> int | None:
    """The first scale that a caption or header gives, as in "(in millions)" or "£'000"."""
    match = _STATED_SCALE.search(text)
    if match is None:
        return None
    return scale_named(next(filter(None, match.groups()), "thousand"))


def stated_currency(text: str) -> str:
    if match := re.search(CURRENCY, text):
        return _currency(match[0])
    return next((sign for word, sign in _CURRENCY_WORDS.items() if word in text.lower()), "")


def _currency(printed: str) -> str:
    return _CURRENCY_NAMES.get(printed.rstrip("."), printed)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def written(value: Decimal, unit: str = "", scale: int = 1) -> str:
    """Such as "-$1,577 million", "12.5%" or "90 days"."""
    sign, digits = "-" if value < 0 else "", f"{abs(value):,f}"
    size = f" {scale_word(scale)}".rstrip()
    if is_currency(unit):
        return f"{sign}{unit}{' ' * unit.isalpha()}{digits}{size}"
    return f"{sign}{digits}{size}{'' if unit in ('', '%') else ' '}{unit}"
