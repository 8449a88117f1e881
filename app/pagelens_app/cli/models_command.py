"""`pagelens models`: list, download, check and remove models."""

import argparse
import dataclasses
import json
import sys
from dataclasses import dataclass

from pagelens.errors import InputError, PagelensError
from pagelens.models import catalogue, downloads, hardware, recommendation, stated_use
from pagelens.models.catalogue import HubModel, ModelEntry
from pagelens.ocr import scripts
from pagelens.settings import Settings
from pagelens_app.cli import options

_ACTIONS = ("list", "download", "check", "remove")
_MARKS = {
    "run_on_real_weights": (
        "*",
        "Never run on its real weights: try `pagelens models check NAME`.",
    ),
    "trained_head": ("+", "No trained retrieval head: it uses a training-free one."),
}


@dataclass(frozen=True)
class _Choice:
    """Something that a user can name: a reader with its helpers, or OCR for a script."""

    name: str
    description: str
    parts: list[HubModel]
    present: bool
    reader: ModelEntry | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=_ACTIONS)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="names from the list; download alone takes this machine's default and OCR",
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument(
        "--use",
        choices=stated_use.ANSWERS,
        help="say how you use Pagelens; a GPU's default then is the strongest model permitted",
    )
    options.add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    names = [*arguments.names, *filter(None, [arguments.model])]
    settings = options.settings_from(arguments)
    if arguments.use:
        stated_use.state(stated_use.ANSWERS[arguments.use])
    if arguments.action == "check":
        for name in names or [None]:
            _check(argparse.Namespace(**{**vars(arguments), "model": name}))
        return
    if arguments.action == "download":
        from pagelens.models import fetching

        chosen = _named(names or _default_names(settings))
        needed = [part for choice in chosen if not choice.present for part in choice.parts]
        fetching.ensure(needed, arguments.accept_licence)
        print(f"Ready: {', '.join(choice.name for choice in chosen)}.", file=sys.stderr)
    elif arguments.action == "remove":
        if not names:
            raise InputError("Name the model to remove: `pagelens models` lists them.")
        chosen = _named(names)
        _remove(chosen)
    else:
        chosen = _named(names) if names else _choices()
    if arguments.json:
        for row in _rows(chosen, settings):
            print(json.dumps(row))
    elif arguments.action == "list":
        _print_table(_rows(chosen, settings))


def _check(arguments: argparse.Namespace) -> None:
    library = options.open_library(arguments)
    engine = library.engine
    from pagelens import model_check

    entry, used = engine.pipeline.model.entry, engine.hardware
    if not arguments.json:
        print(f"{entry.name} on {used.device} in {used.precision}.", *entry.cautions)
    results = []
    for result in model_check.check(library):
        results.append(result)
        if arguments.json:
            print(json.dumps({"model": entry.name, **dataclasses.asdict(result)}), flush=True)
            continue
        mark = "right" if result.is_right else "WRONG"
        source = " (from the image alone)" if result.from_image else ""
        said = "not found" if result.answer is None else repr(result.answer)
        print(f"{mark} {result.seconds:5.1f} s  {result.question}{source} {said}", flush=True)
    if engine.note:
        print(engine.note, file=sys.stderr)
    if engine.entry.name != entry.name:
        raise PagelensError(
            f"{entry.name} failed the check: it does not fit this machine's memory."
        )
    score = f"{sum(result.is_right for result in results)} of {len(results)} answers are right"
    if not model_check.passes(results):
        raise PagelensError(f"{entry.name} failed the check: {score}.")
    print(f"{entry.name} works here: {score}.", file=sys.stderr)


def _ocr_name(script: str) -> str:
    return "ocr" if script == Settings().ocr_script else f"ocr-{script}"


def _default_names(settings: Settings) -> list[str]:
    reader = hardware.choose_model(dataclasses.replace(settings, model=None))
    return [reader.name, _ocr_name(settings.ocr_script)]


def _choices() -> list[_Choice]:
    choices = []
    for entry in catalogue.entries():
        parts = catalogue.downloads_for(entry)
        present = not downloads.missing(parts)
        choices.append(_Choice(entry.name, entry.description, parts, present, entry))
    encoder = catalogue.helper("ocr_encoder")
    present = not downloads.missing([encoder])
    choices.append(_Choice("learned-tokens", "For --ocr-tokens learned.", [encoder], present))
    for script, reads in scripts.SCRIPTS.items():
        present = all(network.folder() for network in scripts.networks_for(script))
        parts = scripts.downloads_for(script)
        choices.append(_Choice(_ocr_name(script), reads, parts, present))
    return choices


def _named(names: list[str]) -> list[_Choice]:
    known = {choice.name.lower(): choice for choice in _choices()}
    for entry in catalogue.entries():
        known[catalogue.downloads_for(entry)[0].repo.lower()] = known[entry.name.lower()]
    for name in names:
        if name.lower() not in known:
            raise InputError(f"There is no model called {name}: `pagelens models` lists them.")
    return [known[name.lower()] for name in names]


def _remove(chosen: list[_Choice]) -> None:
    others = [each.parts for each in _choices() if each not in chosen]
    for choice in chosen:
        was_there = downloads.remove_unshared(choice.parts, others)
        said = f"Removed {choice.name}." if was_there else f"{choice.name} was not downloaded."
        print(said, file=sys.stderr)


def _rows(chosen: list[_Choice], settings: Settings) -> list[dict]:
    """As they are now, after any download or removal."""
    defaults = _default_names(settings)
    return [
        {
            "name": choice.name,
            "description": choice.description,
            "size_mb": sum(part.size_mb for part in choice.parts),
            "licences": list(dict.fromkeys(part.licence for part in choice.parts)),
            "commercial_use": all(part.commercial_use for part in choice.parts),
            "present": choice.present,
            "suits_this_machine": not choice.reader or recommendation.runs_here(choice.reader),
            "trained_head": choice.reader and choice.reader.has_trained_head,
            "run_on_real_weights": choice.reader and choice.reader.has_been_run,
            "default": choice.name in defaults,
            "parts": [
                dataclasses.asdict(part) | {"present": not downloads.missing([part])}
                for part in choice.parts
            ],
        }
        for choice in _named([each.name for each in chosen])
    ]


def _print_table(rows: list[dict]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    unbroken = (Column(title, no_wrap=True) for title in ("Name", "Size", "Present", "Here"))
    table = Table(*unbroken, "Use (licences)", box=None, pad_edge=False)
    for row in rows:
        marks = [mark for field, (mark, _) in _MARKS.items() if row[field] is False]
        table.add_row(
            " ".join([row["name"], *marks]),
            downloads.size_text(row["size_mb"]),
            "yes" if row["present"] else "no",
            "default" if row["default"] else "runs" if row["suits_this_machine"] else "needs GPU",
            f"{row['description'].removesuffix('.')} ({', '.join(row['licences'])})",
        )
    Console(markup=False, highlight=False).print(table)
    for field, (mark, meaning) in _MARKS.items():
        if any(row[field] is False for row in rows):
            print(mark, meaning)
    if note := hardware.detect(Settings()).gpu_note:
        print(note)
    if recommendation.asks_about_use():
        for use, is_commercial in stated_use.ANSWERS.items():
            strongest = recommendation.recommended(is_commercial)
            print(f"Strongest here with --use {use}: {strongest.name}.")
    elif offer := recommendation.cpu_offer():
        print(f"This processor can also run {offer.name}, which is stronger and slower.")
