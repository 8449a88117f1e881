"""The parts of the window that are plain functions."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QSize

from pagelens_app.window.look.heat_ramp import heat_colour
from pagelens_app.window.look.theme import DARK, LIGHT
from pagelens_app.window.viewer.page_layout import ZOOM_STEPS, PageLayout

quick = settings(derandomize=True, deadline=None, max_examples=60)
sides = st.floats(1, 720_000)


@quick
@given(
    st.lists(st.tuples(sides, sides), min_size=1, max_size=20),
    st.sampled_from([0, 90, 180, 270]),
    st.sampled_from(["width", "page", *ZOOM_STEPS]),
)
def test_pages_never_overlap_and_each_is_found_where_it_lies(sizes, rotation, zoom):
    layout = PageLayout(np.array(sizes), rotation, zoom, QSize(800, 600))
    rects = [layout.rect(index) for index in range(len(sizes))]
    assert all(above.bottom() < below.top() for above, below in itertools.pairwise(rects))
    assert [layout.page_at(rect.center().y()) for rect in rects] == list(range(len(sizes)))
    assert rects[-1].bottom() < layout.height < 2**31


def luminance(channels):
    channels = np.array(channels[:3], float)
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    low, high = sorted([luminance(one), luminance(other)])
    return (high + 0.05) / (low + 0.05)


def fractions(code):
    return np.array(list(bytes.fromhex(code[1:]))) / 255


@pytest.mark.parametrize("dark", [False, True])
def test_heat_can_be_told_by_lightness_alone_and_print_stays_legible(dark):
    ramp = [np.array(heat_colour(step / 8, dark).getRgbF()[:3]) for step in range(9)]
    steps = np.diff([luminance(colour) for colour in ramp])
    assert ((steps > 0) if dark else (steps < 0)).all()
    paper, print_ = ramp[-1], np.zeros(3)
    if dark:
        paper, print_ = (1 - (1 - ramp[-1]) * (1 - fractions(c)) for c in (DARK.paper, DARK.text))
    assert contrast(paper, print_) >= 4.5


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_text_stands_out_from_what_is_behind_it(colours):
    pairs = [
        *itertools.product(["text", "muted", "accent"], ["chrome", "raised", "accent_soft"]),
        ("on_accent", "accent"),
        ("warning", "surface"),
        ("text", "mark"),
        ("text", "warning_soft"),
    ]
    for pair in pairs:
        assert contrast(*(fractions(getattr(colours, name)) for name in pair)) >= 4.5, pair
