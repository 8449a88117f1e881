"""The File menu: opening, exporting and forgetting."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

import pagelens_resources
from pagelens.answering.answer import Evidence
from pagelens.conversations import wording
from pagelens.conversations.markdown import to_markdown
from pagelens.errors import InputError
from pagelens.pdf.document import Highlight
from pagelens_app.window.commands.command import SEPARATOR, Command, Entry, Keys
from pagelens_app.window.dialogs import files, prompts
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.turn import Turn

Key = QKeySequence.StandardKey


class FileMenu:
    def __init__(self, window: QWidget, desk: Desk) -> None:
        self._window, self._desk, self._workspace = window, desk, desk.workspace
        self._recent = QMenu("Open &Recent", window)
        self._workspace.recent_changed.connect(self._list_recent)

    def entries(self) -> list[Entry]:
        desk, workspace = self._desk, self._workspace

        def on_front(
            name: str,
            text: str,
            act: Callable[[OpenDocument], object],
            *keys: Keys,
            icon: str | None = None,
            when: Callable[[OpenDocument], object] = bool,
        ) -> Command:
            def given_front(function: Callable[[OpenDocument], object]) -> Callable[[], object]:
                return lambda: workspace.current and function(workspace.current)

            return Command(name, text, given_front(act), keys, icon, given_front(when))

        return [
            Command("open", "&Open…", self._open, [Key.Open], "plus"),
            Command("open_folder", "Open &Folder…", self._open_folder, ["Ctrl+Shift+O"]),
            self._recent,
            Command("sample", "Open the Sa&mple", self._open_sample),
            on_front("reload", "Re&load", workspace.reload, "F5"),
            SEPARATOR,
            on_front(
                "export",
                "&Export Conversation…",
                self._export,
                "Ctrl+Shift+E",
                icon="export",
                when=desk.conversation.about,
            ),
            on_front(
                "save_highlighted",
                "&Save a Copy with Highlights…",
                self._save_highlighted,
                "Ctrl+Shift+S",
                when=lambda tab: any(self._marked(tab)),
            ),
            SEPARATOR,
            on_front("forget", "For&get This Document…", self._forget),
            on_front("close", "&Close Tab", workspace.close, "Ctrl+W", Key.Close),
            Command("quit", "&Quit", self._window.close, ["Ctrl+Q"]),
        ]

    def _folder(self) -> Path:
        """Beside the document in front or the last one opened, but never inside the program."""
        front = self._workspace.current
        for path in [*([front.source.path] if front else []), *self._workspace.recent]:
            if not Path(path).is_relative_to(pagelens_resources.FOLDER):
                return Path(path).parent
        return files.documents_folder()

    def _open(self) -> None:
        files.choose_documents(self._window, self._folder(), self._workspace.opener.open_paths)

    def _open_folder(self) -> None:
        opener = self._workspace.opener
        files.choose_folder(
            self._window, "Open Folder", self._folder(), lambda path: opener.open_paths([path])
        )

    def _open_sample(self) -> None:
        self._workspace.opener.open_paths([str(pagelens_resources.SAMPLE_PDF)])

    def _list_recent(self) -> None:
        self._recent.clear()
        self._recent.setEnabled(bool(self._workspace.recent))
        for path in self._workspace.recent:
            opening = functools.partial(self._workspace.opener.open_paths, [path])
            self._recent.addAction(controls.as_caption(PurePath(path).name), opening)
        self._recent.addSeparator()
        self._recent.addAction("Clear the List", self._workspace.clear_recent)

    def _export(self, tab: OpenDocument) -> None:
        exchanges = [turn.exchange for turn in self._desk.conversation.about(tab)]
        self._save_as(
            "Export Conversation",
            f"{PurePath(tab.name).stem} conversation.md",
            lambda target: files.write_text(target, to_markdown(tab.name, exchanges)),
        )

    def _marked(self, tab: OpenDocument) -> Iterator[tuple[Turn, Evidence]]:
        """The lit answer's evidence, or with none lit, that of every answer."""
        lit = self._desk.spotlight.turn
        for turn in [lit] if lit else self._desk.conversation.about(tab):
            if lit or (turn.exchange.answer and turn.exchange.answer.answer):
                on_pages = turn.evidence_in(tab.source).values()
                yield from ((turn, evidence) for _, evidence in on_pages if evidence.boxes)

    def _save_highlighted(self, tab: OpenDocument) -> None:
        @functools.cache
        def note(turn: Turn) -> str:
            return f"{turn.exchange.question}\n{wording.headline(turn.exchange)}"

        highlights = [
            Highlight(evidence.page - 1, evidence.boxes, note(turn))
            for turn, evidence in self._marked(tab)
        ]
        self._save_as(
            "Save a Copy with Highlights",
            f"{PurePath(tab.name).stem} highlighted.pdf",
            lambda target: tab.document.save_highlighted(target, highlights),
        )

    def _save_as(self, title: str, name: str, write: Callable[[Path], object]) -> None:
        def save(target: Path) -> None:
            originals = [Path(tab.source.path) for tab in self._workspace.documents]

            def work() -> None:
                if any(target.resolve() == original.resolve() for original in originals):
                    raise InputError(f"Choose another name: Pagelens never changes {target.name}.")
                write(target)

            self._desk.crew.storage.run(
                work, lambda _: self._desk.notices.mention(f"Saved {target.name}.")
            )

        files.choose_target(self._window, title, self._folder() / name, save)

    def _forget(self, tab: OpenDocument) -> None:
        prompts.confirm_forgetting(self._window, self._workspace, tab.source.path)
