"""DocVLM's OCR encoder: a page's words, their boxes and the question become a few soft tokens."""

import itertools
import json
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoConfig, T5EncoderModel

from pagelens.errors import InputError, check_stop
from pagelens.models import ocr_weights
from pagelens.models.checkpoint import loading, pretrained
from pagelens.models.decoder import Decoder
from pagelens.models.model import folder_of
from pagelens.models.segment import Segment
from pagelens.models.tokenizer import Tokenizer
from pagelens.pdf.words import Word
from pagelens.text.running_text import RunningText

MOST_TOKENS = 4096
"""Of OCR text in one pass. Attention's memory grows with their square."""
_BINS = 100
_UPDATE_SCALE = 4
_NEAR, _FAR, _QUESTION, _QUERY = range(4)
_FIRST_REACH = (6.0, -10.0, 0.0, -10.0)
"""What a local query adds to its attention to each of those, before any training."""


@dataclass(frozen=True)
class Design:
    queries: int = 64
    """M. With 0 nothing is compressed, and each OCR token's own output is kept."""
    rank: int = 0
    """Of the low-rank updates to the pretrained encoder. With 0 all its weights are trained."""
    local: bool = False
    """Whether each query attends mainly to the question and to its own stretch of the text."""


@dataclass(frozen=True)
class OcrInput:
    text: str
    ids: Tensor  # [tokens]
    ends: Tensor  # [tokens]: the character of the text at which each ends
    boxes: Tensor  # [tokens, 4]: of each token's word, in fractions of the page


class OcrEncoder(nn.Module):
    def __init__(self, t5_folder: Path, design: Design, decoder: Decoder) -> None:
        """Pretrained, with its new parts as they are before training."""
        super().__init__()
        self.design = design
        self._tokenizer = Tokenizer.load(t5_folder)
        self._dtype = decoder.dtype
        # T5 overflows fp16.
        self._computes_in = torch.float32 if decoder.dtype == torch.float16 else decoder.dtype
        t5 = load_t5(t5_folder)
        self._end, self.t5 = t5.config.eos_token_id, t5.encoder
        table = self.t5.embed_tokens.weight.detach()
        # T5's embeddings are large. In units of their spread, the new ones learn at the same rate
        # as every other weight, and standard normal queries follow their distribution.
        self.mean, self.spread = (
            nn.Buffer(values, persistent=False) for values in (table.mean(0), table.std(0))
        )
        self.queries = nn.Parameter(torch.randn(design.queries, table.shape[1]))
        # From zero, so that the pretrained encoder first sees the text as it always has.
        self.boxes = nn.Parameter(torch.zeros(6 * _BINS, table.shape[1]))
        self.projection = nn.Linear(table.shape[1], decoder.width)
        if design.local:
            self.reach = nn.Parameter(
                torch.tensor([[r] * t5.config.num_heads for r in _FIRST_REACH])
            )
        for name, layer in list(self.t5.named_modules()):
            if design.rank and isinstance(layer, nn.Linear):
                self.t5.set_submodule(name, _LowRank(layer, design.rank, self._computes_in))
        self.to(decoder.device).eval().requires_grad_(False)

    @classmethod
    def load(cls, file: Path, decoder: Decoder) -> "OcrEncoder":
        with loading(file.parent), safe_open(file, "pt") as stored:
            design = Design(**json.loads((stored.metadata() or {}).get("design", "{}")))
        encoder = cls(folder_of(ocr_weights.t5_of(file)), design, decoder)
        weights = load_file(file)
        expected = {name: weight.shape for name, weight in encoder.trained().items()}
        if {name: weight.shape for name, weight in weights.items()} != expected:
            raise InputError(f"The OCR encoder in {file} was trained for another model.")
        encoder.load_state_dict(weights, strict=False)
        return encoder

    def save(self, file: Path) -> None:
        weights = {name: w.detach().half().contiguous() for name, w in self.trained().items()}
        save_file(weights, file, {"design": json.dumps(asdict(self.design))})

    def trained(self) -> dict[str, nn.Parameter]:
        """Every weight that training may change."""
        return {
            name: weight
            for name, weight in self.named_parameters()
            if not (self.design.rank and name.startswith("t5.")) or "lora_" in name
        }

    def tokenise(self, words: Sequence[Word]) -> OcrInput:
        words = words[:MOST_TOKENS]
        # A space goes with the word after it, as in T5's tokens.
        spaced = [word.text for word in words[:1]]
        spaced += [" " * bool(one.after) + word.text for one, word in itertools.pairwise(words)]
        running = RunningText(spaced)
        ids, ends = (values[:MOST_TOKENS] for values in self._pieces(running.text))
        boxes = [tuple(words[running.word_at(end - 1)].box) for end in ends]
        return OcrInput(
            running.text[: max(ends, default=0)],
            torch.tensor(ids, dtype=torch.long),
            torch.tensor(ends, dtype=torch.long),
            torch.tensor(boxes).reshape(-1, 4),
        )

    def forward(self, ocr: OcrInput, question: str, stop: threading.Event | None = None) -> Tensor:
        """Section 3.1: Encoder([E_OCR, E_Instructions, Q]), of which only the queries' outputs are
        kept and projected. [M, the model's width], or no rows where there is no text."""
        device, length = self.queries.device, len(ocr.ids)
        if not length:
            return torch.empty(0, self.projection.out_features, dtype=self._dtype, device=device)
        asked = torch.tensor([*self._pieces(f"question: {question}")[0], self._end], device=device)
        layout = nn.functional.embedding(_box_bins(ocr.boxes).to(device), self.boxes).sum(dim=1)
        hidden = torch.cat(
            [
                self.t5.embed_tokens(ocr.ids.to(device)) + layout * self.spread,
                self.t5.embed_tokens(asked),
                self.mean + self.queries * self.spread,
            ]
        )[None]
        bias = self._position_bias(length, len(asked))
        with torch.autocast(device.type, torch.bfloat16, self._computes_in == torch.bfloat16):
            for block in self.t5.block:
                check_stop(stop)
                hidden = block(hidden, position_bias=bias)[0]
        kept = hidden[0, length + len(asked) :] if self.design.queries else hidden[0, :length]
        return self.projection(self.t5.final_layer_norm(kept)).to(self._dtype)

    def _pieces(self, text: str) -> tuple[list[int], list[int]]:
        # T5's vocabulary has "<" only within its control tokens, which no text may spell.
        return self._tokenizer.encode_with_ends(text.replace("<", " "))

    def _position_bias(self, length: int, asked: int) -> Tensor:
        """[1, heads, tokens, tokens]. T5 knows of order only through this."""
        attention = self.t5.block[0].layer[0].SelfAttention
        text, count = length + asked, self.design.queries
        bias = attention.compute_bias(text + count, text + count)
        if not self.design.local:
            return bias
        kinds = torch.full((count, text + count), _QUERY)
        kinds[:, :length] = torch.where(stretches(length, count), _NEAR, _FAR)
        kinds[:, length:text] = _QUESTION
        rows = nn.functional.embedding(kinds.to(bias.device), self.reach).permute(2, 0, 1)
        bias = torch.cat([bias[:, :, :text], rows[None]], dim=2)
        # The text does not see the queries, so it is encoded as in pretraining.
        bias[:, :, :text, text:] = -1e4
        return bias


