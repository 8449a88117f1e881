"""The learned mode, with the shipped weights and the real small model."""

import dataclasses

import pytest
import torch

from pagelens.answering.answer import Draft
from pagelens.answering.question import Question
from pagelens.errors import InputError
from pagelens.evaluation.matching import is_accepted
from pagelens.evaluation.samples import Sample
from pagelens.models import catalogue, downloads, ocr_weights
from pagelens.models.ocr_encoder import OcrEncoder, soft_segment
from pagelens.settings import Settings
from pagelens.training.ocr import loss_after
from tests.engines import FACTS
from tests.tiny_t5 import line_of

LEARNED = Settings(ocr_tokens="learned")


@pytest.fixture(scope="module")
def t5():
    downloads.download(ocr_weights.default_t5())


def test_only_the_learned_mode_needs_the_pretrained_encoder():
    entry = catalogue.find("SmolVLM-500M")
    assert ocr_weights.downloads_for(entry, LEARNED) == [ocr_weights.default_t5()]
    assert ocr_weights.downloads_for(entry, Settings()) == []
    assert ocr_weights.default_t5() not in catalogue.downloads_for(entry)


def test_a_model_without_an_encoder_says_so():
    with pytest.raises(InputError, match="URaG-3B has no learned OCR tokens: choose"):
        ocr_weights.downloads_for(catalogue.find("URaG-3B"), LEARNED)


@torch.no_grad()
def test_the_shipped_encoder_reads_the_answer_off_the_page(library, t5):
    model = library.engine.pipeline.model
    decoder = model.backbone.decoder
    encoder = OcrEncoder.load(ocr_weights.required_file(model.entry), decoder)
    asked = Sample("", (), Question("How long does the warranty last?"), ("seven years",), ())

    def loss(page):
        tokens = encoder(encoder.tokenise(line_of(page)), asked.question.text)
        return float(loss_after(model, [soft_segment(decoder, tokens)], asked))

    others = [FACTS[3].replace("seven years", "two months"), FACTS[6], ""]
    assert loss(FACTS[3]) < min(map(loss, others))


def test_the_reader_answers_from_learned_tokens_and_the_ranking_stays(library, facts, t5):
    question = Question("How long does the warranty last?")
    usual = facts.search(question, top_k=1).evidence[0]
    library.engine.configure(dataclasses.replace(library.settings, ocr_tokens="learned", top_k=1))
    ranking, *drafts, _ = library.engine.ask(facts.transcripts, question)
    assert (ranking.evidence[0].page, ranking.evidence[0].score) == (usual.page, usual.score)
    assert isinstance(drafts[-1], Draft)
    assert is_accepted(drafts[-1].text, ["seven"])
