import json

from pagelens.answering.question import Question
from pagelens.evaluation.run import Evaluation
from pagelens.evaluation.samples import Sample
from pagelens.settings import Settings


def test_a_trained_model_never_resumes_the_run_of_its_base_or_of_its_earlier_weights(tmp_path):
    (tmp_path / "a.pdf").touch()
    sample = Sample("MMLongBench-Doc", ("a.pdf",), Question("When?"), ("1874",), (1,))
    evaluation = Evaluation([sample], tmp_path, with_answers=True)
    trained = tmp_path / "trained"
    trained.mkdir()
    (trained / "pagelens.json").write_text(json.dumps({"base": "SmolVLM-500M"}))

    def conditions(model):
        return evaluation.conditions(Settings(str(model), "cpu", "fp32"))

    base, first = conditions("SmolVLM-500M"), conditions(trained)
    assert base["model"] != first["model"] == str(trained.resolve())
    assert conditions(trained) == first
    (trained / "head.safetensors").write_bytes(b"trained again")
    assert conditions(trained) != first
