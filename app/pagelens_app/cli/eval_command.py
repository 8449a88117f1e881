"""`pagelens eval`: measure retrieval and answers on annotated questions."""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pagelens_app.cli import options

# Each table's title and columns. A table shows only the groups and scores that the run has.
_TABLES = {
    "Retrieval": {
        "with_evidence": "Questions",
        "top_1": "Top-1",
        "top_5": "Top-5",
        "recall_at_5": "Recall\nat 5",
        "recall_kept": "Recall\nof kept",
        "pages_kept": "Pages\nkept",
    },
    "Answers": {
        "questions": "Questions",
        "anls": "ANLS",
        "exact_match": "Exact",
        "accuracy": "Accuracy",
        "f1": "F1",
        "always_declining": "Always\ndeclining",
    },
    "Accepted answers": {
        "questions": "Questions",
        "wrong": "Wrong",
        "right": "Right",
        "in_boxes": "In\nboxes",
        "in_small_boxes": "In small\nboxes",
        "declined": "Declined",
    },
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("samples", type=Path, metavar="SAMPLES", help="a benchmark's annotations")
    parser.add_argument(
        "--documents", type=Path, required=True, metavar="FOLDER", help="its PDFs or page images"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="where results go and a run resumes (default: a folder in ./pagelens-eval)",
    )
    parser.add_argument("--split", help="the split to use, where SAMPLES holds several")
    parser.add_argument("--retrieval-only", action="store_true", help="search, but do not answer")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    options.add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from pagelens.evaluation.results_folder import digest
    from pagelens.evaluation.run import Evaluation
    from pagelens.evaluation.samples import read_samples

    samples = read_samples(arguments.samples, arguments.split)
    evaluation = Evaluation(samples, arguments.documents, not arguments.retrieval_only)
    with contextlib.closing(options.open_library(arguments)) as library:
        conditions = evaluation.conditions(library.settings)
        name = f"{arguments.samples.stem}-{digest(conditions)[:8]}"
        out = arguments.out or Path("pagelens-eval", name)
        print(f"Results go to {out}.", file=sys.stderr)
        with _progress() as progress:
            summary = evaluation.run(library, conditions, out, progress)
    _print_remarks(summary)
    if arguments.json:
        print(json.dumps(summary))
    else:
        _print_tables(summary["groups"])


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[int, int, str], None]]:
    """A bar in a terminal, and a line for each document in a log."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=None)

    def show(done: int, total: int, document: str) -> None:
        if bar.disable and document != bar.tasks[0].description:
            print(f"{done}/{total} {document}", file=sys.stderr)
        bar.update(task, completed=done, total=total, description=document)

    with bar:
        yield show


def _print_remarks(summary: dict[str, Any]) -> None:
    for error in summary["errors"]:
        print(error, file=sys.stderr)
    for count, remark in (
        ("resumed", "Taken from an earlier run"),
        ("failed", "Could not be asked, and scored 0"),
        ("with_notes", "With notes in results.jsonl, such as pages that could not be read"),
    ):
        if summary[count]:
            total = summary["groups"]["all"]["questions"]
            print(f"{remark}: {summary[count]} of {total} questions.", file=sys.stderr)


def _print_tables(groups: dict[str, dict[str, float]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False)
    for title, columns in _TABLES.items():
        first_score = list(columns)[1]
        if first_score not in groups["all"]:
            continue
        names = [name for name in columns if name in groups["all"]]
        headers = (Column(columns[name], justify="right") for name in names)
        table = Table(Column(title, overflow="fold"), *headers, box=None, pad_edge=False)
        for group, means in groups.items():
            if first_score in means:
                table.add_row(group, *(_cell(means.get(name)) for name in names))
        console.print(table, "")


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
