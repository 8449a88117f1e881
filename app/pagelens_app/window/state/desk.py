"""Everything behind one window, joined up."""

from PySide6.QtCore import QObject

from pagelens.conversations.database import Database
from pagelens.conversations.shelf import Shelf
from pagelens.conversations.store import ConversationStore
from pagelens.index.page_cache import PageCache
from pagelens.settings import Settings
from pagelens_app.window.state.collections import Collections
from pagelens_app.window.state.conversation import Conversation
from pagelens_app.window.state.model_status import ModelStatus
from pagelens_app.window.state.notices import Notices
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.page_problems import PageProblems
from pagelens_app.window.state.preferences import Preferences
from pagelens_app.window.state.search import Search
from pagelens_app.window.state.span import Span
from pagelens_app.window.state.spotlight import Spotlight
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.engine_thread import EngineLoader, load_engine
from pagelens_app.window.workers.rendering import Renderer


class Desk(QObject):
    def __init__(self, cache: PageCache | None = None, loader: EngineLoader = load_engine) -> None:
        super().__init__()
        self.preferences = Preferences()
        settings = self.preferences.settings
        self.cache = cache or PageCache(settings.cache_gb)
        database = Database()
        self.notices = Notices()
        self.crew = crew = Crew(self.cache, loader)
        self.renderer = Renderer(crew.rendering)
        self.workspace = Workspace(
            crew, self.cache, Shelf(database), self.notices, settings.ocr_script
        )
        self.model = ModelStatus(crew, self.preferences)
        self.problems = PageProblems(self.workspace, crew, self.cache, self.notices)
        self.conversation = Conversation(
            self.workspace, self.model, crew, ConversationStore(database)
        )
        self.spotlight = Spotlight(self.workspace, self.conversation, self.notices)
        self.span = Span(self.workspace)
        self.search = Search(self.workspace, crew.errands)
        self.collections = Collections(
            database, crew, self.cache, self.workspace, self.model, self.notices
        )

        for lane in crew.lanes:
            lane.failed.connect(self.notices.warn)
        self.workspace.removed.connect(self._drop_pictures)
        self.preferences.settings_changed.connect(self._apply)

    def shut_down(self) -> None:
        """Saves what is unsaved, and returns when every thread and process has ended."""
        self.collections.shut_down()
        self.conversation.stop()
        self.model.shut_down()
        self.problems.download.cancel()
        self.search.find("")
        self.preferences.flush()
        self.workspace.shut_down()

    def _drop_pictures(self, tab: OpenDocument) -> None:
        self.renderer.drop(tab.document)

    def _apply(self, before: Settings) -> None:
        settings = self.preferences.settings
        self.cache.cap_gb = settings.cache_gb
        if settings.ocr_script != before.ocr_script:
            self.workspace.set_ocr_script(settings.ocr_script)
        self.model.refresh()
