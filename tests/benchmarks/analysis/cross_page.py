"""The share of cross-page questions with all their evidence in five pages: one step, and several.

python -m tests.benchmarks.analysis.cross_page SAMPLES.json DOCUMENTS [PRECISION]
"""

import itertools
import json
import sys
from collections import Counter
from pathlib import Path

from pagelens.api import Library
from pagelens.evaluation.samples import read_samples
from pagelens.settings import Settings

PAGES = 5
TUNING = Path(__file__).parents[1] / "questions" / "everyday_tuning.json"


def remembering(retrieve):
    """Both ways start with the same retrieval, so it is run once."""
    last = {}

    def remembered(request):
        key = request.pages[0].document_hash, request.text, frozenset(request.pinned), request.k
        if key not in last:
            last.clear()
            last[key] = retrieve(request)
        return last[key]

    return remembered


def main(samples_path, folder, precision="auto"):
    first_half = {record["doc_id"] for record in json.loads(TUNING.read_text("utf-8"))}
    samples = [one for one in read_samples(Path(samples_path)) if len(set(one.evidence_pages)) > 1]
    library, counts = Library(Settings(precision=precision, top_k=PAGES)), Counter()
    pipeline = library.engine.pipeline
    pipeline.retriever.retrieve = remembering(pipeline.retriever.retrieve)
    samples.sort(key=lambda one: one.files)
    for name, asked in itertools.groupby(samples, lambda one: one.files[0]):
        with library.open(Path(folder) / name) as documents:
            for sample in asked:
                found = documents.search(sample.question, top_k=PAGES).evidence
                request = pipeline._request(
                    documents.transcripts, sample.question, library.settings, None
                )
                plain = [one.page.index + 1 for one in pipeline.retriever.retrieve(request).kept]
                before, after = (
                    set(sample.evidence_pages) <= set(pages)
                    for pages in (plain, [one.page for one in found])
                )
                assert len(plain) == len(found)
                way = "cited by code" if found[0].answer_span else "retrieved"
                for group in ("all", way, "first half" if name in first_half else "other half"):
                    counts.update({(group, "n"): 1, (group, "one"): before, (group, "all"): after})
                if before != after:
                    print("gained" if after else "lost", way, sample.question.text[:60], flush=True)
    for group in sorted({group for group, _ in counts}):
        total, one, several = (counts[group, part] for part in ("n", "one", "all"))
        print(f"{group} ({total}): {one} ({one / total:.1%}) -> {several} ({several / total:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
