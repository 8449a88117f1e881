"""Stock transformers on all pages, and URaG as published, both through stock `generate`."""

import contextlib
import time

import torch
import transformers

from pagelens.models.heads import checkpoint_head
from pagelens.retrieval.late_interaction import late_interaction, similarities, top_k
from pagelens.retrieval.reference_prompt import SUFFIX

RETRIEVAL_LAYER, KEPT_PAGES = 6, 5
_PROMPT = (
    "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n"
    "{}<|im_end|>\n<|im_start|>assistant\n"
)


class _Clock:
    """A streamer for `generate`, which hands it the prompt and then each token."""

    def __init__(self):
        self.times = []

    def put(self, _):
        self.times.append(time.perf_counter())

    def end(self):
        del self.times[0]


class Baselines:
    def __init__(self, folder, model):
        self._model = model
        self._head = checkpoint_head(folder).to(model.device)
        self._processor = transformers.Qwen2VLImageProcessorPil.from_pretrained(folder)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def token_times(self, images, question, tokens, retrieves):
        """When each token of the answer was ready. Nothing is kept from one call to the next."""
        pixels = self._processor(images, do_resize=False, return_tensors="pt")
        pages = "".join(
            f"<|vision_start|>{'<|image_pad|>' * int(grid.prod() // 4)}<|vision_end|>"
            for grid in pixels["image_grid_thw"]
        )
        ids = self._tokenizer.encode(_PROMPT.format(pages + question + SUFFIX))
        unscored = len(self._tokenizer.encode(SUFFIX[1:] + _PROMPT.partition("{}")[2]))
        clock = _Clock()
        self.generate(torch.tensor(ids), pixels, tokens, unscored if retrieves else None, clock)
        return clock.times

    def generate(self, ids, pixels, tokens, unscored, streamer=None):
        """`unscored` is how many tokens follow the question. None keeps every page."""
        model = self._model
        ids = ids.to(model.device)
        with contextlib.nullcontext() if unscored is None else self._dropping_pages(ids, unscored):
            return model.generate(
                input_ids=ids[None],
                attention_mask=torch.ones_like(ids)[None],
                mm_token_type_ids=(ids == model.config.image_token_id).int()[None],
                **pixels.to(model.device),
                min_new_tokens=tokens,
                max_new_tokens=tokens,
                do_sample=False,
                streamer=streamer,
            )[0, len(ids) :]

    @contextlib.contextmanager
    def _dropping_pages(self, ids, unscored):
        """Hooks on the stock layers stand in for the authors' own forward pass."""
        deep_layers = self._model.model.language_model.layers[RETRIEVAL_LAYER:]
        kept = torch.ones_like(ids, dtype=torch.bool)

        def before(layer, arguments, options):
            (hidden,) = arguments
            if hidden.shape[1] == len(ids) and layer is deep_layers[0]:
                for start, end in self._dropped(ids, hidden[0], unscored):
                    kept[start : end + 1] = False
                hidden = hidden[:, kept]
                rotations.extend(part[..., kept, :] for part in options["position_embeddings"])
            if hidden.shape[1] > 1:
                options["position_embeddings"] = tuple(rotations)
            return (hidden,), {**options, "attention_mask": None, "position_ids": None}

        rotations = []
        with contextlib.ExitStack() as hooks:
            for layer in deep_layers:
                hooks.enter_context(layer.register_forward_pre_hook(before, with_kwargs=True))
            yield

    def _dropped(self, ids, hidden, unscored):
        config, vectors = self._model.config, self._head.project(hidden.float(), is_image=True)
        markers = (config.vision_start_token_id, config.vision_end_token_id)
        spans = list(zip(*((ids == one).nonzero()[:, 0].tolist() for one in markers), strict=True))
        question = vectors[spans[-1][1] + 1 : -unscored]
        scores = [late_interaction(similarities(question, vectors[a + 1 : b])) for a, b in spans]
        survivors = top_k(scores, KEPT_PAGES)
        return [span for index, span in enumerate(spans) if index not in survivors]
