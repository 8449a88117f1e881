"""Options that several commands share, and what they turn into."""

import argparse
from typing import TYPE_CHECKING, get_args

from pagelens.settings import (
    Device,
    GpuTuning,
    ImageDetail,
    OcrPages,
    OcrTokens,
    Precision,
    Settings,
)

if TYPE_CHECKING:
    from pagelens.api import Library


def add_loading_options(parser: argparse.ArgumentParser) -> None:
    """Those that also matter where no question is answered, as in training."""
    add = parser.add_argument
    add("--model", metavar="NAME_OR_FOLDER", help="default: the one that suits this machine")
    add("--device", choices=get_args(Device), default="auto")
    add("--precision", choices=get_args(Precision), default="auto")
    add("--image-detail", choices=get_args(ImageDetail), default="standard")
    add("--ocr-script", default="default", metavar="SCRIPT", help="the recogniser for scans")
    add("--cache-gb", type=float, default=Settings.cache_gb, metavar="GB", help="the index's cap")
    add("--accept-licence", action="store_true", help="accept a non-commercial model licence")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_loading_options(parser)
    add = parser.add_argument
    add("--top-k", type=int, metavar="K", help="pages to keep (search: 5; ask: chosen each time)")
    add("--ocr-tokens", choices=get_args(OcrTokens), default="selected", help="text for the reader")
    add("--ocr-pages", choices=get_args(OcrPages), default="page-wise", help="for learned tokens")
    add("--ocr-budget", type=int, metavar="TOKENS", help="most OCR tokens that the reader gets")
    add("--reference", action="store_true", help="URaG as published, without our additions")
    add("--gpu-tuning", choices=get_args(GpuTuning), default="off", help="untested faster paths")


def settings_from(arguments: argparse.Namespace) -> Settings:
    given = (name for name in Settings.__dataclass_fields__ if name in arguments)
    return Settings(**{name: getattr(arguments, name) for name in given})


def open_library(arguments: argparse.Namespace) -> "Library":
    """It downloads what is missing when that is first needed."""
    from pagelens.api import Library
    from pagelens.models.fetching import ensure

    return Library(
        settings_from(arguments), lambda needed: ensure(needed, arguments.accept_licence)
    )
