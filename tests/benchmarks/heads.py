"""Compares retrieval heads question by question, alone and among the other signals.

python -m tests.benchmarks.heads SAMPLES.json DOCUMENTS BASELINE_MODEL OTHER_MODEL...
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from pagelens.api import Library
from pagelens.evaluation.samples import read_samples
from pagelens.settings import Settings

RANKINGS = {"late interaction alone": True, "all signals": False}
PAGES = 10


def ranks(model, samples, folder):
    """For each ranking, where each question's first evidence page comes."""
    library, found = Library(Settings(model=model, precision="bf16")), defaultdict(list)
    for files in dict.fromkeys(sample.files for sample in samples):
        with library.open(folder / files[0]) as documents:
            for name, reference in RANKINGS.items():
                library.engine.configure(replace(library.settings, reference=reference))
                for sample in (each for each in samples if each.files == files):
                    evidence = documents.search(sample.question, top_k=PAGES).evidence
                    hits = [one.page in sample.evidence_pages for one in evidence]
                    found[name].append(hits.index(True) + 1 if any(hits) else np.inf)
    return {name: np.array(each) for name, each in found.items()}


def measures(rank):
    return {"Top-1": 100.0 * (rank == 1), "Top-5": 100.0 * (rank <= 5), "MRR": 100 / rank}


def main(samples_path, folder, *models):
    samples = [each for each in read_samples(Path(samples_path)) if each.evidence_pages]
    baseline = None
    for model in models:
        found = ranks(model, samples, Path(folder))
        baseline = baseline or found
        for name, rank in found.items():
            cells = []
            for measure, values in measures(rank).items():
                gains = values - measures(baseline[name])[measure]
                margin = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
                cells.append(f"{measure} {values.mean():.1f} ({gains.mean():+.1f} ± {margin:.1f})")
            print(f"{model}, {name}, {len(rank)} questions:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
