import json
import threading
import types
import weakref
from pathlib import Path

import psutil
import pytest

from pagelens.models import catalogue, downloads, hardware, ocr_weights, recommendation, stated_use
from pagelens.settings import Settings
from pagelens_app.window.state import model_choice
from pagelens_app.window.workers.engine_thread import load_engine
from pagelens_app.window.workers.step_thread import Job
from tests.app.window import pixels
from tests.app.window.documents import QUESTION
from tests.app.window.user import words_of
from tests.hub_server import CHUNK

SMALL, LARGE = catalogue.find("SmolVLM-500M"), catalogue.find("URaG-3B")
SIZE = downloads.size_text(sum(part.size_mb for part in catalogue.downloads_for(SMALL)))


@pytest.fixture
def newcomer(hub, monkeypatch, start):
    """A first run on a machine with no GPU. The hub's files are filler, which cannot load."""
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical=True: 2)
    for model in catalogue.downloads_for(SMALL):
        hub.stand_in_for(model, size=1_000_000)
    user = start()
    user.desk.model.refresh()
    user.until(lambda: user.desk.model.stage == "missing")
    return user


def test_the_first_run_names_the_model_and_downloads_nothing_unasked(newcomer, hub, report):
    card = newcomer.reads(newcomer.window.panel.model_card)
    assert "SmolVLM-500M suits this computer" in card
    assert f"Download {SIZE}" in card
    assert all(part.licence in card for part in catalogue.downloads_for(SMALL))
    newcomer.open(report)
    assert "to be downloaded" in newcomer.submit("Anything?").status.text()
    assert hub.requests == []


def test_a_download_shows_progress_lets_one_read_and_is_cancelled_and_resumed(
    newcomer, hub, report
):
    card = newcomer.window.panel.model_card
    hub.delay, hub.stall_after = 0.3, 8 * CHUNK
    newcomer.push(f"Download {SIZE}")
    newcomer.until(lambda: card.progress.value() > 0)
    newcomer.open(report)
    assert pixels.ink(newcomer.sees_pages()).any()
    waiting = newcomer.submit("Anything?")
    newcomer.push("Stop")
    assert words_of(waiting.answer) == "Stopped."

    newcomer.push("Cancel")
    assert "partly downloaded" in newcomer.reads(card)
    hub.delay, hub.stall_after = 0, None
    waiting = newcomer.submit("And now?")
    newcomer.push("Resume")
    newcomer.until(lambda: newcomer.desk.model.stage == "failed")
    assert downloads.missing(catalogue.downloads_for(SMALL)) == []
    starts = {headers.get("Range", "bytes=0-") for _, _, headers in hub.requests}
    assert len(starts - {"bytes=0-"}) == 1
    assert "could not be loaded" in newcomer.reads(card)
    assert words_of(waiting.answer) == words_of(card.problem) != ""


def test_a_failed_download_gives_one_sentence_and_can_be_tried_again(newcomer, hub):
    hub.status = 503
    newcomer.push(f"Download {SIZE}")
    card = newcomer.window.panel.model_card
    assert SMALL.source.repo in newcomer.until(card.problem.text)
    hub.status, hub.delay = None, 0.3
    newcomer.push("Try again")
    newcomer.until(lambda: card.progress.value() > 0)
    assert not card.problem.isVisible()


def test_a_non_commercial_model_needs_its_licence_accepted(newcomer, hub):
    newcomer.push("Other models")
    dialog = newcomer.dialog("Models")
    newcomer.until(lambda: "URaG-3B" in newcomer.reads(dialog))
    newcomer.settle()
    newcomer.push("Use URaG-3B")
    assert LARGE.source.licence in newcomer.reads(dialog)
    newcomer.push("Close")
    card = newcomer.window.panel.model_card
    newcomer.until(lambda: "URaG-3B needs downloading" in newcomer.reads(card))
    assert LARGE.source.licence in newcomer.reads(card)
    assert not card.go.isEnabled()
    newcomer.push("I accept the non-commercial licence")
    assert card.go.isEnabled()
    assert hub.requests == []


def test_a_gpu_owner_is_asked_once_whether_the_use_is_commercial(newcomer, start, monkeypatch):
    monkeypatch.setattr(hardware, "find_gpu", lambda: hardware.Gpu("Card", 8.0))
    permitted = recommendation.recommended(commercial=True)
    collections = newcomer.desk.collections
    # An open collection would otherwise fill the window, and hide the question.
    collections.open(collections.store.create("Leases"))
    newcomer.until(lambda: collections.grid)
    newcomer.desk.model.refresh()
    newcomer.push("Yes, commercial")
    assert stated_use.is_commercial()
    card = newcomer.window.panel.model_card
    newcomer.until(lambda: f"{permitted.name} suits this computer" in newcomer.reads(card))
    assert "never been run on its real weights" in newcomer.reads(card)
    assert not card.accept.isVisible()
    newcomer.quit()

    user = start()
    user.desk.model.refresh()
    user.push(f"{permitted.name} · not downloaded · untested")
    dialog = user.dialog("Models")
    user.until(lambda: "Not for commercial use" in user.reads(dialog))
    untested = sum(not entry.has_been_run for entry in catalogue.entries())
    assert user.reads(dialog).splitlines().count("Untested") == untested
    user.push("My use is commercial")
    user.until(lambda: user.desk.model.entry == LARGE)


def test_only_a_strong_processor_is_offered_a_larger_reader(newcomer, monkeypatch):
    card = newcomer.window.panel.model_card
    assert "instead" not in newcomer.reads(card)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical=True: 8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: types.SimpleNamespace(total=32 << 30))
    newcomer.desk.model.refresh()
    name = recommendation.cpu_offer().name
    newcomer.push(f"Choose {name} instead")
    newcomer.until(lambda: f"{name} needs downloading" in newcomer.reads(card))
    assert "instead" not in newcomer.reads(card)


