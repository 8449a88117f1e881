"""`pagelens launcher`: add Pagelens to a Linux desktop's menus, or take it out."""

import argparse

from pagelens_app import launcher
from pagelens_app.cli import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "remove"))


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "install":
        entry = launcher.install()
        print(output.plain(f'Pagelens is in the applications menu and "Open with" ({entry}).'))
    else:
        launcher.remove()
        print("Pagelens is no longer in the applications menu. Its models and data are kept.")
