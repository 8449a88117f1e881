"""One question put to a whole collection, whatever its size, for the collection's conversation."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from pagelens.answering.question import Question, Turn
from pagelens.conversations.exchange import Exchange
from pagelens.errors import InputError, check_stop
from pagelens.grids.visits import Activity, Visits, source_of
from pagelens.index.transcript import Transcript

OPEN_AT_ONCE = 12
_NAMED_FILES = 5
_TURNS_OF_HISTORY = 4


def ask_across(visits: Visits, collection: int, text: str) -> Exchange:
    """Saves the exchange. Raises StoppedError, and InputError if no file can be read.

    Whenever enough files are open they are searched together, and only those with the best pages
    stay to meet the next ones.
    """
    store = visits.store
    # A follow-up is saved, so it takes no words from a protected file's turn, nor from an answer.
    saved = [
        each for each in store.talk.conversation(collection) if not store.talk.is_private(each)
    ]
    earlier = saved[-_TURNS_OF_HISTORY:]
    question = Question(text.strip(), history=tuple(Turn(each.question, None) for each in earlier))
    contenders: list[Transcript] = []
    searched: set[str] = set()
    unread = []
    with contextlib.closing(visits):
        for row in store.grid(collection).rows:
            check_stop(visits.stop)
            if len(contenders) >= OPEN_AT_ONCE:
                ranking = visits.engine().search(contenders, question)
                best = list(dict.fromkeys(item.document_index for item in ranking.evidence))
                contenders = [contenders[at] for at in sorted(best[: OPEN_AT_ONCE // 2])]
            visits.keep_open(contenders)
            if (transcript := visits.enter(row)) is None:
                unread.append(row.name)
            elif transcript.document.content_hash not in searched:
                searched.add(transcript.document.content_hash)
                contenders.append(transcript)
        if not contenders:
            raise InputError("The collection has no file that can be read.")
        visits.report(Activity("Reading the evidence"))
        answer = visits.answer(contenders, question)
    notes = (*answer.notes, *_coverage(len(searched), len(contenders), unread))
    sources = tuple(map(source_of, contenders))
    exchange = Exchange(question.text, sources, answer=replace(answer, notes=notes))
    store.talk.save(collection, exchange, private=any(map(visits.is_private, contenders)))
    return exchange


def _coverage(searched: int, read: int, unread: Sequence[str]) -> list[str]:
    notes = []
    if read < searched:
        notes.append(
            f"Of the {searched:,} files searched, this rests on {read}. "
            "For an answer from every file, add the question to the grid."
        )
    if unread:
        more = f" and {len(unread) - _NAMED_FILES:,} more" if unread[_NAMED_FILES:] else ""
        notes.append(f"These could not be searched: {', '.join(unread[:_NAMED_FILES])}{more}.")
    return notes
