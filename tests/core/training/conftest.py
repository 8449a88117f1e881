import pytest

from pagelens.models import qwen_vl
from tests.tiny_backbones import tiny
from tests.trainings import bench_in

__all__ = ["tiny"]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with bench_in(tmp_path_factory.mktemp("bench")) as made:
        yield made


@pytest.fixture(scope="module", autouse=True)
def small_pages():
    """Attention over full-size pages would be nearly all of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(qwen_vl._TOKENS_A_PAGE, "low", 24)
        yield
