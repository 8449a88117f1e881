"""The controls under the pages: step through the evidence, and read or adjust the overlay."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QLinearGradient, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from pagelens_app.window.look import controls
from pagelens_app.window.look.heat_ramp import heat_colour, support_colour
from pagelens_app.window.look.theme import DARK, LIGHT, colour
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.preferences import OPACITY
from pagelens_app.window.viewer.heatmap_overlay import blend_under_text
from pagelens_app.window.viewer.page_canvas import pages_are_dark

# The bar's buttons and slider, and the gaps between its parts.
_CONTROLS_WIDTH = 215


class _Swatch(QWidget):
    def __init__(self, desk: Desk, *, ramp: bool) -> None:
        super().__init__()
        self._desk, self._ramp = desk, ramp
        self.setFixedSize(56 if ramp else 18, 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        dark = pages_are_dark(self._desk)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            swatch = QRectF(self.rect()).adjusted(1, 1, -1, -1)
            painter.fillRect(swatch, (DARK if dark else LIGHT).paper)
            if self._ramp:
                blend_under_text(painter, dark)
                ramp = QLinearGradient(0, 0, self.width(), 0)
                for step in range(11):
                    ramp.setColorAt(step / 10, heat_colour(step / 10, dark))
                painter.fillRect(swatch, ramp)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                painter.setPen(colour("line"))
            else:
                painter.setPen(QPen(support_colour(dark), 1.5))
            painter.drawRoundedRect(swatch, 2, 2)


class EvidenceBar(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.position = controls.ElidedLabel()
        self.strong_end = controls.ElidedLabel(look="caption")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setSingleStep(5)
        self.opacity.setRange(*(round(100 * bound) for bound in OPACITY))
        self.opacity.setFixedWidth(72)
        controls.name_button(self.opacity, "Overlay opacity")
        self.legend = QWidget(self)
        self.legend.setAccessibleName("Legend")
        self.legend.setLayout(
            controls.row(
                _Swatch(desk, ramp=False),
                controls.ElidedLabel("Supporting lines", "caption"),
                8,
                controls.ElidedLabel("Weak", "caption"),
                _Swatch(desk, ramp=True),
                self.strong_end,
                spacing=5,
            )
        )
        controls.set_look(self, "footer")
        self.opacity.valueChanged.connect(self._set_opacity)
        desk.spotlight.changed.connect(self._refresh)
        desk.preferences.appearance_changed.connect(self._refresh)
        self._refresh()

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self.setLayout(
            controls.row(
                controls.action_button(actions["previous_evidence"]),
                controls.action_button(actions["next_evidence"]),
                4,
                self.position,
                12,
                controls.STRETCH,
                self.legend,
                12,
                self.opacity,
                4,
                controls.action_button(actions["overlay"]),
                spacing=2,
                margins=(8, 4, 8, 4),
            )
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_legend()

    def _show_legend(self) -> None:
        """Whole or not at all, since its words mean nothing when they are cut short."""
        spotlight, appearance = self._desk.spotlight, self._desk.preferences.appearance
        heat_shows = spotlight.turn and spotlight.turn.has_heat and spotlight.citation is None
        needed = _CONTROLS_WIDTH + self.position.sizeHint().width() + self.legend.sizeHint().width()
        self.legend.setVisible(bool(appearance.overlay and heat_shows) and needed <= self.width())
        self.legend.update()

    def _set_opacity(self, percent: int) -> None:
        self._desk.preferences.set_appearance(opacity=percent / 100)

    def _refresh(self) -> None:
        spotlight, appearance = self._desk.spotlight, self._desk.preferences.appearance
        turn = spotlight.turn
        self.opacity.setValue(round(100 * appearance.opacity))
        self.opacity.setEnabled(appearance.overlay)
        if turn is None or turn.ranking is None or not turn.evidence:
            self.hide()
            return
        if turn.items and spotlight.cited is not None:
            self.position.setText(f"Item {spotlight.cited + 1:,} of {len(turn.items):,}")
        else:
            self.position.setText(f"Evidence {spotlight.position + 1} of {len(turn.evidence)}")
        if spotlight.term is None:
            self.strong_end.setText("Strong match")
        else:
            word = turn.ranking.question[slice(*turn.ranking.terms[spotlight.term])]
            self.strong_end.setText(f"Strong match for “{word}”")
        self._show_legend()
        if self.parent() is not None:
            self.show()
