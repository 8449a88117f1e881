import math

import pytest

from pagelens.errors import InputError
from pagelens.settings import Settings


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("device", "gpu", "one of auto, cpu, cuda, mps"),
        ("top_k", 0, "from 1 to 1000"),
        ("ocr_budget", 0, "at least 1"),
        *(("cache_gb", cap, "more than 0 GB") for cap in (0, -1, math.nan)),
    ],
)
def test_an_unusable_value_is_refused_with_what_would_do(name, value, message):
    with pytest.raises(InputError, match=message):
        Settings(**{name: value})
