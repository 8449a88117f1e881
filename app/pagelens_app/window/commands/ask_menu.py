"""The Ask menu: questions, their limits and their evidence."""

from collections.abc import Callable

from pagelens_app.window.commands.command import SEPARATOR, Command, Entry
from pagelens_app.window.commands.reading_menus import toggle, with_document
from pagelens_app.window.conversation.panel import ConversationPanel
from pagelens_app.window.conversation.turn_view import ask_again, copy_answer
from pagelens_app.window.dialogs.prompts import PageRangeDialog
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.limits import Limits
from pagelens_app.window.state.turn import Turn
from pagelens_app.window.viewer.reader import Reader


def ask_menu(desk: Desk, reader: Reader, panel: ConversationPanel) -> list[Entry]:
    spotlight, conversation = desk.spotlight, desk.conversation

    def latest() -> Turn | None:
        """The lit turn, else the last."""
        return spotlight.turn or next(reversed(conversation.about(desk.workspace.current)), None)

    def on_latest(act: Callable[[Desk, Turn], object]) -> Callable[[], object]:
        return lambda: (turn := latest()) and act(desk, turn)

    def step(steps: int) -> None:
        if spotlight.turn is not None:
            spotlight.step(steps)
        elif turn := latest():
            spotlight.reveal(turn)

    def has_evidence() -> object:
        return (turn := latest()) and turn.evidence

    entries: list[Entry] = [
        Command("ask", "&New Question", panel.start_question, ["Ctrl+K"]),
        Command(
            "ask_again",
            "Ask &Again",
            on_latest(ask_again),
            ["Ctrl+Shift+K"],
            enabled=lambda: (turn := latest()) and turn.stage == "done",
        ),
        Command(
            "stop", "&Stop", conversation.stop, ["Ctrl+."], None, lambda: conversation.unfinished
        ),
        Command(
            "copy_answer",
            "&Copy the Answer with Citations",
            on_latest(copy_answer),
            ["Ctrl+Shift+C"],
            enabled=lambda: (turn := latest()) and turn.exchange.answer,
        ),
        SEPARATOR,
        Command("next_evidence", "Ne&xt Evidence", lambda: step(1), ["F8"], "right", has_evidence),
        Command(
            "previous_evidence",
            "Pre&vious Evidence",
            lambda: step(-1),
            ["Shift+F8"],
            "left",
            has_evidence,
        ),
        toggle(desk, "overlay", "Show the &Overlay", ["F7"], "heat"),
        SEPARATOR,
        *_limit_commands(reader, panel),
    ]
    return with_document(desk, entries)


def _limit_commands(reader: Reader, panel: ConversationPanel) -> list[Command]:
    view, pointer = reader.view, reader.view.pointer

    def limits() -> Limits:
        return view.tab.limits if view.tab else Limits()

    def change(new: Callable[[Limits, int], Limits]) -> Callable[[], object]:
        def run() -> None:
            if view.tab is not None:
                view.tab.set_limits(new(view.tab.limits, view.place.page_index))

        return run

    def ask_range() -> None:
        if view.tab is not None:
            PageRangeDialog(reader, view.tab).open()

    def ask_selection() -> None:
        pointer.limit_to_selection()
        panel.start_question()

    return [
        Command(
            "page_range",
            "Only These &Pages…",
            ask_range,
            ["Ctrl+Shift+P"],
        ),
        Command(
            "region",
            "Only a Dragged &Region",
            lambda: pointer.pick("limit"),
            ["Ctrl+Shift+D"],
            "region",
            checked=lambda: pointer.picking == "limit",
        ),
        Command(
            "ask_selection",
            "Ask About the Se&lection",
            ask_selection,
            ["Ctrl+Shift+A"],
            enabled=lambda: pointer.selection,
        ),
        Command(
            "pin",
            "P&in This Page",
            change(Limits.toggling_pin),
            ["Ctrl+Shift+I"],
            checked=lambda: view.place.page_index in limits().pinned,
        ),
        Command(
            "exclude",
            "&Exclude This Page",
            change(Limits.toggling_exclusion),
            ["Ctrl+Shift+X"],
            checked=lambda: view.place.page_index in limits().excluded,
        ),
        Command(
            "clear_limits",
            "Li&ft All Limits",
            change(lambda limits, page_index: Limits()),
            enabled=lambda: limits() != Limits(),
        ),
    ]
