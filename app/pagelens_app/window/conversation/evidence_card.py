"""One evidence page: its rank, label and strength, a crop, and the quoted passage."""

from pagelens.conversations import wording
from pagelens_app.window.conversation import markup
from pagelens_app.window.conversation.crop import Crop
from pagelens_app.window.look import controls
from pagelens_app.window.look.markup_label import MarkupLabel
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.turn import Turn

_CHARACTERS, _CHARACTERS_WHEN_CURRENT = 150, 340


class EvidenceCard(controls.Pressable):
    def __init__(self, desk: Desk, turn: Turn, position: int) -> None:
        super().__init__()
        self._desk, self._turn, self._position = desk, turn, position
        self.evidence = evidence = turn.evidence[position]
        assert turn.ranking is not None
        self._ranking = turn.ranking
        source = turn.source_of(evidence)
        self.tab = desk.workspace.holding(source)
        self._page_index = evidence.page - 1

        self.title = controls.ElidedLabel(
            wording.page_name(evidence.page, evidence.label), "strong"
        )
        self.strength = controls.progress_bar("Strength", width=36)
        self.strength.setValue(round(evidence.score * self.strength.maximum()))
        controls.name_button(self.strength, f"Strength {evidence.score:.0%}")
        self.quotation = MarkupLabel(links=False)
        header = controls.row(
            controls.label(str(position + 1), "rank"), 5, self.title, 6, self.strength, 3, spacing=1
        )
        header.addWidget(controls.label(f"{evidence.score:.0%}", "caption"))
        header.addStretch()
        body = controls.column(header, spacing=7, margins=(10, 6, 10, 10))
        if len(turn.exchange.sources) > 1:
            body.addWidget(controls.ElidedLabel(source.name, "caption"))
        self.crop = None
        if self.tab is not None:
            self.crop = Crop(desk, self.tab, evidence)
            self.pin = controls.icon_button("pin", "Pin this page", self._pin, 15)
            self.exclude = controls.icon_button("exclude", "Exclude this page", self._exclude, 15)
            for toggle in (self.pin, self.exclude):
                toggle.setCheckable(True)
                header.addWidget(toggle)
            header.addWidget(controls.icon_button("image", "Copy as an image", self.crop.copy, 15))
            body.addWidget(self.crop)
        elif any(tab.source.same_document(source) for tab in desk.workspace.documents):
            body.addWidget(
                controls.label("From an earlier version of the file.", "note", wrap=True)
            )
        if evidence.passage.strip():
            body.addWidget(self.quotation)
        self.setLayout(body)

        self.pressed.connect(self._reveal)
        self.setAccessibleName(
            f"Evidence {position + 1}: {wording.citation(turn.exchange, evidence)}"
        )
        self.setAccessibleDescription(evidence.passage)
        desk.workspace.limits_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        current = self._desk.spotlight.position == self._position
        controls.set_look(self, "current card" if current else "card")
        most = _CHARACTERS_WHEN_CURRENT if current else _CHARACTERS
        self.quotation.setText(markup.passage(self.evidence, self._ranking, most))
        if self.tab is not None:
            self.pin.setChecked(self._page_index in self.tab.limits.pinned)
            self.exclude.setChecked(self._page_index in self.tab.limits.excluded)
        self.update()

    def _reveal(self) -> None:
        self._desk.spotlight.reveal(self._turn, self._position)

    def _pin(self) -> None:
        assert self.tab is not None
        self.tab.set_limits(self.tab.limits.toggling_pin(self._page_index))

    def _exclude(self) -> None:
        assert self.tab is not None
        self.tab.set_limits(self.tab.limits.toggling_exclusion(self._page_index))
