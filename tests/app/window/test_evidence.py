import dataclasses
import shutil

import numpy as np
import pymupdf
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from pagelens.answering.answer import Heatmap
from pagelens.pdf.geometry import Box
from pagelens_app.window.viewer.page_layout import to_rect
from tests import pdfs
from tests.app.window import pixels
from tests.app.window.documents import ANSWER, ANSWER_PAGE, QUESTION, REPORT
from tests.app.window.user import words_of


def around(user, mask, page_index, text):
    """The part of a mask of the viewport that a word covers."""
    rect = user.view.transform(page_index).mapRect(to_rect(user.word(page_index, text).box))
    return mask[round(rect.top()) : round(rect.bottom()), round(rect.left()) : round(rect.right())]


def test_an_old_answer_restores_its_cards_and_its_overlay(answered):
    (turn,) = answered.turns
    assert ANSWER in words_of(turn.answer)
    for rank, card in enumerate(turn.cards, 1):
        shown = answered.reads(card).splitlines()
        assert {str(rank), f"p. {card.evidence.page}", f"{card.evidence.score:.0%}"} <= set(shown)
    best = turn.cards[0]
    assert f'">{ANSWER}' in best.quotation.text()
    answered.until(lambda: best.crop.grab() and best.crop.sharp)
    crop = best.crop.grab().toImage()
    assert pixels.warm(crop).any()
    assert pixels.blue(crop).any()

    assert answered.page == ANSWER_PAGE
    seen = answered.sees_pages()
    assert around(answered, pixels.warm(seen), 2, "employs").mean() > 0.5
    assert around(answered, pixels.warm(seen), 2, "house").mean() < 0.1


def test_a_citation_and_a_card_scroll_to_their_spot(answered):
    (turn,) = answered.turns
    answered.press("Ctrl+End")
    answered.click_link(turn.answer, 0)
    assert answered.view.viewport().rect().contains(answered.point_of(2, ANSWER))
    answered.click(turn.cards[1], QPoint(4, 40))
    assert answered.page == turn.cards[1].evidence.page
    turn.cards[2].setFocus()
    answered.press("Return")
    assert answered.page == turn.cards[2].evidence.page


def test_next_and_previous_step_through_the_evidence(answered):
    pages = [card.evidence.page for card in answered.turns[0].cards]
    answered.press("F8")
    assert (answered.page, "Evidence 2 of 3" in answered.reads()) == (pages[1], True)
    answered.push("Next Evidence")
    assert answered.page == pages[2]
    answered.settle()
    assert not answered.turns[0].cards[2].visibleRegion().isEmpty()
    answered.press("F8", "Shift+F8", "Shift+F8")
    assert answered.page == pages[1]


def test_a_word_of_the_question_shows_its_own_heatmap(answered):
    (turn,) = answered.turns
    terms = [QUESTION[start:end] for start, end in turn.turn.ranking.terms]

    def warmth(word):
        seen = pixels.rgb(answered.sees_pages())
        return around(answered, seen[..., 0] - seen[..., 2], 2, word).mean()

    together = warmth("employs"), warmth("orchard")
    answered.click_link(turn.question, terms.index("orchard"))
    assert "“orchard”" in answered.reads()
    assert warmth("employs") < together[0] / 2
    assert warmth("orchard") == pytest.approx(together[1], rel=0.1)
    answered.click_link(turn.question, terms.index("orchard"))
    assert (warmth("employs"), warmth("orchard")) == together


def test_the_overlay_can_be_faded_and_hidden_and_leaves_the_print_black(answered):
    bar = answered.window.reader.evidence_bar
    assert bar.legend.isVisible()
    bar.opacity.setFocus()
    answered.press("End")
    strong = answered.sees_pages()
    answered.press("Home")
    faint = answered.sees_pages()
    answered.press("F7")
    hidden = answered.sees_pages()
    assert pixels.warm(strong).sum() > pixels.warm(faint).sum()
    assert not pixels.warm(hidden).any()
    assert not pixels.blue(hidden).any()
    assert not bar.legend.isVisible()
    black = around(answered, pixels.rgb(hidden).max(axis=2) < 60, 2, "employs")
    assert black.any()
    assert around(answered, pixels.ink(strong), 2, "employs")[black].all()


def test_evidence_thumbnails_carry_rank_and_heat(answered):
    thumbnails = answered.window.sidebar.evidence
    answered.push("Evidence Pages")
    answered.settle()
    pages = [card.evidence.page - 1 for card in answered.turns[0].cards]
    assert thumbnails.page_indices == pages
    cell = thumbnails.visualRect(thumbnails.model().index(0))
    picture = thumbnails.viewport().grab(cell).toImage()
    assert (np.ptp(pixels.rgb(picture)[20:60, 40:100], axis=2) > 25).any()
    assert pixels.blue(picture)[5:25, 14:34].mean() > 0.4
    answered.click(
        thumbnails.viewport(), thumbnails.visualRect(thumbnails.model().index(1)).center()
    )
    assert answered.desk.spotlight.position == 1

    answered.push("Hide evidence (3)")
    assert thumbnails.page_indices == []
    assert not pixels.warm(answered.sees_pages()).any()


def test_image_tokens_are_drawn_as_patches_on_the_same_scale(
    save_answer, report_answer, report, user
):
    cells = (Box(0, 0, 0.5, 0.5), Box(0.5, 0, 1, 0.5), Box(0, 0.5, 0.5, 1), Box(0.5, 0.5, 1, 1))
    answer = report_answer[1]
    heatmap = Heatmap("patches", cells, (0.0, 1.0, 0.5, 0.0), ())
    evidence = dataclasses.replace(answer.evidence[0], heatmap=heatmap, boxes=(), passage="")
    save_answer(report, answer=dataclasses.replace(answer, evidence=(evidence,)))
    user.open(report)
    user.press("F8")
    user.wait_for_cards(user.turns[0])
    user.press("Ctrl+2")
    seen = user.sees_pages()
    cold, hot, mild, _ = (seen.pixelColor(user.point(2, *cell.centre)).blue() for cell in cells)
    assert hot < mild < cold == 255


