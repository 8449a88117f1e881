"""Tells the user about pages that could not be read, and offers OCR when a scan needs it."""

from PySide6.QtCore import QObject

from pagelens.index.page_cache import PageCache
from pagelens.models import downloads
from pagelens.page_ranges import page_runs
from pagelens_app.window.state.download import Download
from pagelens_app.window.state.notices import Notice, Notices
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.crew import Crew

_OCR = "ocr"
_WITHOUT_OCR = "Until then, such pages are searched and read from their pictures alone."


class PageProblems(QObject):
    """Each thing is said once. The status bar keeps the list of pages."""

    def __init__(
        self, workspace: Workspace, crew: Crew, cache: PageCache, notices: Notices
    ) -> None:
        super().__init__()
        self.download = Download(crew.downloads)
        self._workspace, self._crew, self._cache, self._notices = workspace, crew, cache, notices
        self._offered_for: set[str] = set()
        self._named: dict[OpenDocument, set[int]] = {}
        self._told_of_cache = False
        workspace.progressed.connect(self._review)
        workspace.removed.connect(self._drop)
        self.download.changed.connect(self._describe_download)
        self.download.finished.connect(self._start_ocr)

    def offer_ocr(self) -> None:
        recogniser = self._workspace.recogniser
        self._offered_for.add(recogniser.script)
        self._crew.errands.run(recogniser.missing_downloads, self.download.offer)

    def _review(self, tab: OpenDocument | None) -> None:
        if self._cache.write_problem and not self._told_of_cache:
            self._told_of_cache = True
            self._notices.warn(self._cache.write_problem)
        if tab is None:
            return
        reading = tab.reading
        if reading.needs_ocr_models and self._workspace.recogniser.script not in self._offered_for:
            self.offer_ocr()
        failed = {
            page: why for page, why in reading.problems if page not in reading.lacking_ocr_models
        }
        if not failed.keys() <= self._named.get(tab, set()):
            self._named[tab] = set(failed)
            self._notices.post(("pages", tab), Notice(_name_pages(tab.name, failed)))

    def _drop(self, tab: OpenDocument) -> None:
        self._named.pop(tab, None)
        self._notices.withdraw(("pages", tab))
        others = self._workspace.documents
        if self.download.stage != "running" and not any(
            other.reading.needs_ocr_models for other in others
        ):
            if _OCR in self._notices.standing:
                # It was never answered, so the next scan brings it up again.
                self._offered_for.clear()
            self._notices.withdraw(_OCR)

    def _describe_download(self) -> None:
        download = self.download
        if not download.models:
            self._start_ocr()
            return
        if download.stage == "running":
            text = f"Downloading the OCR models: {download.progress_text}."
            notice = Notice(text, "info", (("Cancel", download.cancel),))
        elif download.stage == "failed":
            text = f"{download.problem} {_WITHOUT_OCR}"
            notice = Notice(text, "warning", (("Try again", download.start),))
        else:
            licences = ", ".join(sorted({model.licence for model in download.models}))
            text = (
                "Reading the words in scans and pictures needs the OCR models "
                f"({downloads.size_text(download.total_mb)}, {licences})."
            )
            caption = "Resume" if download.stage == "cancelled" else "Download"
            notice = Notice(text, "info", ((caption, download.start),))
        self._notices.post(_OCR, notice)

    def _start_ocr(self) -> None:
        self._notices.withdraw(_OCR)
        self._crew.layers.wake()


def _name_pages(name: str, failed: dict[int, str]) -> str:
    if len(failed) == 1:
        ((page_index, reason),) = failed.items()
        return reason if name in reason else f"Page {page_index + 1} of {name}: {reason}"
    runs = page_runs(failed)
    pages = f"Pages {runs}" if len(runs) < 80 else f"{len(failed):,} pages"
    return f"{pages} of {name} could not be read in full. The status bar lists the reasons."
