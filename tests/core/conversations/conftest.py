import pytest

from pagelens.answering.answer import Answer, Evidence, Heatmap, Timings
from pagelens.conversations.exchange import Exchange
from pagelens.pdf.geometry import Box


@pytest.fixture(scope="session")
def exchange_about():
    def build(*sources, question="How long?", answer="31 m", passage="It is 31 m.", **fields):
        box = Box(0.125, 0.25, 0.5, 0.3)
        heatmap = Heatmap("words", (box,), (0.75,), ((0.75,), (0.5,)))
        evidence = Evidence(sources[0].path, 0, 61, "59", 0.8, passage, (box,), heatmap, (6, 10))
        found = Answer(
            question=question,
            evidence=(evidence,),
            terms=((0, 3), (4, 8)),
            relevance=((0.0, 1.0),),
            notes=(),
            timings=Timings(0.25, 1.0, 0.5),
            status="answered" if answer else "not_found",
            answer=answer,
        )
        return Exchange(question, sources, answer=found, **fields)

    return build
