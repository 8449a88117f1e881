"""Which entry of the glossary a phrase names, and what else the phrase says."""

from typing import NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.glossary import Glossary, Item, Measure
from pagelens.analysis.phrases import Keys, keys

_OF_A_COST = frozenset(keys("expense cost spending expenditure charge"))
_OF_A_MEASURE = frozenset(keys("ratio rate cycle metric percent percentage days times"))
_RATIO, _EXPENSE = keys("ratio expense")
AVERAGE, MARGIN, _NET = keys("average margin net")


class Named(NamedTuple):
    key: str
    rest: frozenset[str]
    """Words that narrow it, such as a segment or a quarter, or that make it something else."""


class Names:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._keys: dict[Keys, str] = {}
        names = [(keys(name), key) for key, entry in glossary.items() for name in entry.names]
        for name, key in names:
            self._keys.setdefault(name, key)
        for name, key in names:
            if name[-1:] == (_EXPENSE,) or (name[-1:] == (_RATIO,) and len(name) > 2):
                self._keys.setdefault(name[:-1], key)
        self._longest = max(map(len, self._keys), default=0)

    def named(self, text: str) -> Named | None:
        """By the longest name in the text."""
        said = keys(text)
        runs = [
            said[start : start + length]
            for length in range(min(self._longest, len(said)), 0, -1)
            for start in range(len(said) - length + 1)
        ]
        name = next((run for run in runs if run in self._keys), None)
        if name is None:
            return None
        key = self._keys[name]
        rest, entry = set(said) - phrases.ASKING, self.glossary[key]
        rest.difference_update(*(run for run in runs if self._keys.get(run) == key))
        if isinstance(entry, Item):
            rest -= _OF_A_COST if entry.is_cost else set()
            # Such assets are printed net, whereas "net assets" are not the assets.
            rest -= {_NET} if entry.section or key == "fixed_assets" else set()
        elif entry.kind != "amount":
            rest -= _OF_A_MEASURE | ({AVERAGE} if "average(" in entry.formula else set())
        return Named(key, frozenset(rest))

    def is_measure(self, key: str) -> bool:
        return isinstance(self.glossary[key], Measure)
