"""Turns ranked pages into what the user sees: a passage, boxes and a heatmap for each."""

from collections.abc import Sequence

from pagelens.answering.answer import Evidence, Heatmap
from pagelens.answering.quotes import Quote, closest_quote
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
