"""How a question's words are compared with a page's labels, and the years in either."""

import functools
import re

from pagelens.text.terms import terms

Keys = tuple[str, ...]

_SAME = {
    "sale": "revenu",
    "profit": "incom",
    "earn": "incom",
    "stockhold": "sharehold",
    "shareown": "sharehold",
    "taxat": "tax",
    "amortis": "amort",
    "accrual": "accru",
}
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
DAY = re.compile(
    rf"\b{_MONTH} ?\d\d?(?:st|nd|rd|th)?\b,?|\b\d\d?(?:st|nd|rd|th)?\.? {_MONTH},?"
    r"|\b\d\d?[./]\d\d?[./](?=\d{4})",
    re.IGNORECASE,
)
FISCAL_YEAR = re.compile(
    r"(?<![\d$€£])(?<!\b0\.)(?:FY ?)?(?P<long>(?:19|20)\d\d)(?:[/–-](?P<to>\d\d)(?![\d/-]))?"
    r"(?![,.]?\d{3}\b|\.?\d|%)"
    r"|\bFY ?['’]?(?P<short>\d\d)\b",
    re.IGNORECASE,
)
_FIRST_WEEK = re.compile(r"\bjan(uary)?\.? [1-7],? (?=\d{4})", re.IGNORECASE)


@functools.lru_cache(8192)
def keys(text: str) -> Keys:
    """Search terms, with "R&D" and the letter of "Class A" kept, and synonyms made one."""
    text = re.sub(r"(?<=\w)&(?=\w)|(?<=\b\w)/(?=\w\b)", "n", text)
    text = re.sub(r"(?<=\w )(?=[A-HJ-Z]\b(?![.'’]\w))|^\W*(?=[B-HJ-Z]\W*$)", " letter", text)
    text = re.sub(r"(?i)\bEPS\b", "earnings per share", text)
    text = re.sub(r"(?i)\bnon(?=current|controlling|cash)", "non ", text)
    return tuple(_SAME.get(term, term) for term in terms(text))


def spellings(key: str) -> list[str]:
    """The search terms that have this key."""
    return [key, *(term for term, same in _SAME.items() if same == key)]


def without_dates(text: str) -> str:
    return FISCAL_YEAR.sub(" ", DAY.sub(" ", text))


def months_in(text: str) -> set[str]:
    """Of its dates, by their first three letters."""
    dates = " ".join(match[0] for match in DAY.finditer(text))
    return {month[:3].lower() for month in re.findall(_MONTH, dates, re.IGNORECASE)}


def years_in(text: str) -> list[int]:
    """Fiscal years, named for when they end: 2020/21 is 2021, and 2 January 2021 closes 2020."""
    closings = {match.end() for match in _FIRST_WEEK.finditer(text)}
    years = []
    for match in FISCAL_YEAR.finditer(text):
        year = int(match["long"] or f"20{match['short']}")
        is_split = match["to"] and int(match["to"]) == (year + 1) % 100
        years.append(year + bool(is_split) - (match.start() in closings))
    return years


TOTALS = frozenset(keys("total consolidated overall group worldwide"))
ASKING = TOTALS | frozenset(
    keys(
        """amount value figure number level size balance fiscal financial fy year years annual full
        end ended ending close during over between through across company firm business calculate
        compute work out find determine derive estimate know want need like get got had make made
        report reported record recorded generate generated achieve achieved attributed post posted
        carry hold held spend spent pay paid incur incurred come came go went stand stood exactly
        roughly approximately unadjusted usd dollars term latest most recent document inc corp
        corporation ltd plc respectively there period under within both absolute nominal
        altogether expressed"""
    )
)
"""Words of a question that need not be on the page."""
