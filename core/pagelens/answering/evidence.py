"""Turns ranked pages into what the user sees: a passage, boxes and a heatmap for each."""

from collections.abc import Sequence

from pagelens.analysis.results import Citation
from pagelens.answering.answer import Evidence, Heatmap
from pagelens.answering.quotes import Quote, closest_quote
from pagelens.index.page import Page
from pagelens.index.transcript_find import occurrences
from pagelens.pdf.geometry import Box
from pagelens.pdf.words import line_boxes, text_of
from pagelens.retrieval.heatmaps import heatmaps, hot_region
from pagelens.retrieval.query import meaningful_words
from pagelens.retrieval.ranked import RankedPage, Retrieved

_MOST_PHRASE_BOXES = 6


def evidence_for(
    question: str, retrieved: Retrieved, quotes: Sequence[Quote] = ()
) -> tuple[Evidence, ...]:
    """A page's quote, if it has one, is what is lit up on it. Quoted pages come first."""
    quote_of = {quote.ranked.page: quote for quote in quotes}
    pages = sorted(retrieved.kept, key=lambda ranked: ranked.page not in quote_of)
    shown = [question[start:end] for start, end in meaningful_words(question)]
    return tuple(
        _evidence(ranked, heatmap, quote_of.get(ranked.page), retrieved)
        for ranked, heatmap in zip(pages, heatmaps(pages, retrieved.query, shown), strict=True)
    )


def with_cited(
    evidence: Sequence[Evidence], citations: Sequence[Citation], pages: Sequence[Page]
) -> tuple[Evidence, ...]:
    """The cited pages first, in the order of their citations, with just those lit up."""
    others = {(one.document_index, one.page): one for one in evidence}
    paths = {page.ref.document_index: page.transcript.document.path for page in pages}
    cited: dict[tuple[int, int], list[Citation]] = {}
    for citation in citations:
        cited.setdefault((citation.document_index, citation.page), []).append(citation)
    no_heat = Heatmap(
        "words", (), (), ((),) * len(evidence[0].heatmap.term_heat) if evidence else ()
    )
    leading = [
        Evidence(
            document=paths[index],
            document_index=index,
            page=number,
            label=own[0].label,
            score=1.0,
            passage="\n".join(dict.fromkeys(one.passage for one in own)),
            boxes=tuple(dict.fromkeys(box for one in own for box in one.boxes)),
            heatmap=others.pop((index, number)).heatmap if (index, number) in others else no_heat,
            answer_span=own[0].span or (0, len(own[0].passage)),
        )
        for (index, number), own in cited.items()
    ]
    return (*leading, *others.values())


def citation_of(evidence: Evidence) -> Citation:
    place = evidence.document_index, evidence.page, evidence.label
    return Citation(*place, evidence.boxes, evidence.passage, evidence.answer_span)


def _evidence(
    ranked: RankedPage, heatmap: Heatmap, quote: Quote | None, retrieved: Retrieved
) -> Evidence:
    page = ranked.page
    boxes: tuple[Box, ...] = ()
    if quote is None and ranked.passages:
        quote, boxes = _typed_phrase(ranked, retrieved)
        quote = quote or closest_quote(ranked.passages[0], retrieved)
    passage, span = _passage(quote) if quote else ("", None)
    if quote and not boxes:
        lit = {at for one in (*quote.statements, *quote.others) for at in range(one.start, one.end)}
        boxes = line_boxes([page.words[at] for at in sorted(lit)])
    if not boxes and (region := hot_region(heatmap)):
        boxes = (region,)
    return Evidence(
        document=page.transcript.document.path,
        document_index=page.ref.document_index,
        page=page.index + 1,
        label=page.transcript.label(page.index),
        score=round(ranked.score, 4),
        passage=passage,
        boxes=boxes,
        heatmap=heatmap,
        answer_span=span,
    )


def _typed_phrase(ranked: RankedPage, retrieved: Retrieved) -> tuple[Quote | None, tuple[Box, ...]]:
    """Someone who searches for the page's very words expects to see just those lit up."""
    for one in ranked.passages:
        words = ranked.page.words[one.passage.start : one.passage.end]
        places = occurrences(retrieved.query.text.strip("\"'“”"), words)
        if boxes := tuple(box for place in places for box in place):
            return closest_quote(one, retrieved), boxes[:_MOST_PHRASE_BOXES]
    return None, ()


def _passage(quote: Quote) -> tuple[str, tuple[int, int] | None]:
    """The page's own words, with the header of any table rows, and the answer in them."""
    passage, words = quote.ranked.passage, quote.ranked.page.words
    start, end = min(passage.start, quote.words.start), max(passage.end, quote.words.stop)
    row = passage.statements[0].row
    shown = [*(at for at in (row.header_words if row else ()) if at < start), *range(start, end)]
    text = text_of(words[at] for at in shown)
    if quote.answer_words is None:
        return text, None
    before = sum(
        len(words[at].text + words[at].after) for at in shown if at < quote.answer_words.start
    )
    return text, (before, before + len(quote.text_of(quote.answer_words)))
