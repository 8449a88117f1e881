"""Tensors in the page cache, under names that stand for everything that shaped them."""

import hashlib

from safetensors.torch import load, save
from torch import Tensor

from pagelens.index.page_cache import PageCache, Tier


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def get_tensors(cache: PageCache, document: str, tier: Tier, name: str) -> dict[str, Tensor] | None:
    blob = cache.get(document, tier, name)
    return None if blob is None else load(blob)


def put_tensors(
    cache: PageCache, document: str, tier: Tier, name: str, tensors: dict[str, Tensor]
) -> None:
    packed = {key: tensor.cpu().contiguous() for key, tensor in tensors.items()}
    cache.put(document, tier, name, save(packed))
