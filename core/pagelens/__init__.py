"""Ask a long PDF a question and see the evidence on its pages.

>>> with pagelens.open("report.pdf") as report:
...     print(report.ask("How many people work there?").answer)
"""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagelens.api import Documents


def open(
    *paths: str | os.PathLike[str],
    password: str | None = None,
    accept_licence: bool = False,
    **settings: Any,
) -> "Documents":
    """Open files to be questioned together. `settings` are the fields of `Settings`.

    A missing model is named on stderr and downloaded when it is first needed.
    """
    # Worker processes import this package too, and need none of these.
    from pagelens.api import Library
    from pagelens.models.fetching import ensure
    from pagelens.settings import Settings

    library = Library(Settings(**settings), lambda needed: ensure(needed, accept_licence))
    return library.open(paths, password)
