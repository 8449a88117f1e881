import os
from dataclasses import replace

import pytest

from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.conversations.shelf import Shelf
from pagelens.errors import InputError, PagelensError, StoppedError
from pagelens.grids import across, store, survey
from pagelens.grids.across import ask_across
from pagelens.grids.store import CollectionStore
from pagelens.grids.visits import Access
from pagelens.pdf import document

FILLED = [["100", "five"], ["200", "Not found"]]


def test_a_stopped_run_carries_on_after_a_restart(leases):
    visits = leases.visits()
    leases.model.before_asking = lambda _, question: question == "term?" and visits.stop.set()
    with pytest.raises(StoppedError):
        leases.run(visits)
    leases.store = CollectionStore(Database())
    assert leases.reads() == [["100", "five"], ["Not asked yet"] * 2]
    assert leases.store.names(running=True) == {leases.id: "Leases"}
    assert leases.run() == [("b.pdf", "rent?"), ("b.pdf", "term?")]
    assert (leases.reads(), leases.run(), leases.store.names(running=True)) == (FILLED, [], {})
    cell = leases.grid.rows[0].settled(leases.grid.columns[1])
    assert (cell.pages, cell.support) == ("p. 1", "p. 1: rent 100 term five")
    assert leases.store.cells.exchange(cell).answer.answer == "five"


def test_adding_and_rewording_keep_every_other_cell_and_mark(leases):
    leases.run()
    leases.check(0, 0)
    leases.check(0, 1)
    term = leases.grid.columns[1]
    leases.store.reword(term, Question("100?"))
    assert leases.reads()[0] == ["100*", "Out of date (was: five)"]
    leases.store.reword(term, Question("term?"))
    assert leases.reads()[0] == ["100*", "five*"]
    leases.store.reword(term, Question("100?"))
    assert leases.add(leases.write("c.pdf", "rent 300"), leases.folder, questions=["rent?"]) == (
        1,
        0,
    )
    assert len(leases.run()) == 4
    assert leases.reads() == [["100*", "term"], ["200", "Not found"], ["300", "Not found"]]


def test_what_is_added_or_removed_during_a_run_is_followed(leases):
    def meddle(name, question):
        if (name, question) == ("a.pdf", "rent?"):
            leases.store.remove_questions(leases.grid.columns[:1])
            leases.store.remove_files(leases.grid.rows[1:])
            leases.add(leases.write("c.pdf", "term six"))

    leases.model.before_asking = meddle
    leases.run()
    assert leases.reads() == [["five"], ["six"]]


def test_asking_again_spares_checked_cells_and_a_mark_never_reaches_a_new_answer(leases):
    leases.run()
    leases.check(0, 0)
    seen = list(leases.grid.rows[0].cells.values())
    leases.store.cells.clear_unchecked(seen)
    assert leases.run() == [("a.pdf", "term?")]
    leases.store.cells.set_checked(seen, True)
    assert leases.reads()[0] == ["100*", "five"]


def test_a_changed_file_is_out_of_date_and_a_touched_one_is_not(leases):
    leases.run()
    leases.check(0, 0)
    leases.check(1, 0)
    leases.write("a.pdf", "rent 150 term five")
    os.utime(leases.folder / "b.pdf", (1, 1))
    assert [row[0] for row in leases.reads()] == ["Out of date (was: 100)", "200*"]
    assert {name for name, _ in leases.run()} == {"a.pdf"}
    assert [row[0] for row in leases.reads()] == ["150", "200*"]


def test_a_file_that_changes_under_a_run_is_read_again_but_not_for_ever(leases):
    edits = iter(range(1, 100))

    def edit(name, question):
        if name == "a.pdf" and question == "term?" and (number := next(edits)) == 1:
            leases.write(name, f"rent 10{number} term six")
        elif name == "b.pdf":
            leases.write(name, f"rent 20{next(edits)}")

    leases.model.before_asking = edit
    leases.run()
    assert leases.reads() == [["101", "six"], ["Not asked yet"] * 2]


def test_a_moved_file_gets_its_answers_and_marks_back(leases, tmp_path):
    leases.run()
    leases.check(0, 0)
    moved = (leases.folder / "a.pdf").rename(tmp_path / "renamed.pdf")
    assert leases.run() == []
    assert leases.reads()[0] == ["File missing (was: 100)", "File missing (was: five)"]
    assert leases.add(moved) == (0, 1)
    assert (leases.reads()[0], leases.grid.rows[0].name) == (["100*", "five"], "renamed.pdf")


