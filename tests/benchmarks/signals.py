"""What each retrieval signal adds: Top-1 and Top-5, with one left out at a time.

python -m tests.benchmarks.signals SAMPLES.json DOCUMENTS
"""

import itertools
import json
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from pagelens.api import Library
from pagelens.evaluation.samples import read_samples
from pagelens.retrieval.fusion import Fusion

VARIANTS = {
    "all signals": Fusion(),
    "no late interaction": Fusion(late_interaction=0),
    "no BM25": Fusion(bm25=0),
    "no selector": Fusion(selector=0),
    "no table look-up": Fusion(table_cell=0),
    "no named places": Fusion(named_page=0, caption=0, section=0),
    "late interaction alone (--reference)": None,
}
TUNING = Path(__file__).parent / "questions" / "everyday_tuning.json"


def remembering(relevances):
    """The variants give the selector mostly the same passages."""
    known = {}

    def remembered(question, passages, stop=None):
        new = [passage for passage in passages if (question, passage) not in known]
        known.update(zip([(question, one) for one in new], relevances(question, new), strict=True))
        return [known[question, passage] for passage in passages]

    return remembered


def main(samples_path, folder):
    tuning = {record["doc_id"] for record in json.loads(TUNING.read_text("utf-8"))}
    samples = [one for one in read_samples(Path(samples_path)) if one.evidence_pages]
    library = Library()
    retriever = library.engine.pipeline.retriever
    retriever._selector.relevances = remembering(retriever._selector.relevances)
    rows = defaultdict(lambda: defaultdict(list))
    by_file = itertools.groupby(
        sorted(samples, key=lambda one: one.files), lambda one: one.files[0]
    )
    for name, asked in by_file:
        with library.open(Path(folder) / name) as documents:
            is_scan = not any(page.source in ("text layer", "mixed") for page in documents.pages())
            groups = [
                "all",
                "tuning" if name in tuning else "other",
                "scans" if is_scan else "text",
            ]
            for sample, (variant, fusion) in itertools.product(asked, VARIANTS.items()):
                retriever.fusion = fusion or Fusion()
                library.engine.configure(replace(library.settings, reference=fusion is None))
                found = [one.page for one in documents.search(sample.question).evidence]
                hits = set(found) & set(sample.evidence_pages)
                for group in groups:
                    rows[variant][group].append((found[0] in hits, bool(hits)))
    for variant, groups in rows.items():
        cells = (
            "{} ({}) {:.1f} / {:.1f}".format(group, len(hits), *100 * np.mean(hits, axis=0))
            for group, hits in sorted(groups.items())
        )
        print(f"{variant:38}", " | ".join(cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
