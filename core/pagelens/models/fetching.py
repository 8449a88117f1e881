"""Getting missing models in a terminal: announce, ask, download. All on stderr."""

import sys
from collections.abc import Iterable

from rich import progress
from rich.console import Console

from pagelens.errors import InputError
from pagelens.models import downloads
from pagelens.models.catalogue import HubModel


def ensure(models: Iterable[HubModel], accept_licence: bool) -> None:
    needed = downloads.missing(models)
    for model in needed:
        print(f"Needs {downloads.describe(model)}, which {model.purpose}.", file=sys.stderr)
    for model in needed:
        if not (model.commercial_use or accept_licence or _agrees(model)):
            raise InputError(
                f"{model.repo} is for non-commercial use only: pass --accept-licence to accept "
                "that, or run `pagelens models --use commercial` to get a model that allows more."
            )
    for model in needed:
        _download(model)


def _agrees(model: HubModel) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"Accept the {model.licence}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _download(model: HubModel) -> None:
    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(model.repo, total=None)
        downloads.download(model, lambda done, total: bar.update(task, completed=done, total=total))
    print(f"Downloaded {model.repo}.", file=sys.stderr)
