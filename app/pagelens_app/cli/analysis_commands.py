"""`tables` and `glossary`. Neither needs the model."""

import argparse
import json
import sys

from pagelens.analysis import glossary
from pagelens.errors import InputError
from pagelens.grids import spreadsheet
from pagelens.pdf.geometry import Box
from pagelens_app.cli import document_commands, output


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--region", metavar="X0,Y0,X1,Y1", help="take this part of each page as one table")
    add("--csv", action="store_true", help="print CSV, and not tab-separated text")
    add("--decimal-comma", action="store_true", help="write 1234,5 for a spreadsheet that wants it")
    document_commands.add_file_arguments(parser, count=1)


def tables(arguments: argparse.Namespace) -> None:
    from pagelens.analysis.table_out import sheet_rows

    if arguments.csv and arguments.json:
        raise InputError("Choose one of --csv and --json.")
    region = None if arguments.region is None else _region(arguments.region)
    with document_commands.opened(arguments) as (documents, page_indices):
        found = [
            (page_number, table, sheet_rows(table, "," if arguments.decimal_comma else "."))
            for page_number, table in documents.tables(page_indices, region)
        ]
        notes = documents.notes(documents.transcripts[0])
    lines: list[list[str]] = []
    for page_number, table, rows in found:
        if arguments.json:
            fields = {"page": page_number, "box": output.rounded(table.box), "rows": rows}
            print(
                json.dumps(fields | {"has_headers": any(table.headers), "caption": table.caption})
            )
        else:
            lines += [[f"Page {page_number}"], *rows, []] if len(found) > 1 else rows
    if lines and arguments.csv:
        sys.stdout.buffer.write(spreadsheet.csv_bytes(lines))
    elif lines:
        print(output.plain(spreadsheet.tab_separated(lines)))
    for note in notes if found else [*notes, "No table was found."]:
        print(output.plain(note), file=sys.stderr)


def _region(text: str) -> Box:
    try:
        box = Box(*map(float, text.split(",")))
        if 0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1:
            return box
    except (TypeError, ValueError):
        pass
    raise InputError("--region takes four fractions of the page, such as 0.1,0.2,0.9,0.6.")


def show_glossary(_: argparse.Namespace) -> None:
    for key, entry in glossary.load().items():
        if isinstance(entry, glossary.Measure):
            meaning = entry.formula
        else:
            meaning = f"a line of the {entry.statement} statement"
            meaning += f", else {entry.otherwise}" if entry.otherwise else ""
        print(output.plain(f"{key} = {meaning}\n    {'; '.join(entry.names)}"))
    print(output.plain(f"\nAdd your own, or replace these, in {glossary.user_file()}"))
