"""A full HD screen at 200% has room for 960 by 540."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QScreen

SCREEN = QRect(0, 0, 960, 540)


def test_tall_dialogs_use_the_screen_and_stay_on_it(user, monkeypatch):
    monkeypatch.setattr(QScreen, "availableGeometry", lambda screen: SCREEN)
    monkeypatch.setattr(QScreen, "availableSize", lambda screen: SCREEN.size())
    user.window.setGeometry(SCREEN)
    for name, title in [("glossary", "Glossary"), ("models", "Models"), ("shortcuts", "Keyboard")]:
        user.window.commands.actions[name].trigger()
        dialog = user.dialog(title)
        user.settle()
        assert SCREEN.contains(dialog.frameGeometry()), title
        assert dialog.height() > 450, title
        user.press("Esc")


def test_the_legend_shows_whole_or_not_at_all(answered):
    bar = answered.window.reader.evidence_bar
    assert bar.legend.isVisible()
    answered.window.resize(SCREEN.size())
    answered.settle()
    assert not bar.legend.isVisible()
    assert bar.position.width() >= bar.position.sizeHint().width()
