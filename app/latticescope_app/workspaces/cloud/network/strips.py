"""The buttons that lie on the canvas, and so stay when the panels are hidden; and the notice under them."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from latticescope_app.views.cloud_view import STRIP_PX
from latticescope_app.views.controls import Choice, Dropdown, button, column, holding, label, row
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import PADDING, icon
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.figures.stages import stage_name
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome
from latticescope_app.workspaces.cloud.network.widgets import offer

_MOST_STAGES = 8
_FRAME_MS, _FRAMES = 60, 100  # of the sampling, from its first pick to its last


class Strips:
    def __init__(self, editor: Editor, canvas: QWidget) -> None:
        self._editor, self._canvas = editor, canvas
        self._outcome: NetworkOutcome | None = None
        self.topics = Choice(settings.TOPICS, lambda name: editor.look(topic=name, sampled=1.0))
        self.sides = Choice(settings.SIDES, lambda name: editor.look(side=name))
        places = {str(stage): "← and → step through them." for stage in range(1, _MOST_STAGES + 1)}
        self.stages = Choice(places, lambda name: editor.look(stage=int(name), sampled=1.0))
        self.blocks, self.channels = Dropdown("Block"), Dropdown("Channel")
        for dropdown, width in (self.blocks, 146), (self.channels, 116):
            dropdown.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            dropdown.setFixedWidth(width)
        self.blocks.activated.connect(lambda place: editor.look(block=place + 1))
        self.channels.activated.connect(lambda place: editor.look(channel=place))
        self.play = button("Watch it", self.toggle_playing)
        self.play.setIcon(icon("play"))
        self.timer = QTimer(canvas, interval=_FRAME_MS)
        self.timer.timeout.connect(self._play_on)
        self.notice = label(wraps=True)
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._alert = holding(row(self.notice), "banner", 8)
        below = row(self.stages, self.sides, self.blocks, self.channels, self.play, spacing=2)
        self._strips = holding(row(self.topics), "strip"), holding(below, "strip")
        policy = self._strips[1].sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._strips[1].setSizePolicy(policy)
        self._room = QWidget()
        self._room.setFixedSize(0, STRIP_PX - PADDING // 2)
        layout = column(*(row(None, each, None) for each in self._strips), self._room, self._alert, None)
        layout.setContentsMargins(PADDING, PADDING - 1, PADDING, PADDING)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        canvas.setLayout(layout)

    def show_outcome(self, outcome: NetworkOutcome | None) -> None:
        self._outcome = outcome
        self.notice.setText(outcome.labelling.prediction.notice or "" if outcome else "")
        self._alert.setVisible(bool(self.notice.text()))
        self._strips[0].setVisible(outcome is not None)
        self._strips[1].setVisible(outcome is not None and outcome.topic != settings.IMAGE)
        if outcome is None:
            return
        shape, topic = outcome.model.description.settings, outcome.topic
        for name, each in self.topics.buttons.items():
            each.setVisible(name in settings.topics_of(shape))
        for stage, each in enumerate(self.stages.buttons.values()):
            each.setVisible(stage < len(shape.widths))
            each.setText(f"Scale {stage + 1}" if topic == settings.LATTICE else stage_name(stage))
        self.topics.show_value(topic)
        self.stages.show_value(str(outcome.stage + 1))
        self.sides.show_value(outcome.page.view["side"])
        self.stages.setVisible(topic != settings.SANDBOX)
        self.sides.setVisible(topic == settings.SANDBOX)
        self.play.setVisible(self._can_play)
        offer(self.blocks, outcome.blocks, outcome.block)
        self.blocks.setVisible(topic == settings.ATTENTION)
        self.channels.setVisible(topic == settings.ATTENTION and self.channels.count() > 0)  # a probe brings them

    def leave_room(self, is_cut: bool) -> None:
        """For the cross-section's strip, above the notice."""
        self._room.setVisible(is_cut)

    def show_channel(self, channel: int, count: int) -> None:
        offer(self.channels, [f"Channel {each}" for each in range(count)], f"Channel {channel}")
        self.channels.show()

    def step(self, by: int) -> None:
        if self._outcome is not None:
            count = len(self._outcome.model.description.settings.widths)
            stage = settings.within(self._editor.page.view["stage"] - 1, count)
            self._editor.look(stage=settings.within(stage + by, count) + 1, sampled=1.0)

    def toggle_playing(self) -> None:
        if self.timer.isActive():
            self._pause()
        elif self._can_play:
            self.timer.start()
            self.play.setIcon(icon("pause"))
            if self._editor.page.view["sampled"] >= 1:
                self._editor.look(sampled=0.0)

    @property
    def _can_play(self) -> bool:
        """The first stage has every node, and nothing to pick."""
        return self._outcome is not None and self._outcome.topic == settings.SAMPLING and self._outcome.stage > 0

    def _pause(self) -> None:
        self.timer.stop()
        self.play.setIcon(icon("play"))

    def _play_on(self) -> None:
        """Another tab's page is not ours to step."""
        is_ours = self._canvas.isVisible() and self._canvas.isEnabled() and self._can_play
        if is_ours and (sampled := self._editor.page.view["sampled"]) < 1:
            self._editor.look(sampled=min(sampled + 1 / _FRAMES, 1.0))
        else:
            self._pause()