def test_learned_tokens_bring_their_own_download_and_never_block_another_model(
    hub, monkeypatch, start
):
    encoder, loads = ocr_weights.default_t5(), []
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    # The reader is there already.
    monkeypatch.setattr(catalogue, "downloads_for", lambda entry: [])
    hub.stand_in_for(encoder, size=1000)
    model = types.SimpleNamespace(entry=SMALL, hardware=None, configure=lambda settings: False)
    user = start(loader=lambda settings, *_: loads.append(settings) or model)
    user.choose("Tools", "Settings")
    user.dialog("Settings").ocr_mode.setFocus()
    user.press("End", "Tab", "Down", "Return")
    user.until(lambda: "The OCR encoder needs downloading" in user.reads())
    assert (hub.requests, loads) == ([], [])
    user.push(f"Download {downloads.size_text(encoder.size_mb)}")
    assert user.until(lambda: loads) == [Settings(ocr_tokens="learned", ocr_pages="global")]

    monkeypatch.setattr(hardware, "choose_model", lambda settings: LARGE)
    user.desk.model.refresh()
    assert user.until(lambda: loads[1:])[0].ocr_tokens == "selected"


def test_a_model_can_be_removed(newcomer):
    for model in catalogue.downloads_for(SMALL):
        downloads.download(model)
    newcomer.choose("Tools", "Models")
    dialog = newcomer.dialog("Models")
    newcomer.push("Remove SmolVLM-500M")
    newcomer.push("Remove", newcomer.dialog("Remove SmolVLM-500M?"))
    count = len(catalogue.entries())
    newcomer.until(lambda: newcomer.reads(dialog).count("Not downloaded") == count)
    assert downloads.missing(catalogue.downloads_for(SMALL)) == catalogue.downloads_for(SMALL)


def test_the_files_of_the_model_in_use_go_only_once_it_is_unloaded(start, monkeypatch):
    class Model:
        entry, hardware = SMALL, None

    models, alive_at_removal, busy = weakref.WeakSet(), [], threading.Event()
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    monkeypatch.setattr(downloads, "missing", lambda parts: [])
    monkeypatch.setattr(model_choice, "remove", lambda entry: alive_at_removal.append(len(models)))
    user = start(loader=lambda *_: models.add(model := Model()) or model)
    user.desk.model.refresh()
    user.until(lambda: user.desk.model.stage == "ready")
    user.desk.crew.engine.submit(Job(threading.Event.wait, (), busy))
    user.desk.model.remove(SMALL)
    user.settle()
    busy.set()
    assert user.until(lambda: alive_at_removal) == [0]


def test_a_model_can_be_taken_from_a_folder(newcomer, tmp_path):
    folder = tmp_path / "my model"
    folder.mkdir()
    newcomer.push("SmolVLM-500M · not downloaded")
    dialog = newcomer.dialog("Models")
    newcomer.push("Load from a folder…")
    newcomer.pick_file("folder", folder)
    assert "config.json" in dialog.problem.text()

    (folder / "config.json").write_text(json.dumps({"model_type": SMALL.model_type}))
    newcomer.push("Load from a folder…")
    newcomer.pick_file("folder", folder)
    newcomer.until(lambda: "From a folder" in newcomer.reads(dialog))
    assert newcomer.desk.model.entry.source == folder
    newcomer.push("Use what suits this computer")
    newcomer.until(lambda: newcomer.desk.model.entry == SMALL)


def test_switching_to_a_model_from_a_folder_ends_in_its_answer(
    start_with_model, tiny_model, report
):
    engines = []

    def load(settings, cache, stop):
        loader = load_engine if settings.model else start_with_model.load
        engines.append(loader(settings, cache, stop))
        return engines[-1]

    user = start_with_model(load)
    user.desk.preferences.set_settings(image_detail="low")
    user.open(report)
    user.until(lambda: user.desk.model.stage == "ready")
    user.choose("Tools", "Models")
    user.dialog("Models")
    user.push("Load from a folder…")
    user.pick_file("folder", tiny_model)
    user.push("Close", user.dialog("Models"))
    answer = user.ask(QUESTION).turn.exchange.answer
    assert [engine.entry.source for engine in engines] == [SMALL.source, Path(tiny_model)]
    assert "model · CPU" in user.reads(user.window.status)
    # Its weights are random, but unlike the model before, it reads page images.
    assert {evidence.heatmap.kind for evidence in answer.evidence} == {"patches"}


def test_the_status_bar_says_why_a_gpu_is_not_used(newcomer, monkeypatch):
    monkeypatch.setattr(hardware, "find_gpu", lambda: hardware.Gpu("Small Card", 2.0))
    newcomer.desk.model.refresh()
    note = "The Small Card is not used: it has 2 GB"
    newcomer.until(lambda: note in newcomer.reads(newcomer.window.status))


def test_settings_reach_the_engine_and_survive_a_restart(start_with_model, start, engine):
    user = start_with_model()
    user.choose("Tools", "Settings")
    dialog = user.dialog("Settings")
    dialog.top_k.setFocus()
    user.press("Up", "Up", "Tab", "Down", "Tab", "Tab", "Ctrl+A")
    user.type("300")
    user.press("Shift+Tab", "Down")
    dialog.cache.setFocus()
    user.press("Down", "Return")
    wanted = Settings(
        device="cpu", top_k=2, image_detail="high", ocr_tokens="words", ocr_budget=300, cache_gb=9
    )
    user.until(lambda: engine[0].settings == wanted)
    assert user.desk.cache.cap_gb == 9
    engine[1].cap_gb = 10
    user.quit()
    assert start().desk.preferences.settings == wanted
