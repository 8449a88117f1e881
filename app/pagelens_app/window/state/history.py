"""What a question is told of the turns before it, so that a follow-up can be understood."""

from collections.abc import Sequence

from pagelens.answering import question as asking
from pagelens.answering.question import Scope
from pagelens.conversations.exchange import Exchange
from pagelens_app.window.state.turn import Turn

_MOST_TURNS = 4


def history_for(now: Exchange, before: Sequence[Turn]) -> tuple[asking.Turn, ...]:
    earlier = [
        turn.exchange
        for turn in before
        if turn.exchange.answer and any(map(turn.concerns, now.sources))
    ]
    # A question that is asked again follows what its first asking followed.
    while earlier and earlier[-1].question == now.question:
        earlier.pop()
    return tuple(
        asking.Turn(then.question, _usable_answer(then, now))
        for then in earlier[-_MOST_TURNS:]
        # A follow-up is saved, so it must not carry words from a protected document's turn.
        if all(source.key is not None or source in now.sources for source in then.sources)
    )


def _usable_answer(then: Exchange, now: Exchange) -> str | None:
    """Only if the question may use all that the earlier answer drew on."""
    may_use_all = now.scope == Scope() and set(then.sources) <= set(now.sources)
    return then.answer.answer if then.answer and may_use_all else None
