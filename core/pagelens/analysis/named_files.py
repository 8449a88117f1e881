"""Which of several files a question is about.

The rent clauses of three leases differ only in their figure, and none names its premises. So "the
rent at Mill Lane" has to choose the file before any page is ranked.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from pagelens.analysis import phrases
from pagelens.analysis.sources import Sources
from pagelens.answering import premises


class NamedFiles(NamedTuple):
    document_indices: frozenset[int]
    names: tuple[str, ...]
    """As the question has them."""
    question: str
    """Less a closing "at Mill Lane" that is those files' own name, and has done its work."""


class _Name(NamedTuple):
    text: str
    called: frozenset[int]
    """The files that go by it."""
    holders: frozenset[int]
    """Those, and the files with all of it on one page."""
    is_on_a_cover: bool

    @property
    def is_proper(self) -> bool:
        """Unlike "rent", which may be a word of "rent review.pdf", or "CEO"."""
        return " " in self.text or not (self.text.islower() or self.text.isupper())

    @property
    def picks_files(self) -> bool:
        """A name deep in one file, such as "Europe", may be put otherwise in the next."""
        if self.is_proper:
            return bool(self.called) or self.is_on_a_cover
        return bool(self.called) and self.holders == self.called


def named_files(question: str, sources: Sources) -> NamedFiles | None:
    """None unless some files have one of the question's names, and others have none."""
    every = frozenset(page.ref.document_index for page in sources.pages)
    if len(every) < 2:
        return None
    names = [_looked_up(text, sources) for text in _names(question, sources)]
    names.sort(key=lambda name: len(name.holders))
    rarest = next((name for name in names if name.picks_files), None)
    if rarest is None:
        return None
    chosen, used = rarest.holders, [rarest.text]
    # Another name either describes the same files, or brings in those that they are compared with.
    for name in names:
        files = name.called or name.holders
        if files and files.isdisjoint(chosen):
            chosen, used = chosen | files, [*used, name.text]
    if chosen == every:
        return None
    if rarest.is_proper and chosen == rarest.called:
        question = _without(rarest.text, question)
    return NamedFiles(chosen, tuple(used), question)


def _names(question: str, sources: Sources) -> list[str]:
    """Its capitalised names, and its runs of words from a file's name. Only the longest count."""
    found = premises.names(question)
    for own in sources.names.values():
        found += _runs(question, own)
    found = list(dict.fromkeys(found))
    return [name for name in found if not any(name in other for other in set(found) - {name})]


def _runs(question: str, own: frozenset[str]) -> Iterator[str]:
    def is_own(word: re.Match[str]) -> bool:
        keys = set(phrases.keys(word[0])) - phrases.ASKING
        return bool(keys) and keys <= own

    for is_a_name, run in itertools.groupby(re.finditer(r"\w+", question), is_own):
        if is_a_name:
            words = list(run)
            yield question[words[0].start() : words[-1].end()]


def _looked_up(text: str, sources: Sources) -> _Name:
    keys = frozenset(phrases.keys(text))
    called = frozenset(index for index, own in sources.names.items() if keys <= own)
    printed = [page.ref for page, has in sources.held(keys).items() if has == keys]
    holders = called | {ref.document_index for ref in printed}
    return _Name(text, called, holders, any(ref.page_index == 0 for ref in printed))


def _without(name: str, question: str) -> str:
    closing = rf"(?i) (at|for|from|in|of|on|under) (the )?{re.escape(name)}(?=\W*$)"
    return re.sub(closing, "", question)
