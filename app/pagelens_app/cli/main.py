"""The `pagelens` command. Expected failures become one sentence and an exit status here."""

import argparse
import atexit
import functools
import gc
import importlib.metadata
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from pagelens import logs
from pagelens.errors import InputError, PagelensError
from pagelens_app.cli import (
    analysis_commands,
    analyze_command,
    document_commands,
    eval_command,
    grid_command,
    launcher_command,
    models_command,
    output,
    train_command,
)

log = logging.getLogger(__name__)

_COMMANDS = {
    "ask": (
        "answer a question, with evidence",
        document_commands.add_ask_arguments,
        document_commands.ask_or_search,
    ),
    "search": (
        "find the evidence for a question, best first",
        document_commands.add_question_arguments,
        document_commands.ask_or_search,
    ),
    "grid": (
        "put a list of questions to each of many files",
        grid_command.add_arguments,
        grid_command.run,
    ),
    "index": (
        "build the index ahead of time",
        document_commands.add_file_arguments,
        document_commands.index,
    ),
    "text": (
        "print each page's words as Pagelens reads them",
        functools.partial(document_commands.add_file_arguments, count=1),
        document_commands.text,
    ),
    "tables": (
        "print tables as rows and columns for a spreadsheet",
        analysis_commands.add_table_arguments,
        analysis_commands.tables,
    ),
    "glossary": (
        "list the named measures, and the file that adds to them",
        lambda parser: None,
        analysis_commands.show_glossary,
    ),
    "models": (
        "list, download and remove models",
        models_command.add_arguments,
        models_command.run,
    ),
    "launcher": (
        "add Pagelens to a Linux desktop's menus, or remove it",
        launcher_command.add_arguments,
        launcher_command.run,
    ),
    "eval": ("measure on a benchmark", eval_command.add_arguments, eval_command.run),
    "train": (
        "train a retrieval head, adapters or the OCR encoder",
        train_command.add_arguments,
        train_command.run,
    ),
    "analyze": (
        "plot attention and retrieval by layer",
        analyze_command.add_arguments,
        analyze_command.run,
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(_sentence(f"{message} (see {self.prog} --help)"))


def _sentence(words: str) -> str:
    """`str.capitalize` would lower the names in it."""
    return f"{words[0].upper()}{words[1:]}."


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pagelens",
        usage="pagelens [FILE...]\n       pagelens COMMAND ...",
        description="Ask a long PDF a question, and see the evidence on its pages. "
        "Without a command, the window opens.",
    )
    version = importlib.metadata.version("pagelens")
    parser.add_argument("--version", action="version", version=f"Pagelens {version}")
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", prog="pagelens", required=True
    )
    for name, (purpose, add_arguments, run) in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=_sentence(purpose))
        add_arguments(command)  # type: ignore[operator]
        command.set_defaults(run=run)
    return parser


def _collect_garbage_rarely() -> None:
    """torch and transformers bring a million objects. Walking them again and again as they come,
    and once more at exit, would be a quarter of a short command's time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _are_files(words: Sequence[str]) -> bool:
    """With an option among them, they are a command line whose command is misspelt or left out."""
    is_a_command = bool(words) and words[0] in _COMMANDS
    return not is_a_command and not any(word.startswith("-") for word in words)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if _are_files(words):
            from pagelens_app.window import launch

            return launch.main(words)
        arguments = _parser().parse_args(words)
        logs.start()
        if argv is None:
            _collect_garbage_rarely()
        arguments.run(arguments)
        sys.stdout.flush()
    except PagelensError as error:
        print(output.plain(" ".join(str(error).split("\n"))), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        log.exception("Unexpected failure")
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        print(output.plain(f"Pagelens failed ({cause}); its log has the details."), file=sys.stderr)
        return 1
    return 0
