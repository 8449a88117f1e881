"""The options of `pagelens train ocr`."""

import argparse
import dataclasses
from typing import TYPE_CHECKING

from pagelens.training.ocr_recipe import OcrRecipe

if TYPE_CHECKING:
    from pagelens.models.catalogue import HubModel, ModelEntry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--queries", type=int, metavar="M", help="tokens a page (default: 64; 0: no compression)")
    add("--encoder", metavar="FOLDER", help="a pretrained T5 (default: flan-t5-small)")
    add(
        "--phases",
        type=int,
        nargs=3,
        metavar=("FROZEN", "THAWED", "IMAGES"),
        help="steps with the encoder frozen, with it trained, and with images; --steps keeps "
        "their proportions (default: 10000 130000 100000)",
    )
    add = parser.add_argument_group("departures from the paper, for short runs").add_argument
    add("--rank", type=int, metavar="R", help="train low-rank updates, not the whole encoder")
    add(
        "--local-queries",
        action="store_const",
        const=True,
        help="keep each query to its own stretch of the page",
    )
    add(
        "--excerpt",
        type=int,
        metavar="WORDS",
        help="show at most this much of a page, and skip questions whose answer is not on it",
    )
    add(
        "--word-loss",
        type=float,
        default=0.0,
        metavar="WEIGHT",
        help="also pull each token towards the embeddings of its words",
    )
    add("--warm-start", action="store_true", help="that loss alone, without the language model")


def downloads(arguments: argparse.Namespace, entry: "ModelEntry") -> list["HubModel"]:
    """The pretrained encoder, if it comes from the hub. Bad options are refused before it does."""
    from pagelens.models import catalogue, ocr_weights

    names = (field.name for field in dataclasses.fields(OcrRecipe))
    recipe = OcrRecipe(**{name: getattr(arguments, name) for name in names})
    file = entry.trained_file(ocr_weights.FILE)
    t5 = ocr_weights.t5_of(file) if file else recipe.encoder or ocr_weights.default_t5()
    return [t5] if isinstance(t5, catalogue.HubModel) else []
