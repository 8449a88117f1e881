from pagelens.answering.question import Question
from pagelens.evaluation.outcome import Outcome, Reply, scores
from pagelens.evaluation.samples import Sample
from pagelens.evaluation.summary import summarise

RANKED = [2, 3, 4, 5, 6]


def scored(expected, pages, answer, kept=(2,), boxed=("", 0.0), error=None, **fields):
    answers = (expected,) if expected else ()
    sample = Sample("MMLongBench-Doc", ("a.pdf",), Question("?"), answers, pages, **fields)
    reply = Reply(answer, list(kept), *boxed, seconds=1.0)
    outcome = Outcome([], None, [], error) if error else Outcome(RANKED, reply, [])
    return sample, scores(sample, outcome, with_answers=True)


def picked(means, names):
    return [means[name] for name in names.split()]


def test_each_score_is_averaged_over_the_questions_that_it_applies_to():
    groups = summarise(
        [
            scored("red", (2,), "red", sources=("Table", "Table")),
            scored("red", (3, 9), "blue", kept=(2, 3, 4), sources=("Chart", "Table")),
            scored("red", (9,), None),
            scored("red", (2, 3), None, kept=(2, 4)),
            scored(None, (), None),
            scored(None, (), "red"),
        ]
    )
    everything = groups["all"]
    assert picked(everything, "with_evidence top_1 top_5 recall_at_5") == [4, 50, 75, 62.5]
    assert picked(everything, "pages_kept recall_kept pages_at_5") == [1.75, 50, 5]
    # Recall is 1 of 4 answerable, and precision 1 of 3 answers given.
    assert picked(everything, "accuracy f1 always_declining declined") == [33.33, 28.57, 33.33, 50]
    assert {name: picked(means, "questions accuracy") for name, means in groups.items()} == {
        "all": [6, 33.33],
        "single-page": [2, 50],
        "cross-page": [2, 0],
        "unanswerable": [2, 50],
        "source: Chart": [1, 0],
        "source: Table": [2, 50],
    }


def test_everyday_questions_count_right_answers_boxes_and_wrong_answers():
    red = {"accept": ("red",)}
    groups = summarise(
        [
            scored("red", (2, 9), "It is red.", boxed=("a red door", 0.1), **red),
            scored("red", (2,), "red", boxed=("a red door", 0.25), **red),
            scored("red", (2,), "blue", boxed=("a blue door", 0.1), **red),
            scored("red", (2,), None, **red),
            scored(None, (), "red", accept=()),
        ]
    )
    names = "right in_boxes in_small_boxes declined wrong recall_at_5"
    assert picked(groups["all"], names) == [50, 50, 25, 0, 40, 100]
    assert "cross-page" not in groups


def test_a_document_that_failed_earns_nothing_not_even_for_declining():
    results = [
        scored(None, (), None, error="Damaged."),
        scored("red", (2,), "red", error="Damaged."),
    ]
    names = "accuracy f1 declined top_5 recall_kept"
    assert picked(summarise(results)["all"], names) == [0] * 5
