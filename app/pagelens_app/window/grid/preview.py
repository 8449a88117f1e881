"""Shows a collection's files and evidence in the reader, in one tab that each next file takes."""

import dataclasses
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from pagelens.conversations.exchange import Exchange
from pagelens.grids.grid import Column, Row, Status
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.opener import Request
from pagelens_app.window.state.turn import Turn


class Preview(QObject):
    shown = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk, self._workspace = desk, desk.workspace
        self._turn: Turn | None = None
        self._opened: list[str] = []
        self._request = 0
        desk.conversation.corrected.connect(self._keep_correction)
        desk.collections.closed.connect(self._withdraw)

    def show_cell(self, row: Row, column: Column | None) -> None:
        """Its evidence, or if it has none, its file."""
        collections, cell = self._desk.collections, column and row.cells.get(column.id)
        if row.trouble in (Status.MISSING, Status.UNUSABLE):
            self._desk.notices.mention(row.problem or "")
        elif cell:
            self._request = request = self._request + 1

            def show(exchange: Exchange | None) -> None:
                if request == self._request:
                    self._show(row.path, exchange)

            self._desk.crew.storage.run(lambda: collections.store.cells.exchange(cell), show)
        else:
            self._open(row.path, collections.run if row.trouble is Status.LOCKED else None)

    def show_exchange(self, exchange: Exchange, position: int = 0) -> None:
        grid = self._desk.collections.grid
        # A file may have moved since it was asked.
        now = {row.content_hash: row.path for row in grid.rows} if grid else {}
        sources = tuple(
            source._replace(path=now.get(source.content_hash, source.path))
            for source in exchange.sources
        )
        if exchange.answer and exchange.answer.evidence:
            path = sources[exchange.answer.evidence[position].document_index].path
            moved = dataclasses.replace(exchange, sources=sources)
            self._open(path, lambda: self._light(moved, position))

    def _show(self, path: str, exchange: Exchange | None) -> None:
        if exchange is None or exchange.answer is None:
            self._open(path)
        else:
            here = dataclasses.replace(exchange, sources=(exchange.sources[0]._replace(path=path),))
            self._open(path, lambda: self._light(here, 0))

    def _open(self, path: str, then: Callable[[], object] | None = None) -> None:
        self._request = request = self._request + 1

        def arrived() -> None:
            if request == self._request and (tab := self._workspace.at_path(path)):
                self._workspace.show(tab)
                if then:
                    then()
                self.shown.emit()
            self._close_earlier()

        if self._workspace.at_path(path):
            arrived()
        else:
            self._opened.append(path)
            password, remember = self._desk.collections.runner.passwords.get(path, (None, False))
            self._workspace.opener.open(Request(path, password, remember, False, then=arrived))

    def _light(self, exchange: Exchange, position: int) -> None:
        conversation = self._desk.conversation
        if (
            self._turn is None
            or self._turn not in conversation.turns
            or self._turn.exchange != exchange
        ):
            self._withdraw()
            self._turn = conversation.present(exchange)
        self._desk.spotlight.reveal(self._turn, position)

    def _withdraw(self) -> None:
        if self._turn is not None:
            self._desk.conversation.drop([self._turn])
            self._turn = None

    def _keep_correction(self, turn: Turn) -> None:
        self._desk.collections.keep_correction(turn.exchange)

    def _close_earlier(self) -> None:
        for path in list(self._opened):
            tab = self._workspace.at_path(path)
            if tab is not None and tab is not self._workspace.current:
                self._opened.remove(path)
                if not self._is_in_use(tab):
                    self._workspace.close(tab)

    def _is_in_use(self, tab: OpenDocument) -> bool:
        """Whether closing it would lose a question that is unanswered, or is saved nowhere."""
        own = [turn for turn in self._desk.conversation.about(tab) if turn is not self._turn]
        return any(turn.stage != "done" or tab.source.key is None for turn in own)
