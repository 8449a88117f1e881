"""The limits that the next question will have, each with a button that lifts it."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from PySide6.QtWidgets import QWidget

from pagelens.conversations.wording import pdf_pages
from pagelens_app.window.conversation.turn_view import ask_again
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.limits import Limits
from pagelens_app.window.state.open_document import OpenDocument


class LimitChips(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._chips = controls.column(spacing=4)
        self.again = controls.button("Ask again with these limits", self._ask_again, "link")
        self.setLayout(
            controls.column(self._chips, controls.row(self.again, controls.STRETCH), spacing=2)
        )
        desk.span.changed.connect(self._refresh)
        desk.spotlight.changed.connect(self._offer_again)
        desk.conversation.busy_changed.connect(self._offer_again)
        self.hide()

    def _refresh(self) -> None:
        controls.clear(self._chips)
        tabs = self._desk.span.chosen.tabs
        for tab in tabs:
            for glyph, text, lifted in _describe(tab.limits):
                named = f"{text} of {tab.name}" if len(tabs) > 1 else text
                self._chips.addWidget(_chip(glyph, named, tab, lifted))
        self.setVisible(self._chips.count() > 0)
        self._offer_again()

    def _offer_again(self) -> None:
        turn = self._desk.spotlight.turn
        self.again.setVisible(turn is not None and self._desk.conversation.limits_differ(turn))

    def _ask_again(self) -> None:
        if turn := self._desk.spotlight.turn:
            ask_again(self._desk, turn)


def _describe(limits: Limits) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if limits.region is not None:
        yield "region", f"Only a region of PDF page {limits.region[0] + 1}", {"region": None}
    if limits.pages is not None:
        yield "limit", f"Only {pdf_pages(limits.pages)}", {"pages": None}
    if limits.pinned:
        yield "pin", f"Always {pdf_pages(limits.pinned)}", {"pinned": frozenset()}
    if limits.excluded:
        yield "exclude", f"Never {pdf_pages(limits.excluded)}", {"excluded": frozenset()}


def _chip(glyph: str, text: str, tab: OpenDocument, lifted: dict[str, Any]) -> QWidget:
    lift = controls.icon_button(
        "close",
        f"Lift: {text}",
        lambda: tab.set_limits(dataclasses.replace(tab.limits, **lifted)),
        12,
    )
    picture = controls.picture(glyph, "accent")
    parts = picture, controls.ElidedLabel(text), controls.STRETCH, lift
    return controls.frame("chip", controls.row(*parts, spacing=2, margins=(4, 0, 4, 0)))
