"""Pagelens on a CPU, beside stock transformers and llama.cpp on the same model and cores."""

import statistics
import sys
import time
from unittest import mock

from tests.benchmarks.speed import cpu_baselines
from tests.benchmarks.speed.cpu_baselines import PROMPT_TOKENS
from tests.benchmarks.speed.measuring import apart, environment, print_table, seconds_of

REPORT, MANUAL = "NIKE_2021_10K.pdf", "mmdetection-readthedocs-io-en-v2.18.0.pdf"
QUESTIONS = (
    "Where is the world headquarters?",
    "Who is the chief financial officer?",
    "In which state was the company incorporated?",
    "What was demand creation expense in fiscal 2021?",
    "Which firm audited the financial statements?",
    "On which exchange is the Class B stock listed?",
    "When is the annual meeting of shareholders?",
    "Which countries make most of the footwear?",
    "What does Converse sell?",
    "What was the effective tax rate in fiscal 2021?",
    "Where is the European headquarters?",
    "What are the reportable operating segments?",
)
SEARCHES = (
    "Which Python version is required?",
    "What is the default learning rate?",
    "How do I train on several GPUs?",
    "Which loss does the mask head use?",
    "What format must annotations have?",
)
LIKE_A_LAPTOP = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def ours(folder, has_bf16):
    from pagelens.answering import decoding, reader
    from pagelens.api import Library
    from pagelens.index.run import Run
    from pagelens.models import hardware
    from pagelens.settings import Settings

    decoded = []

    def timed_decode(*arguments, **options):
        """The first token comes with the prefill, so it does not count."""
        tokens = decoding.decode(*arguments, **options)
        yield next(tokens)
        while True:
            start = time.perf_counter()
            token = next(tokens)
            decoded.append(time.perf_counter() - start)
            yield token

    def prefill():
        run = Run(model)
        run.append(model.backbone.decoder.text_segment(range(100, 100 + PROMPT_TOKENS)))
        return run, *decoding.prefill(run, [], None)

    with mock.patch.object(hardware, "cpu_has_bf16", lambda: has_bf16):
        library = Library(Settings(device="cpu"))
        model = library.engine.pipeline.model
    with library.open(f"{folder}/{REPORT}") as report:
        report.ask("What does the company sell?")
        with mock.patch.object(reader, "decode", timed_decode):
            totals = [report.ask(question).timings.total_s for question in QUESTIONS]
        pages = [evidence.page for evidence in report.search(QUESTIONS[0]).evidence]
    with library.open(f"{folder}/{MANUAL}") as manual:
        evidence = [manual.search(question).timings.evidence_s for question in SEARCHES]
    tokens = decoding.decode(*prefill())
    steps = [seconds_of(lambda: next(tokens)) for _ in range(20)]
    return {
        "question_s": statistics.mean(totals),
        "evidence_s": statistics.median(evidence),
        "prefill": PROMPT_TOKENS / seconds_of(prefill, 5),
        "decoding": len(decoded) / sum(decoded),
        "undrafted": 1 / statistics.median(steps),
        "pages": pages,
    }


def run(folder, home, llama_bench, like_a_laptop=False):
    from pagelens.models.hardware import cpu_has_bf16

    env = environment(home) | (LIKE_A_LAPTOP if like_a_laptop else {})
    has_bf16 = cpu_has_bf16() and not like_a_laptop
    _, our_gb, we = apart(ours, folder, has_bf16, env=env)
    asked = (f"{folder}/{REPORT}", we["pages"], QUESTIONS[0], has_bf16)
    _, stock_gb, stock = apart(cpu_baselines.stock, *asked, env=env)
    rows = [
        _row("Question to answer, s", we["question_s"], "stock", stock["question_s"]),
        _row("Question to answer, s", we["question_s"], "stock, untiled", stock["untiled_s"]),
        _row("Evidence at 468 pages, s", we["evidence_s"], "stock's prefill", stock["prefill_s"]),
        _row("Prefill, tokens/s", we["prefill"], "stock", PROMPT_TOKENS / stock["prefill_s"]),
        _row("Decoding real answers, tokens/s", we["decoding"], "stock", stock["decoding"]),
    ]
    if llama_bench:
        llama = cpu_baselines.llama_cpp(llama_bench, home)
        rows.insert(4, _row("Prefill, tokens/s", we["prefill"], "llama.cpp", llama["prefill"]))
        for what, rate in (("real answers", we["decoding"]), ("with no draft", we["undrafted"])):
            rows.append(_row(f"Decoding {what}, tokens/s", rate, "llama.cpp", llama["decoding"]))
    else:
        print("llama.cpp is left out: pass --llama-bench.", file=sys.stderr)
    rows.append(_row("Peak memory, GB", our_gb, "stock", stock_gb))
    print_table(["", "Pagelens", "Against", "", "Ratio"], filter(None, rows))


def _row(what, we, peer, they):
    if they is None:
        return None
    ratio = we / they if what.endswith("/s") else they / we
    return [what, f"{we:.3g}", peer, f"{they:.3g}", f"{ratio:.1f}x"]
