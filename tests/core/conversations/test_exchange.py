import dataclasses

from pagelens.analysis.results import Calculation, Citation, Form, Listing, Operand, Part
from pagelens.conversations.exchange import Source, from_bytes, to_bytes
from pagelens.pdf.geometry import Box


def test_all_that_analysis_adds_comes_back_with_its_types(exchange_about):
    exchange = exchange_about(Source(1, "/papers/boats.pdf", "a"), asked_at=1.5)
    cited = Citation(0, 61, "59", (Box(0.125, 0.25, 0.5, 0.3),), "It is 31 m.")
    operands = (
        Operand("A", "Length", "2017", "31.000001", "m", 1, cited, is_corrected=True),
        Operand("B", "Beam", "", None, doubt="It was not found."),
    )
    answer = dataclasses.replace(
        exchange.answer,
        calculation=Calculation("ratio", "A / B", operands, Form("ratio", decimals=1)),
        listing=Listing("Lengths.", (cited, cited)),
        parts=(Part("How long?", None, (cited,)),),
    )
    exchange = dataclasses.replace(exchange, answer=answer)
    assert repr(from_bytes(to_bytes(exchange))) == repr(exchange)
