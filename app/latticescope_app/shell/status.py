"""The status bar: what the result took, and the progress of long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from latticescope_app.shell.session import Session
from latticescope_app.views.controls import button, holding, label, row
from latticescope_app.views.theme import PADDING

_PROGRESS_AFTER_MS = 300  # quicker work would only flicker
_NEWS_MS = 6000


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.news, self.facts, self.step = label(), label(), label()
        self.news.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False, maximum=100)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", self._cancel)
        self.progress = holding(row(self.step, self.bar, self.cancel, spacing=PADDING))
        self.addWidget(self.progress)
        self.addWidget(self.news, 1)
        self.addPermanentWidget(self.facts)
        self.progress.hide()
        self.setSizeGripEnabled(False)
        self.setFixedHeight(31)
        self.setContentsMargins(PADDING - 2, 0, PADDING - 2, 0)
        self._delay = QTimer(self, singleShot=True, interval=_PROGRESS_AFTER_MS)
        self._delay.timeout.connect(self.progress.show)
        self._fade = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fade.timeout.connect(self.news.clear)
        session.facts_changed.connect(self._show_facts)
        session.input_changed.connect(self.facts.clear)
        session.outcome_changed.connect(self._rest)
        for lane in session.results, session.files, session.lasting:
            lane.progressed.connect(self._show_progress)
            lane.drained.connect(self._rest)

    def say(self, news: str) -> None:
        self.news.setText(news)
        self._fade.start()

    def _show_facts(self) -> None:
        self.facts.setText("  ·  ".join(self._session.shown.facts))

    def _show_progress(self, step: str, fraction: float) -> None:
        self.step.setText(step)
        self.bar.setValue(round(100 * fraction))
        if not self._delay.isActive() and self.progress.isHidden():
            self._delay.start()

    def _rest(self) -> None:
        if not (self._session.files.is_busy or self._session.lasting.is_busy):
            self._delay.stop()
            self.progress.hide()

    def _cancel(self) -> None:
        self._session.cancel()
        self.say("Cancelled. The picture may be out of date until your next change.")