def test_a_crop_turns_with_its_page(answered):
    (turn,) = answered.turns

    def outline_is_wide():
        crop = answered.wait_for_cards(turn).cards[0].crop
        answered.until(lambda: crop.grab() and crop.sharp)
        left, top, right, bottom = pixels.bounds(pixels.blue(crop.grab().toImage()))
        return right - left > bottom - top

    assert outline_is_wide()
    answered.press("Ctrl+R")
    assert not outline_is_wide()


def test_the_strip_shows_relevance_over_the_whole_document(answered):
    strip = answered.window.reader.strip
    per_page = [part.sum() for part in np.array_split(pixels.warm(strip.grab().toImage()), 6)]
    assert np.argmax(per_page) == ANSWER_PAGE - 1
    answered.click(strip, QPoint(5, strip.height() - 20))
    assert answered.page == 6


def test_copying_the_answer_and_a_crop(answered):
    clipboard = QGuiApplication.clipboard()
    answered.push("Copy with citations")
    answer, _, first, *others, _, basis = clipboard.text().splitlines()
    assert ANSWER in answer
    assert (first, len(others)) == ("[1] report.pdf, p. 3", 2)
    assert basis.startswith("Rests on")

    answered.push("Copy as an image", answered.turns[0].cards[0])
    image = answered.until(lambda: not clipboard.image().isNull() and clipboard.image())
    assert image.width() > 3 * image.height() > 150
    assert pixels.ink(image).any()
    assert pixels.warm(image).any()


def test_exporting_markdown_and_saving_highlights_never_touch_the_original(
    answered, report, tmp_path
):
    original = report.read_bytes()
    answered.choose("File", "Export Conversation")
    answered.pick_file("Export", tmp_path / "talk")
    answered.until((tmp_path / "talk.md").exists)
    exported = (tmp_path / "talk.md").read_text("utf-8")
    assert f"## {QUESTION}" in exported
    assert "report.pdf, p. 3" in exported

    answered.press("Ctrl+Shift+S")
    answered.pick_file("Save a Copy", tmp_path / "marked.pdf")
    answered.until((tmp_path / "marked.pdf").exists)
    with pymupdf.open(tmp_path / "marked.pdf") as copy:
        page = copy[ANSWER_PAGE - 1]
        (mark,) = page.annots()
        assert mark.type[1] == "Highlight"
        assert ANSWER in page.get_textbox(mark.rect)
        assert QUESTION in mark.info["content"]

    answered.press("Ctrl+Shift+S")
    answered.dialog("Save a Copy").setOption(answered.dialog("Save").Option.DontConfirmOverwrite)
    answered.pick_file("Save a Copy", report)
    assert "never changes report.pdf" in answered.until(lambda: answered.notices)[0]
    assert report.read_bytes() == original


def test_a_moved_file_keeps_its_evidence_and_an_edited_one_only_its_conversation(
    save_answer, report, user, tmp_path
):
    save_answer(tmp_path / "where it was.pdf")
    path = shutil.copy(report, tmp_path / "moved.pdf")
    user.open(path)
    user.press("F8")
    assert pixels.warm(user.sees_pages()).any()

    pdfs.text_pdf(path, ["A new first page.", *REPORT])
    user.until(lambda: user.tab.page_count == 7)
    user.settle()
    (turn,) = user.turns
    user.press("F8")
    user.wait_for_cards(turn)
    assert "From an earlier version of the file." in user.reads(turn)
    user.go_to(ANSWER_PAGE)
    assert not pixels.warm(user.sees_pages()).any()


def test_markup_in_questions_answers_and_passages_stays_text(
    save_answer, report_answer, report, user
):
    text = '<a href="9">x</a> <img src="x"> &amp; <h1>' + "W" * 200
    answer = report_answer[1]
    evidence = dataclasses.replace(answer.evidence[0], passage=text, answer_span=(0, 12))
    hostile = dataclasses.replace(
        answer, question=text, answer=f"{text} [1]", evidence=(evidence,), notes=(text,)
    )
    save_answer(report, question=text, answer=hostile)
    user.open(report)
    user.press("F8")
    turn = user.wait_for_cards(user.turns[0])
    assert sum(text in words_of(label) for label in turn.findChildren(QLabel)) == 4
    assert words_of(turn.answer).endswith("W p. 3")
    assert turn.width() <= user.window.panel.width()


def test_each_point_of_a_summary_cites_its_own_page(save_answer, report_answer, report, user):
    summary = dataclasses.replace(report_answer[1], answer="One. [2]\nTwo. [3]\nThree [9]")
    save_answer(report, answer=summary)
    user.open(report)
    (turn,) = user.turns
    second, third = (evidence.page for evidence in summary.evidence[1:])
    assert words_of(turn.answer) == f"One. p. {second} Two. p. {third} Three [9]"
    user.click_link(turn.answer, 2)
    assert user.page == third


def test_a_long_conversation_shows_its_end_first(save_answer, report, user):
    for number in range(15):
        save_answer(report, question=f"Question {number}")
    user.open(report)
    user.until(lambda: not user.turns[-1].visibleRegion().isEmpty())
    assert len(user.turns) < 15
    user.push("Show earlier questions")
    assert [words_of(turn.question) for turn in user.turns] == [f"Question {n}" for n in range(15)]
