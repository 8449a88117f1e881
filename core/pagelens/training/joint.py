"""URaG's second stage: LoRA on the language model and the head, for finding and answering both."""

import copy
import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import Parameter

from pagelens.errors import InputError
from pagelens.evaluation.samples import Sample
from pagelens.models import heads, trained_folder
from pagelens.models.checkpoint import import_bitsandbytes_offline, loading
from pagelens.models.heads import Head
from pagelens.models.prompt import Prompt, joined
from pagelens.models.segment import Segment
from pagelens.retrieval.fusion import DEFAULT_K
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training import early_states
from pagelens.training.corpus import Example
from pagelens.training.early_states import States
from pagelens.training.retrieval import found_first, urag_rate
from pagelens.training.retrieval_loss import kept_pages, page_score, retrieval_loss
from pagelens.training.stage import Setup, Stage
from pagelens.training.teacher_forcing import answer_ids, answer_loss, cross_entropy, through

# peft imports bitsandbytes, which left to itself asks the hub for a kernel.
import_bitsandbytes_offline()
import peft  # noqa: E402

_RANK, _ALPHA, _DROPOUT = 32, 64, 0.1
_PREFIX = "base_model.model."
"""What peft puts before a weight's name in an adapter's file."""


class JointStage(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._model, self._backbone = setup.model, setup.model.backbone
        self._language = self._backbone.decoder.text_model
        self._config = _add_lora(self._language)
        if earlier := trained_folder.adapter_files(self._model.entry):
            self._go_on_from(*earlier)
        self.head = copy.deepcopy(self._model.head)
        is_shared = self.head.image is self.head.text
        _add_lora(self.head)
        if is_shared:
            self.head.image = self.head.text

    def weights(self) -> dict[str, list[Parameter]]:
        return {"language model": _lora_weights(self._language), "head": _lora_weights(self.head)}

    def rates(self, step: int) -> dict[str, float]:
        return dict.fromkeys(("language model", "head"), urag_rate(self, step))

    def losses(self, example: Sample, step: int) -> dict[str, Tensor]:
        """Equation 5."""
        shown = self.setup.corpus.example(example)
        read = self._read_together if self._model.entry.joint_window else self._read_apart
        scores, generation = read(shown, answer_ids(self._backbone, example))
        retrieval = retrieval_loss(scores, shown.evidence)
        return {
            "loss": retrieval + generation,
            "retrieval_loss": retrieval,
            "generation_loss": generation,
            **found_first(scores, shown.evidence),
        }

    def save(self, folder: Path) -> None:
        weights = peft.get_peft_model_state_dict(self._language)
        named = {_PREFIX + name: weight.cpu().contiguous() for name, weight in weights.items()}
        save_file(named, folder / trained_folder.ADAPTER_WEIGHTS)
        self._config.save_pretrained(str(folder))
        heads.save_head(_merged(self.head), folder / trained_folder.HEAD)

    def _go_on_from(self, config_file: Path, weights_file: Path) -> None:
        with loading(weights_file.parent):
            config, saved = json.loads(config_file.read_bytes()), load_file(weights_file)
        weights = {name.removeprefix(_PREFIX): weight for name, weight in saved.items()}
        names = peft.get_peft_model_state_dict(self._language).keys()
        if (config.get("r"), config.get("lora_alpha"), weights.keys()) != (_RANK, _ALPHA, names):
            raise InputError(
                f"The adapter in {weights_file.parent} was not made by `pagelens train joint`, "
                "so it cannot be trained further."
            )
        peft.set_peft_model_state_dict(self._language, weights)

    def _read_together(self, shown: Example, answer: list[int]) -> tuple[Tensor, Tensor]:
        """One prompt, from which pages are dropped after the early layers, as in the paper."""
        index, decoder = self.setup.index, self._backbone.decoder
        pages = [index.image_segment(page, page.clip, index.detail) for page in shown.pages]
        question, _ = reference_question(self._backbone, shown.sample.question.text)
        opening, forced = map(decoder.text_segment, (self._backbone.opening, answer[:-1]))
        segments = [opening, *pages, question, forced]
        prompt, lengths = joined(segments), [len(segment) for segment in segments]
        hidden = through(decoder, self._model.early_layers, prompt)
        *page_states, asked = map(early_states.pooled, hidden.split(lengths)[1:-1], segments[1:-1])
        scores = self._scores(asked, page_states)

        kept = kept_pages(scores, shown.evidence, DEFAULT_K)
        stays = torch.tensor([True, *(at in kept for at in range(len(pages))), True, True])
        tokens = stays.repeat_interleave(torch.tensor(lengths))
        survivors = Prompt(hidden[tokens], prompt.positions[:, tokens], prompt.deepstack[:, tokens])
        states = through(decoder, self._model.deep_layers, survivors)
        return scores, cross_entropy(decoder, states, answer)

    def _read_apart(self, shown: Example, answer: list[int]) -> tuple[Tensor, Tensor]:
        """For a model that ranks each page alone, and reads the kept ones from the first layer."""
        index, text = self.setup.index, shown.sample.question.text
        pages = [early_states.as_read(index, self.setup.corpus, page) for page in shown.pages]
        scores = self._scores(
            early_states.question_alone(self._model, text),
            [early_states.page_alone(self._model, index.segments(page)) for page in pages],
        )
        segments: list[Segment] = []
        for page in (pages[at] for at in kept_pages(scores, shown.evidence, DEFAULT_K)):
            if index.is_picture(page):
                segments.append(index.image_segment(page, page.clip, index.detail))
            else:
                ids = self._backbone.tokenizer.encode(f" {page.content.text}\n\n")
                most = self._model.entry.context // DEFAULT_K
                segments.append(self._backbone.decoder.text_segment(ids[:most]))
        question, _ = reference_question(self._backbone, text)
        return scores, answer_loss(self._backbone, [*segments, question], answer)

    def _scores(self, asked: States, pages: list[States]) -> Tensor:
        question = asked.vectors(self.head)
        return torch.stack([page_score(question, page.vectors(self.head)) for page in pages])


def _add_lora(model: nn.Module) -> peft.LoraConfig:
    """On every linear layer, in float32 whatever the frozen weights are in."""
    names = [name for name, module in model.named_modules() if isinstance(module, nn.Linear)]
    config = peft.LoraConfig(
        r=_RANK, lora_alpha=_ALPHA, lora_dropout=_DROPOUT, target_modules=names
    )
    peft.inject_adapter_in_model(config, model)
    for module in model.modules():
        if isinstance(module, peft.tuners.lora.LoraLayer):
            module.lora_A.float()
            module.lora_B.float()
            module.lora_dropout.train()
    return config


def _lora_weights(model: nn.Module) -> list[Parameter]:
    return [weight for name, weight in model.named_parameters() if ".lora_" in name]


def _merged(head: Head) -> Head:
    """The head is in float32, so its adapter folds in without loss and leaves an ordinary head."""
    merged = copy.deepcopy(head)
    for name, module in list(merged.named_modules(remove_duplicate=False)):
        if isinstance(module, peft.tuners.lora.LoraLayer):
            if not module.merged:
                module.merge()
            merged.set_submodule(name, module.get_base_layer())
    return merged
