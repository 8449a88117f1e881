"""A question with what came of it, and the form in which it is stored."""

import dataclasses
import functools
import json
import time
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from pagelens.answering.answer import Answer
from pagelens.answering.question import Scope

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
    return _builder(Exchange)(json.loads(zlib.decompress(record)))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, _DECIMALS)
    if dataclasses.is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    if isinstance(value, Collection) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return value


@functools.cache
def _builder(kind: Any) -> Callable[[Any], Any]:
    """The way back from `_plain` for this type, so that a new field needs no code here."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (present,) = set(parts) - {NoneType}
        return lambda value: None if value is None else _builder(present)(value)
    if origin in (frozenset, Collection):
        return lambda value: frozenset(map(_builder(parts[0]), value))
    if origin is tuple and parts[-1] is Ellipsis:
        return lambda value: tuple(map(_builder(parts[0]), value))
    if origin is tuple:
        return lambda value: tuple(_in_order(parts, value))
    if origin is not None or kind in (bool, int, float, str):
        return lambda value: value
    hints = get_type_hints(kind)
    if issubclass(kind, tuple):
        return lambda value: kind(*_in_order(hints.values(), value))
    return lambda value: kind(**{name: _builder(hints[name])(value[name]) for name in value})


def _in_order(kinds: Iterable[Any], values: list) -> list:
    return [_builder(kind)(value) for kind, value in zip(kinds, values, strict=True)]
