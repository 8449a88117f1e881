"""`pagelens analyze`: URaG's analysis by layer, and the retrieval layer that it picks."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

from pagelens.errors import InputError
from pagelens_app.cli import train_command

_PAPERS_PAGES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out", type=Path, default=Path("pagelens-analysis"), metavar="FOLDER", help="for the plot"
    )
    add("--limit", type=int, default=100, metavar="N", help="most questions (default: 100)")
    add("--json", action="store_true", help="print the figures as JSON")
    train_command.add_corpus_arguments(parser, _PAPERS_PAGES)
    train_command.add_page_tokens(parser)
    # The paper's analysis takes a quarter of the usual pixels.
    parser.set_defaults(image_detail="low")


def run(arguments: argparse.Namespace) -> None:
    if arguments.limit < 1 or arguments.max_pages < 2:
        raise InputError("--limit must be at least 1, and --max-pages at least 2.")
    with train_command.opened(arguments) as (library, corpus, entry):
        from pagelens.training import layer_analysis, start

        examples = layer_analysis.chosen_examples(corpus, arguments.limit)
        try:
            arguments.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{arguments.out} cannot be made a folder ({error.strerror})."
            ) from None
        analysis = layer_analysis.analyse(
            start.load_index(
                start.reshaped(entry, None, arguments.page_tokens), library.settings, library.cache
            ),
            corpus,
            examples,
            lambda done: print(f"Question {done} of {len(examples)}", file=sys.stderr),
        )
    layer_analysis.write(analysis, arguments.out)
    if arguments.json:
        print(json.dumps(dataclasses.asdict(analysis)))
        return
    picked = analysis.layers[analysis.retrieval_layer - 1]
    print(
        f"Retrieval layer: {picked.layer} of {len(analysis.layers)}. Its embeddings put an "
        f"evidence page first for {picked.embedding_top_1:.0f}% of {analysis.questions} questions, "
        f"against {analysis.chance_top_1:.0f}% by chance.\n"
        f"Plot: {arguments.out / layer_analysis.FIGURE}"
    )
