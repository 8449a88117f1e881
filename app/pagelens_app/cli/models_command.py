"""`pagelens models`: list, download and remove models."""

import argparse
import dataclasses
import json
import sys
from dataclasses import dataclass

from pagelens.errors import InputError
from pagelens.models import catalogue, downloads, hardware
from pagelens.models.catalogue import HubModel
from pagelens.ocr import scripts
from pagelens.settings import Settings


@dataclass(frozen=True)
class _Choice:
    """Something that a user can name: a reader with its helpers, or OCR for a script."""

    name: str
    description: str
    parts: list[HubModel]
    present: bool
    gpu_gb: int = 0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "download", "remove"))
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="names from the list; download alone takes this machine's default and OCR",
    )
    parser.add_argument(
        "--accept-licence", action="store_true", help="accept a non-commercial licence"
    )
    parser.add_argument("--json", action="store_true", help="print the list as JSON Lines")


def run(arguments: argparse.Namespace) -> None:
    names = arguments.names
    if arguments.action == "download":
        from pagelens.models import fetching

        chosen = _named(names or _default_names())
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
        for row in _rows([choice.name for choice in chosen]):
            print(json.dumps(row))
    elif arguments.action == "list":
        _print_table(_rows([choice.name for choice in chosen]))


def _ocr_name(script: str) -> str:
    return "ocr" if script == Settings().ocr_script else f"ocr-{script}"


def _default_names() -> list[str]:
    return [hardware.choose_model(Settings()).name, _ocr_name(Settings().ocr_script)]


def _choices() -> list[_Choice]:
    choices = []
    for entry in catalogue.entries():
        parts = catalogue.downloads_for(entry)
        present = not downloads.missing(parts)
        choices.append(_Choice(entry.name, entry.description, parts, present, entry.gpu_gb))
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
    """A part that another downloaded model also uses stays."""
    others = [each for each in _choices() if each not in chosen]
    kept = {part for each in others if not downloads.missing(each.parts) for part in each.parts}
    for choice in chosen:
        own = [part for part in choice.parts if part not in kept]
        whole = len(downloads.missing(own)) < len(own)
        for part in own:
            downloads.remove(part)
        said = f"Removed {choice.name}." if whole else f"{choice.name} was not downloaded."
        print(said, file=sys.stderr)


def _rows(names: list[str]) -> list[dict]:
    gpu, defaults = hardware.find_gpu(), _default_names()
    return [
        {
            "name": choice.name,
            "description": choice.description,
            "size_mb": sum(part.size_mb for part in choice.parts),
            "licences": list(dict.fromkeys(part.licence for part in choice.parts)),
            "commercial_use": all(part.commercial_use for part in choice.parts),
            "present": choice.present,
            "suits_this_machine": hardware.suits(choice.gpu_gb, gpu),
            "default": choice.name in defaults,
            "parts": [
                dataclasses.asdict(part) | {"present": not downloads.missing([part])}
                for part in choice.parts
            ],
        }
        for choice in _named(names)
    ]


def _print_table(rows: list[dict]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    unbroken = (Column(title, no_wrap=True) for title in ("Name", "Size", "Present", "Here"))
    table = Table(*unbroken, "Use (licences)", box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            row["name"],
            downloads.size_text(row["size_mb"]),
            "yes" if row["present"] else "no",
            "default" if row["default"] else "runs" if row["suits_this_machine"] else "needs GPU",
            f"{row['description'].removesuffix('.')} ({', '.join(row['licences'])})",
        )
    Console(markup=False, highlight=False).print(table)
    if note := hardware.detect(Settings()).gpu_note:
        print(note)
