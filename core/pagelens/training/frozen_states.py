"""The frozen layers' output for each example, computed once and kept in the index's cache."""

from collections import defaultdict
from collections.abc import Sequence

import torch

from pagelens.index.page import Page
from pagelens.index.page_cache import Tier
from pagelens.index.run import Run
from pagelens.index.tensor_store import digest, get_tensors, put_tensors
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training import early_states
from pagelens.training.corpus import Example
from pagelens.training.early_states import States
from pagelens.training.stage import Setup


class FrozenStates:
    """They lie in the tier that is evicted first, so training displaces nobody's page vectors."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._model = setup.model
        self._asked_of = defaultdict(list)
        for sample in setup.samples:
            self._asked_of[sample.files].append(sample)

    @torch.no_grad()
    def of(self, example: Example) -> tuple[States, list[States]]:
        """The question's states, and each page's."""
        if self._model.entry.joint_window:
            return self._together(example)
        text, first = example.sample.question.text, example.pages[0]
        question = self._get(first, text) or self._put(
            first, text, early_states.question_alone(self._model, text)
        )
        return question, [self._alone(page) for page in example.pages]

    def _alone(self, page: Page) -> States:
        index = self._setup.index
        page = early_states.as_read(index, self._setup.corpus, page)
        name = index.vectors_name(page), "alone"
        return self._get(page, name) or self._put(
            page, name, early_states.page_alone(self._model, index.segments(page))
        )

    def _together(self, example: Example) -> tuple[States, list[States]]:
        """A question's states depend on all its pages. So once those have passed the layers, every
        other question about the same pages is encoded too, at the cost of its own few tokens."""
        index, first = self._setup.index, example.pages[0]
        prefix, text = self._prefix(example.pages), example.sample.question.text
        question = self._get(first, (prefix, text))
        stored = [self._get(page, (prefix, at)) for at, page in enumerate(example.pages)]
        if question and all(stored):
            return question, [states for states in stored if states]

        run, pages, questions = Run(self._model), [], {}
        for at, page in enumerate(example.pages):
            segment = index.image_segment(page, page.clip, index.detail)
            states = early_states.pooled(run.append(segment).hidden, segment)
            pages.append(self._put(page, (prefix, at), states))
        for other in map(self._setup.corpus.example, self._asked_of[example.sample.files]):
            if self._prefix(other.pages) == prefix:
                run.rewind(len(pages))
                asked = other.sample.question.text
                segment, _ = reference_question(self._model.backbone, asked)
                states = early_states.pooled(run.append(segment).hidden, segment)
                questions[asked] = self._put(first, (prefix, asked), states)
        return questions[text], pages

    def _prefix(self, pages: Sequence[Page]) -> str:
        return digest([page.place for page in pages], self._setup.index.detail)

    def _get(self, page: Page, name: object) -> States | None:
        stored = get_tensors(self._setup.cache, page.document_hash, Tier.JOINT, self._name(name))
        return None if stored is None else States(stored["rows"], bool(stored["is_image"]))

    def _put(self, page: Page, name: object, states: States) -> States:
        """Returns them as they will be read back, so that a hit and a miss train alike."""
        rows = states.rows.to("cpu", self._model.backbone.decoder.dtype)
        tensors = {"rows": rows, "is_image": torch.tensor(states.is_image)}
        put_tensors(self._setup.cache, page.document_hash, Tier.JOINT, self._name(name), tensors)
        return States(rows, states.is_image)

    def _name(self, name: object) -> str:
        return digest("frozen states", self._model.fingerprint, name)