def soft_segment(decoder: Decoder, tokens: Tensor) -> Segment:
    """The encoder's outputs, which take the place of text."""
    return replace(decoder.text_segment([0] * len(tokens)), embeddings=tokens)


def stretches(length: int, count: int) -> Tensor:
    """[count, length]: tokens shared out in order. Each stretch has one at least."""
    starts = torch.arange(count + 1) * length // count
    first, last = starts[:-1, None], torch.maximum(starts[1:] - 1, starts[:-1])[:, None]
    return (first <= torch.arange(length)) & (torch.arange(length) <= last)


def load_t5(folder: Path) -> Any:
    config = pretrained(AutoConfig, folder)
    if config.model_type != "t5":
        raise InputError(f"{folder} does not hold a T5 model.")
    if config.dense_act_fn == "gelu_new":
        config.dense_act_fn = "gelu_pytorch_tanh"  # The same function, in one kernel.
    t5, report = pretrained(
        T5EncoderModel, folder, config=config, dtype=torch.float32, output_loading_info=True
    )
    if report["missing_keys"]:
        raise InputError(f"The model in {folder} lacks the weight {min(report['missing_keys'])}.")
    return t5


def _box_bins(boxes: Tensor) -> Tensor:
    """Rows of the box table for the left, top, right, bottom, width and height."""
    measures = torch.cat([boxes, boxes[:, 2:] - boxes[:, :2]], dim=1)
    return (measures * _BINS).long().clamp(0, _BINS - 1) + torch.arange(6) * _BINS


class _LowRank(nn.Linear):
    """A frozen layer with a trained update. Not peft's, which would be loaded to answer a question,
    and with it a library that contacts the hub."""

    def __init__(self, frozen: nn.Linear, rank: int, dtype: torch.dtype) -> None:
        super().__init__(frozen.in_features, frozen.out_features, bias=False, device="meta")
        self.weight = nn.Parameter(frozen.weight.to(dtype))
        self.lora_down = nn.Linear(self.in_features, rank, bias=False)
        self.lora_up = nn.Linear(rank, self.out_features, bias=False)
        nn.init.zeros_(self.lora_up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs) + _UPDATE_SCALE * self.lora_up(self.lora_down(inputs))
