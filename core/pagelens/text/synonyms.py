"""Words that documents and their readers use for the same quantity."""

from pagelens.text.terms import terms

_GROUPS = (
    "revenue sales",
    "profit income earnings",
    "expense expenditure cost spending",
    "employees staff headcount workforce",
    "high highest maximum max",
    "low lowest minimum min",
    "weigh weight",
    "size dimensions",
    "total altogether overall",
    "phone telephone tel",
)
_GROUP_OF = {term: frozenset(terms(group)) for group in _GROUPS for term in terms(group)}


def with_synonyms(held: set[str]) -> set[str]:
    return held.union(*(_GROUP_OF.get(term, ()) for term in held))
