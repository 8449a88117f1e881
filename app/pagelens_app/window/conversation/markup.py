"""The rich text of a turn. Every character from a user or a document is escaped."""

import re

from pagelens.analysis.results import Part
from pagelens.answering.answer import Evidence, Ranking
from pagelens.conversations import wording
from pagelens.conversations.exchange import Exchange
from pagelens_app.window.look.controls import as_markup
from pagelens_app.window.look.markup_label import MAY_BREAK
from pagelens_app.window.look.theme import theme

# Characters before the answer. More would push it out of sight on a small screen.
_LEAD_IN = 110
_LEAST_QUOTED = 80
_LONGEST_NAME = 30
_SENTENCE = re.compile(r"\S.{0,140}?(?:[.!?。](?!\d)|$)", re.MULTILINE)
# Qt breaks a line only between words, and an address or a formula can be wider than the panel.
_LONG_RUN = re.compile(r"\S{28}(?=\S)")


def plain(text: str) -> str:
    cells = (as_markup(_LONG_RUN.sub(rf"\g<0>{MAY_BREAK}", cell)) for cell in text.split("\t"))
    return f'<span style="color:{theme().colours.faint}"> | </span>'.join(cells)


def spaced(markup: str) -> str:
    return f'<div style="line-height:115%">{markup}</div>'


def question(text: str, ranking: Ranking | None, chosen: int | None) -> str:
    """Each word that has a heatmap of its own is a link to its position in `ranking.terms`."""
    colours = theme().colours
    pieces, done = [], 0
    terms = ranking.terms if ranking and ranking.question == text else ()
    for term, (start, end) in sorted(enumerate(terms), key=lambda pair: pair[1]):
        if start < done:
            continue
        style = f"color:{colours.text}; background:{colours.mark}" if term == chosen else ""
        pieces += [plain(text[done:start]), _link(term, plain(text[start:end]), style)]
        done = end
    return "".join([*pieces, plain(text[done:])])


def answer(exchange: Exchange) -> str:
    """Each citation is a link to its position in the evidence."""
    text, found = wording.headline(exchange), exchange.answer
    # Operands and items carry their own citations.
    if found is None or not wording.found_something(exchange) or found.calculation or found.listing:
        return plain(text)
    evidence = found.evidence

    def cite(position: int) -> str:
        item = evidence[position]
        page = wording.page_name(item.page, item.label)
        several = len(exchange.sources) > 1
        name = f"{_shortened(exchange.sources[item.document_index].name)}, " if several else ""
        caption = plain(name) + as_markup(page).replace(" ", "&nbsp;")
        style = f"font-size:small; background:{theme().colours.accent_soft}"
        return _link(position, f"&nbsp;{caption}&nbsp;", style)

    if wording.shows_parts(found):
        links = (
            [cite(found.evidence_position(one)) for one in part.citations] for part in found.parts
        )
        return "".join(map(_part, found.parts, links))
    pieces, done = [], 0
    for mark in wording.RANK_AT_LINE_END.finditer(text):
        if 1 <= int(mark[1]) <= len(evidence):
            pieces += [plain(text[done : mark.start()]), cite(int(mark[1]) - 1)]
            done = mark.end()
    if pieces or not evidence:
        return _paragraphs("".join([*pieces, plain(text[done:])]))
    holders = (position for position, item in enumerate(evidence) if item.answer_span)
    return _paragraphs(f"{plain(text)} {cite(next(holders, 0))}")


def passage(evidence: Evidence, ranking: Ranking, most: int) -> str:
    """About `most` characters around the answer, which is marked, or else the question's words."""
    text = evidence.passage
    start, end = evidence.answer_span or _sentence_most_like(ranking, text)
    first = max(0, start - min(most // 3, _LEAD_IN))
    last = min(len(text), max(end, first + most))
    before, after = text[first:start], text[end:last]
    if first > 0 and "\n" in before:
        before = before.partition("\n")[2].lstrip("\n")
    elif first > 0:
        before = "…" + (before.partition(" ")[2] or before)
    paragraph_end = after.find("\n\n", max(0, _LEAST_QUOTED - (end - first)))
    if paragraph_end >= 0:
        after = after[:paragraph_end]
    elif last < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    marked = f'<b style="background:{theme().colours.mark}">{plain(text[start:end])}</b>'
    middle = marked if evidence.answer_span else plain(text[start:end])
    markup = plain(before) + middle + plain(after)
    return spaced(re.sub("(<br>)+", "<br>", markup))


def _sentence_most_like(ranking: Ranking, text: str) -> tuple[int, int]:
    stems = {ranking.question[start:end].casefold()[:5] for start, end in ranking.terms}
    best = max(
        _SENTENCE.finditer(text),
        key=lambda sentence: sum(stem in sentence[0].casefold() for stem in stems),
        default=None,
    )
    return best.span() if best else (0, 0)


def _part(part: Part, citations: list[str]) -> str:
    style = f"font-size:small; color:{theme().colours.muted}"
    asked = plain(wording.capitalised(part.question))
    said = " ".join([plain(wording.part_outcome(part)), *citations])
    return _paragraph(f'<span style="{style}">{asked}</span><br>{said}')


def _paragraphs(markup: str) -> str:
    return "".join(_paragraph(line) for line in markup.split("<br>") if line)


def _paragraph(markup: str) -> str:
    return f'<p style="margin-top:7px; margin-bottom:0; line-height:112%">{markup}</p>'


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2 - 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def _link(target: int, markup: str, style: str) -> str:
    colour = theme().colours.accent
    return f'<a href="{target}" style="text-decoration:none; color:{colour}; {style}">{markup}</a>'
