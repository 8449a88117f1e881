"""DocVLM's training (section 3.2). The vision-language model stays frozen throughout.

Stage I withholds the images: it trains the new parts first, and then the pretrained encoder too.
Stage II adds the images, and trains everything gently.
"""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import Parameter

from pagelens.answering.instructions import question_ids
from pagelens.answering.intent import Intent
from pagelens.errors import InputError
from pagelens.evaluation.samples import Sample
from pagelens.models import ocr_weights
from pagelens.models.model import Model, folder_of
from pagelens.models.ocr_encoder import Design, OcrEncoder, load_t5, soft_segment
from pagelens.models.segment import Segment
from pagelens.training import ocr_recipe
from pagelens.training.ocr_pages import answer_words, evidence_pages, excerpt, is_placed
from pagelens.training.ocr_recipe import OcrRecipe, phase_starts
from pagelens.training.ocr_word_loss import word_loss
from pagelens.training.stage import Setup, Stage, warm_cosine
from pagelens.training.teacher_forcing import answer_ids, answer_loss


class OcrStage(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._recipe = OcrRecipe(**setup.recipe.options)
        self.encoder = _first_encoder(setup.model, self._recipe)
        self._lengths = self._recipe.phase_lengths(self.encoder.design.queries > 0)
        self.examples = [sample for sample in setup.samples if self._is_usable(sample)]
        if not self.examples:
            lack = "has its answer on its evidence page" if self._recipe.excerpt else "has evidence"
            raise InputError(f"No question {lack}, so there is nothing to train on.")

    def default_steps(self, batch_size: int) -> int:
        return sum(self._lengths)

    def weights(self) -> dict[str, list[Parameter]]:
        trained = self.encoder.trained().items()
        return {
            "new": [weight for name, weight in trained if not name.startswith("t5.")],
            "encoder": [weight for name, weight in trained if name.startswith("t5.")],
        }

    def rates(self, step: int) -> dict[str, float]:
        thaw, images = phase_starts(self._lengths, self.steps)
        peak = self.setup.recipe.learning_rate or ocr_recipe.LEARNING_RATE
        if step >= images:
            rate = peak * ocr_recipe.STAGE_TWO_SHARE * _schedule(step - images, self.steps - images)
            return {"new": rate, "encoder": rate}
        rate = peak * _schedule(step, images)
        return {"new": rate, "encoder": rate * ocr_recipe.ENCODER_SHARE if step >= thaw else 0.0}

    def losses(self, example: Sample, step: int) -> dict[str, Tensor]:
        recipe, index = self._recipe, self.setup.index
        backbone, question = index.model.backbone, example.question.text
        pages = evidence_pages(self.setup.corpus, example)
        shown = [
            excerpt(page.words, example.answers, recipe.excerpt) if recipe.excerpt else page.words
            for page in pages
        ]
        inputs = [self.encoder.tokenise(words) for words in shown]
        tokens = [self.encoder(ocr, question) for ocr in inputs]

        losses = {}
        if recipe.warm_start or recipe.word_loss:
            each = [
                word_loss(backbone, outputs, ocr, example.answers)
                for outputs, ocr in zip(tokens, inputs, strict=True)
                if len(outputs)
            ]
            losses["word_loss"] = torch.stack(each).mean() if each else torch.zeros(())
        if recipe.warm_start:
            return {"loss": losses["word_loss"]}

        with_images = step >= phase_starts(self._lengths, self.steps)[1]
        with torch.no_grad():
            images = [index.image_segment(p, p.clip, index.detail) for p in pages if with_images]
        context = [*images, soft_segment(backbone.decoder, torch.cat(tokens))]
        losses["answer_loss"] = loss_after(index.model, context, example)
        total = losses["answer_loss"] + recipe.word_loss * losses.get("word_loss", 0.0)
        return {"loss": total, **losses}

    def save(self, folder: Path) -> None:
        self.encoder.save(folder / ocr_weights.FILE)
        if self._recipe.encoder:
            source, own = Path(self._recipe.encoder), folder / ocr_weights.T5_FOLDER
            load_t5(source).save_pretrained(own)
            for path in source.glob("tokenizer*.json"):
                shutil.copyfile(path, own / path.name)

    def _is_usable(self, sample: Sample) -> bool:
        corpus = self.setup.corpus
        if not is_placed(corpus, sample):
            return False
        return not self._recipe.excerpt or any(
            answer_words(page.words, sample.answers) for page in evidence_pages(corpus, sample)
        )


def loss_after(model: Model, context: Sequence[Segment], sample: Sample) -> Tensor:
    """The answer's cross-entropy, in the prompt that the reader would make of this context."""
    backbone = model.backbone
    asked = question_ids(model, sample.question.text, Intent.FACT, follows_text=True)
    segments = [*context, backbone.decoder.text_segment(asked)]
    return answer_loss(backbone, segments, answer_ids(backbone, sample))


def _schedule(step: int, steps: int) -> float:
    return warm_cosine(step, steps, min(ocr_recipe.WARM_UP_STEPS, steps // 20))


def _first_encoder(model: Model, recipe: OcrRecipe) -> OcrEncoder:
    """A new one, or the one that an earlier run left in the model's folder."""
    asked = {"queries": recipe.queries, "rank": recipe.rank, "local": recipe.local_queries}
    given: dict = {name: value for name, value in asked.items() if value is not None}
    decoder, file = model.backbone.decoder, model.entry.trained_file(ocr_weights.FILE)
    if file is None:
        t5 = Path(recipe.encoder) if recipe.encoder else folder_of(ocr_weights.default_t5())
        return OcrEncoder(t5, Design(**given), decoder)
    encoder = OcrEncoder.load(file, decoder)
    if recipe.encoder or not given.items() <= asdict(encoder.design).items():
        raise InputError(
            f"{model.entry.name} already has an OCR encoder, which is trained further as it is: "
            "leave out --encoder, --queries, --rank and --local-queries."
        )
    return encoder
