"""`ask`, `search`, `index` and `text`."""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pagelens.analysis.calculating import corrected
from pagelens.answering.answer import Answer
from pagelens.answering.question import Question, Scope
from pagelens.errors import InputError
from pagelens.grids.question_lists import read_questions
from pagelens.page_ranges import parse_pages
from pagelens_app.cli import options, output

if TYPE_CHECKING:
    from pagelens.api import Documents


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("-q", "--question")
    asked.add_argument(
        "--questions", metavar="FILE", help="a list of questions: text, CSV, XLSX or JSON Lines"
    )
    add_file_arguments(parser)


def add_ask_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_arguments(parser)
    parser.add_argument(
        "--correct",
        action="append",
        metavar="B=1,234",
        help="set an operand of the calculation that -q asks for",
    )


def add_file_arguments(parser: argparse.ArgumentParser, count: int | str = "+") -> None:
    parser.add_argument("files", nargs=count, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print only JSON Lines")
    parser.add_argument("--pages", metavar="3-9", help="use only these pages of the PDF")
    parser.add_argument("--password", help="for protected files; never stored")
    options.add_model_options(parser)


def ask_or_search(arguments: argparse.Namespace) -> None:
    corrections = [one.partition("=") for one in getattr(arguments, "correct", None) or ()]
    if corrections and (arguments.questions or not all(typed for _, _, typed in corrections)):
        raise InputError("--correct goes with -q, and takes a letter and a figure, as in B=1,234.")
    if arguments.questions is None:
        questions = [Question(arguments.question)]
    else:
        questions = read_questions(arguments.questions)
    with opened(arguments) as (documents, page_indices):
        scope = Scope(None if page_indices is None else frozenset(page_indices))
        _index(documents)
        put = documents.ask if arguments.command == "ask" else documents.search
        for question in questions:
            result = put(replace(question, scope=scope))
            for symbol, _, typed in corrections:
                assert isinstance(result, Answer)
                result = corrected(result, symbol.strip().upper(), typed)
            if arguments.json:
                print(output.result_json(result), flush=True)
            elif len(questions) == 1:
                print(output.result_text(result))
            else:
                print(
                    f"> {output.plain(question.text)}\n{output.result_text(result)}\n", flush=True
                )


def index(arguments: argparse.Namespace) -> None:
    with opened(arguments) as (documents, _):
        _index(documents)
        for transcript in documents.transcripts:
            document = transcript.document
            notes = documents.notes(transcript)
            if arguments.json:
                fields = {"document": document.path, "pages": document.page_count, "notes": notes}
                print(json.dumps(fields))
            else:
                lines = [f"{document.path}: {document.page_count:,} pages indexed.", *notes]
                print(output.plain("\nNote: ".join(lines)))


def text(arguments: argparse.Namespace) -> None:
    with opened(arguments) as (documents, page_indices):
        for page in documents.pages(page_indices):
            print(output.page_json(page) if arguments.json else output.page_text(page))
        for note in documents.notes(documents.transcripts[0]):
            print(output.plain(note), file=sys.stderr)


@contextlib.contextmanager
def opened(arguments: argparse.Namespace) -> Iterator[tuple["Documents", list[int] | None]]:
    with options.open_library(arguments).open(arguments.files, arguments.password) as documents:
        longest = max(one.document.page_count for one in documents.transcripts)
        pages = arguments.pages
        yield documents, None if pages is None else sorted(parse_pages(pages, longest))


def _index(documents: "Documents") -> None:
    """With a progress bar where a person is watching."""
    if not sys.stderr.isatty():
        documents.index()
        return
    from rich import progress
    from rich.console import Console

    # A download draws its own bar and may ask about the licence, so it comes first.
    _ = documents.library.engine
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)
        documents.index(
            lambda doing, done, total: bar.update(
                task, description=output.plain(doing), completed=done, total=total
            )
        )
