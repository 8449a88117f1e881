"""Putting a benchmark's questions to the product, a document at a time."""

import contextlib
import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pagelens.answering.answer import Answer
from pagelens.api import Documents, Library
from pagelens.errors import InputError
from pagelens.evaluation import document_files, results_folder
from pagelens.evaluation.outcome import SEARCH_PAGES, Outcome, Reply, scores
from pagelens.evaluation.results_folder import ResultsFolder, digest
from pagelens.evaluation.samples import NOT_ANSWERABLE, Sample
from pagelens.evaluation.summary import summarise
from pagelens.models import hardware
from pagelens.models.catalogue import ModelEntry
from pagelens.pdf.document import hash_file
from pagelens.pdf.words import text_of
from pagelens.settings import Settings

Progress = Callable[[int, int, str], None]
"""Questions done, their total, and the document in hand."""


class Evaluation:
    """Checks its input when made, so that a missing file shows before any model is loaded."""

    def __init__(self, samples: Sequence[Sample], documents: Path, with_answers: bool) -> None:
        self._samples = [each for each in samples if with_answers or each.evidence_pages]
        if not self._samples:
            raise InputError("No question has evidence pages, so there is no retrieval to measure.")
        self._with_answers = with_answers
        names = (name for sample in self._samples for name in sample.files)
        self._paths = document_files.locate(names, documents)
        self._hash_file = functools.cache(hash_file)

    def conditions(self, settings: Settings) -> dict[str, Any]:
        """Everything but the documents that shapes a result, with each "auto" resolved."""
        machine = hardware.detect(settings)
        entry = hardware.choose_model(settings)
        source = entry.trained or entry.source
        chosen = dataclasses.asdict(settings)
        del chosen["cache_gb"]
        return chosen | {
            "model": str(source) if isinstance(source, Path) else source.repo,
            "weights": _weights_digest(entry),
            "device": machine.device,
            "precision": machine.precision,
            "retrieval_only": not self._with_answers,
            "questions": digest(repr(self._samples)),
            "code": results_folder.code_digest(),
        }

    def run(
        self, library: Library, conditions: dict[str, Any], out: Path, progress: Progress
    ) -> dict[str, Any]:
        """Ask what `out` does not hold yet, and return the summary."""
        folder = ResultsFolder(out)
        with folder.claimed(conditions):
            keys = [self._key(number, each) for number, each in enumerate(self._samples)]
            outcomes = folder.outcomes(set(keys))
            waiting = defaultdict(list)
            for key, sample in zip(keys, self._samples, strict=True):
                if key not in outcomes:
                    waiting[sample.files].append((key, sample))
            done = resumed = len(outcomes)
            for files, questions in waiting.items():
                progress(done, len(keys), files[0])
                with contextlib.ExitStack() as stack:
                    put = self._open(library, files, stack)
                    for key, sample in questions:
                        outcomes[key] = outcome = put(sample)
                        found = scores(sample, outcome, self._with_answers)
                        folder.append(key, sample, outcome, found)
                        done += 1
                        progress(done, len(keys), files[0])
            summary = {"settings": conditions, "resumed": resumed}
            summary |= self._summary([outcomes[key] for key in keys])
            folder.write("summary.json", summary)
        return summary

    def _key(self, number: int, sample: Sample) -> str:
        """A question whose document has been replaced is asked again."""
        hashes = [self._hash_file(self._paths[name]) for name in sample.files]
        return f"{number + 1}-{digest(hashes)}"

    def _open(
        self, library: Library, files: Sequence[str], stack: contextlib.ExitStack
    ) -> Callable[[Sample], Outcome]:
        """An unusable document must not end a run of hours. An unusable model must, at once."""
        _ = library.engine
        try:
            paths = [self._paths[name] for name in files]
            documents = library.open([stack.enter_context(document_files.as_one_document(paths))])
        except InputError as error:
            failure = Outcome([], None, [], str(error))
            return lambda _: failure
        stack.callback(documents.close)
        return functools.partial(self._put, documents)

    def _put(self, documents: Documents, sample: Sample) -> Outcome:
        notes: list[str] = []
        pages, reply = [], None
        try:
            if sample.evidence_pages:
                ranking = documents.search(sample.question, top_k=SEARCH_PAGES)
                pages = [evidence.page for evidence in ranking.evidence]
                notes += ranking.notes
            if self._with_answers:
                answer = documents.ask(sample.question)
                reply = _reply(documents, answer)
                notes += answer.notes
        except InputError as error:
            return Outcome([], None, [], str(error))
        return Outcome(pages, reply, list(dict.fromkeys(notes)))

    def _summary(self, outcomes: list[Outcome]) -> dict[str, Any]:
        pairs = zip(self._samples, outcomes, strict=True)
        groups = summarise((each, scores(each, got, self._with_answers)) for each, got in pairs)
        errors = [each.error for each in outcomes if each.error]
        return {
            "failed": len(errors),
            "errors": list(dict.fromkeys(errors)),
            "with_notes": sum(bool(each.notes) for each in outcomes),
            "groups": groups,
        }


def _weights_digest(entry: ModelEntry) -> str | None:
    """A model in a folder may be trained again under the same name."""
    stamps = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for folder in (entry.source, entry.trained)
        if isinstance(folder, Path)
        for file in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")])
    ]
    return digest(stamps) if stamps else None


def _reply(documents: Documents, answer: Answer) -> Reply:
    text = answer.answer
    # Without the support check, a model that was trained on the benchmarks declines in words.
    if text is not None and text.lower().strip(" .") == NOT_ANSWERABLE:
        text = None
    boxed_text, area = "", 0.0
    if answer.evidence:
        first = answer.evidence[0]
        words = documents.transcripts[0].layer(first.page - 1).words
        boxed_text = text_of(
            w for w in words if any(b.contains(*w.box.centre) for b in first.boxes)
        )
        area = sum(box.area for box in first.boxes)
    pages = [evidence.page for evidence in answer.evidence]
    return Reply(text, pages, boxed_text, round(area, 4), round(answer.timings.total_s, 3))
