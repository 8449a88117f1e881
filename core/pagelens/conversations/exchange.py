"""A question with what came of it, and the form in which it is stored."""

import dataclasses
import json
import time
import uuid
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from pagelens.answering.answer import Answer, Evidence, Heatmap, Timings
from pagelens.answering.question import PageRef, Scope
from pagelens.pdf.geometry import Box

# A ten-thousandth of a page is far below a pixel, and short numbers make a record a fifth the size.
_DECIMALS = 4


class Source(NamedTuple):
    """A document as it was when a question was put to it."""

    key: int | None
    """Its place on the shelf. None for a document that must stay off the disk."""
    path: str
    content_hash: str

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    def same_document(self, other: "Source") -> bool:
        """True also of a copy, and of an earlier or later version."""
        if self.key is not None and other.key is not None:
            return self.key == other.key
        return self.content_hash == other.content_hash or self.path == other.path


@dataclass(frozen=True)
class Exchange:
    question: str
    sources: tuple[Source, ...]
    """In the order that `Evidence.document_index` and `PageRef.document_index` count."""
    scope: Scope = field(default_factory=Scope)
    answer: Answer | None = None
    problem: str | None = None
    """Why there is no answer."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    asked_at: float = field(default_factory=time.time)


def to_bytes(exchange: Exchange) -> bytes:
    return zlib.compress(json.dumps(_plain(exchange), separators=(",", ":")).encode())


def from_bytes(record: bytes) -> Exchange:
    fields = json.loads(zlib.decompress(record))
    fields["sources"] = tuple(Source(*source) for source in fields["sources"])
    fields["scope"] = _scope(fields["scope"])
    fields["answer"] = fields["answer"] and _answer(fields["answer"])
    return Exchange(**fields)


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, _DECIMALS)
    if dataclasses.is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    if isinstance(value, Collection) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return value


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _tuples(item) for name, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _scope(fields: dict) -> Scope:
    pages, region = fields["page_indices"], fields["region"]
    return Scope(
        page_indices=None if pages is None else frozenset(pages),
        excluded=frozenset(PageRef(*page) for page in fields["excluded"]),
        pinned=frozenset(PageRef(*page) for page in fields["pinned"]),
        region=region and (PageRef(*region[0]), Box(*region[1])),
    )


def _answer(fields: dict) -> Answer:
    fields = _tuples(fields)
    fields["evidence"] = tuple(map(_evidence, fields["evidence"]))
    fields["timings"] = Timings(**fields["timings"])
    return Answer(**fields)


def _evidence(fields: dict) -> Evidence:
    heatmap = Heatmap(**_with_boxes(fields["heatmap"]))
    return Evidence(**{**_with_boxes(fields), "heatmap": heatmap})


def _with_boxes(fields: dict) -> dict:
    return {**fields, "boxes": tuple(Box(*box) for box in fields["boxes"])}
