"""`pagelens grid`: put a list of questions to each of many files."""

import argparse
import contextlib
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.errors import InputError, PagelensError
from pagelens.grids import export
from pagelens.grids.grid import Grid, Status, row_titles, tally
from pagelens.grids.question_lists import read_questions
from pagelens.grids.store import CollectionStore, one_line
from pagelens_app.cli import options, output

if TYPE_CHECKING:
    from pagelens.grids.visits import Activity


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="documents, or folders of them")
    add("-q", "--question", action="append", default=[], help="may be given several times")
    add("--questions", metavar="FILE", help="a list of questions: text, CSV, XLSX or JSON Lines")
    add("--out", type=Path, metavar="FILE", help="write the grid as .xlsx or .csv")
    add("--json", action="store_true", help="print only JSON Lines, one for each cell")
    add("--collection", metavar="NAME", help="keep it under this name, or add to one that is kept")
    changes = parser.add_mutually_exclusive_group().add_argument
    changes("--again", action="store_true", help="ask the collection's unchecked cells again")
    changes("--remove", action="store_true", help="take these files and questions out of it")
    changes("--list", action="store_true", help="list the collections")
    add("--password", help="for protected files, whose answers are then never stored")
    options.add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    store = CollectionStore(Database())
    if arguments.list:
        _list(store, arguments.json)
        return
    collection = _prepared(store, arguments)
    if not arguments.remove:
        _fill(store, collection, arguments)
    grid = store.grid(collection)
    if arguments.out:
        export.export(grid, arguments.out)
    if arguments.json:
        _print_json(store, grid)
    elif not (arguments.out or arguments.remove):
        _print_text(grid)
    if arguments.collection is None:
        store.delete(collection)
    print(_summary(grid), file=sys.stderr)
    if not arguments.remove:
        _complain(grid)


def _prepared(store: CollectionStore, arguments: argparse.Namespace) -> int:
    """The collection, changed as the arguments say. A refusal leaves no new one behind."""
    from pagelens.grids import survey

    questions = [Question(text) for text in arguments.question]
    questions += read_questions(arguments.questions) if arguments.questions else []
    paths, settings = survey.files_at(arguments.files), options.settings_from(arguments)
    name = arguments.collection
    if name is None:
        # The same command finds the same collection, and so carries on where it was cut short.
        command = ascii([paths, questions, settings]).encode()
        name = f"Unfinished command {hashlib.sha256(command).hexdigest()[:8]}"
    if (existing := store.find(name)) is None and (arguments.remove or not (paths and questions)):
        if arguments.collection is None:
            raise InputError("Give files and questions, or --collection and its name.")
        raise InputError(f"There is no collection called {name}: see pagelens grid --list.")
    collection = existing or store.create(name)
    try:
        grid = store.grid(collection)
        if arguments.out:
            export.check_target(arguments.out, grid, *paths, arguments.questions or "")
        if arguments.remove:
            texts = set(map(one_line, questions))
            store.remove_files(row for row in grid.rows if row.path in paths)
            store.remove_questions(column for column in grid.columns if column.question in texts)
            survey.survey(store, store.grid(collection).rows)
        else:
            store.add_questions(collection, questions)
            survey.add_files(store, collection, paths)
    except InputError:
        if existing is None:
            store.delete(collection)
        raise
    if arguments.again:
        store.cells.clear_unchecked([cell for row in grid.rows for cell in row.cells.values()])
    return collection


def _fill(store: CollectionStore, collection: int, arguments: argparse.Namespace) -> None:
    from pagelens.grids.run import GridRun
    from pagelens.grids.visits import Access, Visits

    with contextlib.closing(options.open_library(arguments)) as library, _progress() as report:
        visits = Visits(
            store,
            library.cache,
            library.recogniser,
            engine=lambda: library.engine,
            access=lambda path: Access(arguments.password),
            need_ocr_models=library.fetch_ocr_models,
            report=report,
        )
        GridRun(visits, collection).fill()


@contextlib.contextmanager
def _progress() -> Iterator[Callable[["Activity"], None]]:
    """A line for each file, and in a terminal a passing one for what is being done to it."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    live = Live(console=console, transient=True, redirect_stdout=False)
    seen = set()

    def report(activity: "Activity") -> None:
        line = Text(output.plain(activity.doing), no_wrap=True, overflow="ellipsis")
        if activity.row_id not in seen:
            seen.add(activity.row_id)
            console.print(line, soft_wrap=True)
        elif console.is_terminal:
            # Not before now, since a model's download may ask about its licence.
            live.start()
            live.update(line)

    try:
        yield report
    finally:
        live.stop()


def _list(store: CollectionStore, as_json: bool) -> None:
    for grid in map(store.grid, store.names()):
        sizes = {"files": len(grid.rows), "questions": len(grid.columns)}
        fields = {"name": grid.name, **sizes, **tally(grid.rows, grid.columns)._asdict()}
        print(json.dumps(fields) if as_json else output.plain(f"{grid.name}: {_summary(grid)}"))


def _print_json(store: CollectionStore, grid: Grid) -> None:
    for row in grid.rows:
        for column in grid.columns:
            cell = row.settled(column)
            exchange = store.cells.exchange(cell) if cell else None
            if exchange and exchange.answer:
                fields = json.loads(output.result_json(exchange.answer))
                for evidence in fields["evidence"]:
                    evidence["document"] = row.path
            else:
                status, problem = row.status(column).name.lower(), row.remarks(column)
                fields = {"question": column.question, "status": status, "problem": problem}
                fields |= {"answer": None, "evidence": []}
            print(json.dumps({"document": row.path, **fields, "checked": row.is_checked(column)}))


def _print_text(grid: Grid) -> None:
    for title, row in zip(row_titles(grid.rows), grid.rows, strict=True):
        lines = [title]
        for column in grid.columns:
            cell = row.settled(column)
            marks = [cell.pages, "checked" * cell.checked] if cell else []
            result = row.text(column) + "".join(f" [{mark}]" for mark in marks if mark)
            notes = [f"Note: {note}" for note in cell.notes.splitlines()] if cell else []
            lines += [f"  {column.question}", *(f"    {x}" for x in [*result.split("\n"), *notes])]
        print(output.plain("\n".join(lines)), end="\n\n")


def _summary(grid: Grid) -> str:
    counts = tally(grid.rows, grid.columns)
    return f"{counts.settled:,} of {counts.cells:,} cells done, {counts.checked:,} checked."


def _complain(grid: Grid) -> None:
    """A sentence for each cause, of which the last sets the exit status."""
    unsettled = [(r, c) for r in grid.rows for c in grid.columns if not r.status(c).is_settled]
    remarks = [(row.name, row.remarks(column) or "It kept changing.") for row, column in unsettled]
    causes = [remark if name in remark else f"{name}: {remark}" for name, remark in remarks]
    if not causes:
        return
    *others, last = dict.fromkeys(causes)
    for sentence in others:
        print(output.plain(sentence), file=sys.stderr)
    failed = any(row.status(column) is Status.FAILED for row, column in unsettled)
    raise PagelensError(last) if failed else InputError(last)
