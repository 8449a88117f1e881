"""All the background threads, and the order in which they start and end."""

from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens_app.window.workers.engine_thread import EngineLoader, EngineThread
from pagelens_app.window.workers.lane import Lane
from pagelens_app.window.workers.reading_thread import ReadingThread
from pagelens_app.window.workers.step_thread import StepThread


class Crew:
    def __init__(self, cache: PageCache, loader: EngineLoader) -> None:
        self.engine = EngineThread(cache, loader)
        self.ocr = ReadingThread(ocr=True, then=[self.engine])
        self.layers = ReadingThread(ocr=False, then=[self.ocr, self.engine])
        self.threads: list[StepThread] = [self.layers, self.ocr, self.engine]

        self.opening = Lane("opening")
        self.rendering = Lane("rendering")
        self.errands = Lane("errands", 4)
        """Short jobs: a page's words, a search, a look at a file."""
        self.models = Lane("models")
        self.downloads = Lane("downloads", 2)
        self.storage = Lane("storage")
        """Writes the user's data, in order, and finishes before the application exits."""
        self.collection = Lane("collection")
        """Goes through a collection's files, with a BorrowedEngine."""
        self.lanes = [
            self.opening,
            self.rendering,
            self.errands,
            self.models,
            self.downloads,
            self.storage,
            self.collection,
        ]
        for thread in self.threads:
            thread.start()

    def add(self, transcript: Transcript) -> None:
        for thread in reversed(self.threads):
            thread.add(transcript)

    def remove(self, transcript: Transcript) -> None:
        for thread in self.threads:
            thread.remove(transcript)

    def wait_until_free(self, transcript: Transcript) -> None:
        for thread in self.threads:
            thread.wait_until_free(transcript)

    def set_paused(self, paused: bool) -> None:
        """Text layers are still read: they take moments, and find, copy and asking need them."""
        self.ocr.set_paused(paused)
        self.engine.set_paused(paused)

    def close(self) -> None:
        for thread in self.threads:
            thread.ask_to_end()
        for lane in reversed(self.lanes):
            lane.close(finish=lane is self.storage)
        for thread in self.threads:
            thread.wait()
