"""The URaG paper's comparison of FLOPs (its Tables 7 and 8), recomputed for our pipeline.

    python -m tests.benchmarks.speed.flops

The paper's figures grow in proportion to the pages, so they count the linear layers and leave out
attention. It does not give a page's tokens: that one number is fitted to its 3B baseline.
"""

import json
from dataclasses import dataclass

from pagelens.models import catalogue
from pagelens.retrieval.fusion import DEFAULT_K
from tests.tiny_urag import VECTORS

PAGES = (20, 60, 100)
PAPER = {
    "3B": {"Baseline": (243.5, 730.0, 1215.2), "URaG": (158.9, 419.5, 680.2)},
    "7B": {"Baseline": (415.9, 1246.4, 2076.9), "URaG": (232.8, 574.9, 917.0)},
}
_QUESTION, _CROP = 50, 400
_SELECTOR = 2 * 10.6e6 * 150 * 32
"""Its layers' weights, for 32 passages of 150 tokens."""


@dataclass(frozen=True)
class Costs:
    """FLOPs of a Qwen2.5-VL, from its flat config. A multiplication and an addition are two."""

    config: dict
    page: float
    """Tokens."""
    with_attention: bool = False

    def vision(self, pages):
        tower, width = self.config["vision_config"], self.config["vision_config"]["hidden_size"]
        block = 4 * width**2 + 3 * width * tower["intermediate_size"]
        patch = 3 * tower["temporal_patch_size"] * tower["patch_size"] ** 2 * width
        merger = 4 * width * (4 * width + tower["out_hidden_size"])
        full, window = len(tower["fullatt_block_indexes"]), tower["window_size"] // 14
        seen = full * 4 * self.page + (tower["depth"] - full) * window**2
        attention = 2 * width * seen * self.with_attention
        return 2 * pages * self.page * (4 * (patch + tower["depth"] * block + attention) + merger)

    def layers(self, count, tokens, before=0):
        """For tokens that follow `before` others, whose keys and values are at hand."""
        config, width = self.config, self.config["hidden_size"]
        shared = width * config["num_key_value_heads"] // config["num_attention_heads"]
        weights = width * (2 * width + 2 * shared + 3 * config["intermediate_size"])
        attention = 2 * width * (before + tokens / 2) * self.with_attention
        return 2 * count * tokens * (weights + attention)

    def head(self, tokens):
        return 2 * tokens * 1024 * (self.config["hidden_size"] + 512)

    def logits(self, tokens):
        return 2 * tokens * self.config["hidden_size"] * self.config["vocab_size"]

    def baseline(self, pages):
        """Like the authors' version of transformers, it computes logits for every token."""
        tokens = pages * self.page + _QUESTION
        return self.vision(pages) + self.layers(sum(self._split), tokens) + self.logits(tokens)

    def urag(self, pages):
        (early, deep), tokens = self._split, pages * self.page + _QUESTION
        kept = DEFAULT_K * self.page + _QUESTION
        retrieval = self.vision(pages) + self.layers(early, tokens) + self.head(tokens)
        return retrieval + self.layers(deep, kept) + self.logits(kept)

    def index(self, pages):
        """Each page passes the early layers twice: alone, and after the pages before it."""
        early, tokens = self._split[0], pages * self.page
        both = pages * self.layers(early, self.page) + self.layers(early, tokens)
        return self.vision(pages) + both + 2 * self.head(tokens)

    def question(self, pages):
        """At its dearest: with a full budget of OCR tokens, and a crop of a chart."""
        (early, deep), tokens = self._split, pages * self.page
        prompt = _QUESTION + catalogue.find("URaG-3B").ocr_budget + _CROP
        ranking = self.layers(early, _QUESTION) + self.layers(early, _QUESTION, tokens)
        ranking += 2 * (2 * _QUESTION * tokens * 512) + _SELECTOR
        reading = self.vision(_CROP / self.page) + self.layers(early, prompt, tokens)
        reading += self.layers(deep, DEFAULT_K * self.page + prompt) + self.logits(1)
        return ranking + reading + self.head(2 * _QUESTION + prompt)

    @property
    def _split(self):
        early = catalogue.find("URaG-3B").retrieval_layer
        return early, self.config["num_hidden_layers"] - early


def config_of(size):
    return json.loads((VECTORS / f"qwen2.5-vl-{size.lower()}.config.json").read_text())


def page_tokens():
    paper, per_token = PAPER["3B"]["Baseline"], Costs(config_of("3B"), page=1)
    added = per_token.baseline(PAGES[-1]) - per_token.baseline(PAGES[0])
    return round((paper[-1] - paper[0]) * 1e12 / added)


def _rows(costs):
    return {
        "Baseline": costs.baseline,
        "URaG": costs.urag,
        "Pagelens, first question": lambda pages: costs.index(pages) + costs.question(pages),
        "Pagelens, each later one": costs.question,
        "Pagelens, mean of ten": lambda pages: costs.index(pages) / 10 + costs.question(pages),
    }


def run():
    page = page_tokens()
    print(f"TFLOPs to the first token, at {page} tokens a page. In brackets: the paper's.\n")
    titles = [f"{pages} pages" for pages in PAGES]
    print(f"| Size | Method | {' | '.join(titles)} | {titles[-1]}, with attention |")
    print("|---" * (len(PAGES) + 3) + "|")
    for size, paper in PAPER.items():
        whole = _rows(Costs(config_of(size), page, with_attention=True))
        for method, flops in _rows(Costs(config_of(size), page)).items():
            published = [f" ({value})" for value in paper.get(method, ())] or [""] * len(PAGES)
            cells = [
                f"{flops(n) / 1e12:.1f}{said}" for n, said in zip(PAGES, published, strict=True)
            ]
            cells.append(f"{whole[method](PAGES[-1]) / 1e12:.1f}")
            print(f"| {size} | {method} | {' | '.join(cells)} |")


if __name__ == "__main__":
    run()
