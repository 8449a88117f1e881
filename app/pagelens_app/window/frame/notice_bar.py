"""Shows the standing notices above the pages."""

import functools
from collections.abc import Hashable

from PySide6.QtWidgets import QFrame, QWidget

from pagelens_app.window.look import controls
from pagelens_app.window.state.notices import Notice, Notices

# More would push the pages off a small screen. The rest appear as these are dismissed.
_MOST_SHOWN = 3


class NoticeRow(QFrame):
    def __init__(self, notices: Notices, topic: Hashable, notice: Notice) -> None:
        super().__init__()
        self.notice = notice
        self.text = controls.label(notice.text, wrap=True)
        layout = controls.row(
            controls.picture(notice.tone, "warning" if notice.tone == "warning" else "accent"),
            self.text,
            *(controls.button(caption, act) for caption, act in notice.choices),
            controls.icon_button("close", "Dismiss", functools.partial(notices.withdraw, topic)),
            margins=(8, 6, 8, 6),
        )
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        controls.set_look(self, notice.tone)


class NoticeBar(QWidget):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self.rows: dict[Hashable, NoticeRow] = {}
        self._column = controls.column(spacing=0)
        self.setLayout(self._column)
        notices.changed.connect(self._refresh)

    def _refresh(self) -> None:
        wanted = dict(list(self._notices.standing.items())[-_MOST_SHOWN:])
        for topic, row in list(self.rows.items()):
            notice = wanted.get(topic)
            # A row whose words alone change is kept, or its button would vanish under a click.
            if notice and (notice.tone, notice.choices) == (row.notice.tone, row.notice.choices):
                row.text.setText(notice.text)
            else:
                controls.discard(self.rows.pop(topic))
        for position, (topic, notice) in enumerate(wanted.items()):
            if topic not in self.rows:
                self.rows[topic] = NoticeRow(self._notices, topic, notice)
                self._column.insertWidget(position, self.rows[topic])
