from PySide6.QtWidgets import QApplication

from pagelens.analysis import glossary
from pagelens_app.window.dialogs.glossary_dialog import as_toml


def test_an_entry_is_changed_and_saved_only_once_it_makes_sense(user):
    user.choose("Tools", "Glossary")
    dialog = user.dialog("Glossary")
    dialog.search.setFocus()
    user.type("QUICK ratio")
    assert glossary.shipped()["quick_ratio"].formula in dialog.meaning.text()
    for _ in range(2):
        user.push("Copy to your entries, to change it")
    assert dialog.editor.toPlainText().count("[measure.quick_ratio]") == 1
    assert dialog.editor.find(glossary.shipped()["quick_ratio"].formula)
    user.type("cash / debts_of_ours")
    user.push("Save")
    assert "debts_of_ours, which is not defined" in user.until(dialog.problem.text)
    assert glossary.load() == glossary.shipped()

    user.press("Esc")
    user.push("Cancel", user.dialog("Discard the changes?"))
    dialog.editor.setFocus()
    user.press(*["Backspace"] * len("debts_of_ours"))
    user.type("revenue")
    user.push("Save")
    user.until(lambda: QApplication.activeModalWidget() is None)
    assert glossary.load()["quick_ratio"].formula == "cash / revenue"

    user.choose("Tools", "Glossary")
    user.dialog("Glossary").editor.setFocus()
    user.type("spoilt")
    user.press("Esc")
    user.push("Discard", user.dialog("Discard the changes?"))
    user.until(lambda: QApplication.activeModalWidget() is None)
    assert glossary.load()["quick_ratio"].formula == "cash / revenue"


def test_a_copy_of_any_built_in_entry_means_the_same():
    lines = [line for entry in glossary.shipped().items() for line in as_toml(*entry)]
    glossary.user_file().write_text("\n".join(lines), "utf-8")
    assert glossary.load() == glossary.shipped()
