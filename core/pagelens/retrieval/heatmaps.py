"""From late interaction's cosines to heat between 0 and 1."""

from collections.abc import Sequence

import torch
from torch import Tensor

from pagelens.answering.answer import Heatmap
from pagelens.index.page import Page
from pagelens.pdf.geometry import Box, union
from pagelens.retrieval.query import Query, meaningful_words
from pagelens.retrieval.ranked import RankedPage, Retrieved

_FLOOR = 0.25
"""How far from the median cosine towards the highest the heat begins. Below it is noise."""
_HOT = 0.6
_LABEL_WORDS = 15


def heatmaps(pages: Sequence[RankedPage], query: Query, shown: Sequence[str]) -> list[Heatmap]:
    """One for each page, on one scale, with a row for each of the `shown` words."""
    words = query.words
    meaningful = [at for at, word in enumerate(words) if meaningful_words(word)]
    all_rows = [row for at in meaningful or range(len(words)) for row in query.rows_of(at)]
    term_rows = [
        [row for at, word in enumerate(words) if term in word for row in query.rows_of(at)]
        for term in shown
    ]
    # The mean over a question's words is noise, since each word matches in a different place.
    peaks = [_strongest(page.cosines, all_rows) for page in pages]
    everywhere = torch.cat([*peaks, torch.zeros(1)])
    high = float(everywhere.max())
    # On a page of a few words, the median may itself be a match.
    low = min(float(everywhere.median().lerp(everywhere.max(), _FLOOR)), high * _HOT)

    def heat(cosines: Tensor) -> tuple[float, ...]:
        scaled = ((cosines - low) / max(high - low, 1e-6)).clamp(0, 1)
        return tuple(scaled.double().round(decimals=2).tolist())

    return [
        Heatmap(
            "patches" if len(page.patch_boxes) else "words",
            _cell_boxes(page.page, page.patch_boxes)[: len(peak)],
            heat(peak),
            tuple(heat(_strongest(page.cosines, rows)) for rows in term_rows),
        )
        for page, peak in zip(pages, peaks, strict=True)
    ]


def hot_region(heatmap: Heatmap) -> Box | None:
    """The hottest cell, with the hot cells that are near it."""
    if not heatmap.boxes:
        return None
    peak = max(heatmap.heat)
    x, y = heatmap.boxes[heatmap.heat.index(peak)].centre
    near = Box(x - 0.35, y - 0.15, x + 0.35, y + 0.15)
    cells = zip(heatmap.boxes, heatmap.heat, strict=True)
    return union(box for box, heat in cells if heat >= peak * _HOT and near.contains(*box.centre))


def hot_picture(retrieved: Retrieved) -> Box | None:
    """What to crop, where the best page is hottest on a chart or picture and not on prose."""
    best = retrieved.kept[0]
    region = hot_region(heatmaps([best], retrieved.query, ())[0])
    pictures = [
        box for box in best.page.content.pictures if region and box.contains(*region.centre)
    ]
    statements = best.passages[0].passage.statements if best.passages else ()
    if not region or not pictures or any(one.end - one.start > _LABEL_WORDS for one in statements):
        return None
    x, y = region.centre
    around = union([region, Box(x - 0.35, y - 0.35, x + 0.35, y + 0.35)])
    limits = (around, pictures[0], best.page.clip)
    x0, y0, x1, y1 = zip(*limits, strict=True)
    return Box(max(x0), max(y0), min(x1), min(y1))


def _strongest(cosines: Tensor, rows: list[int]) -> Tensor:
    return cosines[rows].amax(dim=0) if rows else torch.zeros(cosines.shape[1])


def _cell_boxes(page: Page, patch_boxes: Tensor) -> tuple[Box, ...]:
    if not len(patch_boxes):
        return tuple(word.box for word in page.words)
    x0, y0, x1, y1 = page.clip
    on_page = patch_boxes * torch.tensor([x1 - x0, y1 - y0] * 2) + torch.tensor([x0, y0] * 2)
    return tuple(Box(*box) for box in on_page.tolist())
