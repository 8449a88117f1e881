"""`pagelens train`: the training stages of both papers."""

import argparse
import contextlib
import dataclasses
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagelens.training.recipe import Recipe
from pagelens_app.cli import ocr_options, options

if TYPE_CHECKING:
    from pagelens.api import Library
    from pagelens.models.catalogue import ModelEntry
    from pagelens.training.corpus import Corpus

_REPORT_EVERY_S = 5


def add_page_tokens(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--page-tokens",
        choices=("image", "words"),
        help="what a page is to the model; the paper's is image (default: the model's)",
    )


def _add_retrieval_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--head",
        choices=("new", "current"),
        help="start from the paper's random head, or the model's own "
        "(default: its own for URaG or a trained folder)",
    )
    parser.add_argument(
        "--layer", type=int, metavar="N", help="layers before a new head (default: the model's)"
    )
    add_page_tokens(parser)


_STAGES = {
    "retrieval": ("URaG's first stage: the retrieval head alone", _add_retrieval_options),
    "joint": ("URaG's second stage: LoRA on the language model and the head", lambda _: None),
    "ocr": ("DocVLM: the encoder of the learned OCR tokens", ocr_options.add_arguments),
}


def add_corpus_arguments(parser: argparse.ArgumentParser, max_pages: int) -> None:
    add = parser.add_argument
    add("samples", type=Path, metavar="SAMPLES", help="questions, in any format that eval takes")
    add("--documents", type=Path, required=True, metavar="FOLDER", help="their PDFs or page images")
    add("--split", help="the split to use, where SAMPLES holds several")
    add("--max-pages", type=int, default=max_pages, metavar="N", help="most pages for a question")
    options.add_loading_options(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stages = parser.add_subparsers(dest="stage", metavar="STAGE", required=True)
    for name, (purpose, add_options) in _STAGES.items():
        stage = stages.add_parser(name, help=purpose, description=f"{purpose}.")
        add = stage.add_argument
        add(
            "--out",
            type=Path,
            required=True,
            metavar="FOLDER",
            help="the model; a run resumes here",
        )
        add("--steps", type=int, metavar="N", help="steps of the optimiser (default: the paper's)")
        add("--batch-size", type=int, metavar="N", help="questions a step, over all processes")
        add("--learning-rate", type=float, metavar="RATE", help="the peak (default: the paper's)")
        add("--seed", type=int, default=Recipe.seed)
        add_corpus_arguments(stage, Recipe.max_pages)
        add_options(stage)


@contextlib.contextmanager
def opened(arguments: argparse.Namespace) -> Iterator[tuple["Library", "Corpus", "ModelEntry"]]:
    """The questions' documents, and the model, downloaded if need be."""
    from pagelens.evaluation.samples import read_samples
    from pagelens.models import catalogue, hardware
    from pagelens.models.fetching import ensure
    from pagelens.training.corpus import Corpus

    samples = read_samples(arguments.samples, arguments.split)
    with contextlib.closing(options.open_library(arguments)) as library:
        entry = hardware.choose_model(library.settings)
        corpus = Corpus(samples, arguments.documents, library, arguments.max_pages)
        with contextlib.closing(corpus):
            if corpus.mislabelled:
                print(
                    f"{corpus.mislabelled} of {len(samples)} questions name an evidence page that "
                    "their document lacks. Those page numbers are ignored.",
                    file=sys.stderr,
                )
            if isinstance(entry.source, catalogue.HubModel):
                ensure([entry.source], arguments.accept_licence)
            yield library, corpus, entry


def run(arguments: argparse.Namespace) -> None:
    from pagelens.models.fetching import ensure

    own = argparse.ArgumentParser()
    _STAGES[arguments.stage][1](own)
    chosen = {name: getattr(arguments, name) for name in vars(own.parse_args([]))}
    shared = (field.name for field in dataclasses.fields(Recipe) if field.name != "options")
    recipe = Recipe(**{name: getattr(arguments, name) for name in shared}, options=chosen)
    with opened(arguments) as (library, corpus, entry):
        if recipe.stage == "ocr":
            ensure(ocr_options.downloads(arguments, entry), arguments.accept_licence)
        from pagelens.training import start

        out, settings = arguments.out, library.settings
        has_written = start.run(recipe, entry, settings, corpus, library.cache, out, _reporter())
    if has_written:
        print(f"Done. Use the model with --model {out}", file=sys.stderr)


def _reporter() -> Callable[[dict[str, Any], int], None]:
    due = 0.0

    def report(metrics: dict[str, Any], steps: int) -> None:
        nonlocal due
        step, loss = f"Step {metrics['step']} of {steps}", metrics["loss"]
        if skipped := metrics["skipped"]:
            print(f"{step}: {skipped} skipped, for pages that cannot be drawn", file=sys.stderr)
        if loss is not None and (time.monotonic() >= due or metrics["step"] == steps):
            print(f"{step}: loss {loss:.4f}", file=sys.stderr)
            due = time.monotonic() + _REPORT_EVERY_S

    return report