def test_a_late_survey_does_not_undo_what_a_run_has_learnt(leases):
    before = leases.grid.rows
    leases.run()
    survey.survey(leases.store, before)
    assert leases.reads() == FILLED


def test_bad_files_and_failed_questions_cost_only_themselves_until_mended(office):
    def fail(name, question):
        if question == "term?":
            raise ZeroDivisionError

    (office.folder / "damaged.pdf").write_bytes(b"%PDF-1.7 and no more")
    office.write("locked.pdf", "rent 7", password="key")
    office.write("sound.pdf", "rent 8 term nine")
    office.add(office.folder / "absent.pdf", office.folder, questions=["term?", "rent?"])
    office.model.before_asking = fail
    office.run()
    troubles = [[trouble] * 2 for trouble in ("File missing", "File unusable", "Needs a password")]
    assert office.reads() == [*troubles, ["Failed", "8"]]
    assert "damaged" in office.grid.rows[1].remarks(office.grid.columns[0])
    office.model.before_asking = lambda *_: None
    office.write("damaged.pdf", "term one rent 2")
    office.run()
    assert office.reads()[1::2] == [["one", "2"], ["nine", "8"]]


def test_an_unusable_model_ends_the_run_and_blames_no_file(leases):
    def missing():
        raise PagelensError("No model.")

    with pytest.raises(PagelensError, match="No model"):
        leases.run(replace(leases.visits(), engine=missing))
    assert leases.reads() == [["Not asked yet"] * 2] * 2


@pytest.mark.parametrize("remember", [False, True])
def test_a_protected_files_answers_reach_the_disk_only_if_it_is_remembered(office, remember):
    office.add(office.write("locked.pdf", "rent ninety", password="key"), questions=["rent?"])
    access = {"access": lambda path: Access("key", remember)}
    office.run(office.visits(**access))
    office.check(0, 0)
    assert ask_across(office.visits(**access), office.id, "rent?").answer.answer == "ninety"
    assert (office.reads(), len(office.store.talk.conversation(office.id))) == ([["ninety*"]], 1)
    assert (b"ninety" in Database().path.read_bytes()) == remember
    office.store = CollectionStore(Database())
    office.run()
    assert office.reads() == [["ninety*" if remember else "Needs a password"]]
    assert len(office.store.talk.conversation(office.id)) == remember


def test_forgetting_a_document_takes_it_out_of_collections(leases):
    leases.run()
    ask_across(leases.visits(), leases.id, "term?")
    Shelf(Database()).forget(leases.grid.rows[0].content_hash)
    assert (leases.reads(), leases.store.talk.conversation(leases.id)) == (FILLED[1:], [])
    assert b"term five" not in Database().path.read_bytes()


def test_only_a_few_files_are_ever_open_and_any_may_hold_the_answer(office, monkeypatch):
    monkeypatch.setattr(across, "OPEN_AT_ONCE", 4)
    for number in range(11):
        office.write(f"{number:02}.pdf", f"rent {number} {'deposit 55' * (number == 1)}")
    office.add(office.folder, office.folder / "absent.pdf", questions=["rent?"])
    already, counts = len(document._users), []
    count = {"report": lambda _: counts.append(len(document._users) - already)}
    office.run(office.visits(**count))
    assert max(counts) == 2
    exchange = ask_across(office.visits(**count), office.id, "deposit?")
    assert (max(counts), len(document._users)) == (4, already)
    assert exchange.answer.answer == "55"
    assert exchange.sources[exchange.answer.evidence[0].document_index].name == "01.pdf"
    assert "Of the 11 files" in exchange.answer.notes[0]
    assert "absent.pdf" in exchange.answer.notes[1]
    other = office.store.create("Deeds")
    assert [len(office.store.talk.conversation(each)) for each in (office.id, other)] == [1, 0]


def test_a_refused_change_changes_nothing(leases, monkeypatch):
    monkeypatch.setattr(store, "MAX_QUESTIONS", 3)
    before = leases.grid
    for refused, cause in [
        (lambda: leases.store.create(" LEASES "), "already a collection"),
        (lambda: leases.store.rename(leases.id, " "), "a name"),
        (lambda: leases.store.reword(before.columns[0], Question(" term? ")), "already has"),
        (lambda: leases.add(questions=["a?", "b?"]), "at most 3"),
    ]:
        with pytest.raises(InputError, match=cause):
            refused()
    assert leases.grid == before
