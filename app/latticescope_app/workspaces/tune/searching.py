"""The button that starts and stops a search, and its progress."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from latticescope.tuning.process import SearchProcess
from latticescope_app.views.controls import button, column, label
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.tune.outcome import Tuned
from latticescope_app.workspaces.tune.sets import stamp_of

_POLL_MS = 400


class Searcher(QWidget):
    """The search goes on while other tabs and other folders are in view."""

    def __init__(self, editor: Editor, canvas: QWidget) -> None:
        super().__init__()
        self._editor, self._canvas = editor, canvas
        self._outcome: Tuned | None = None
        self._study, self._stamp = Path(), stamp_of(Path())
        self.process: SearchProcess | None = None
        self.button, self.step = button("Search", self._start_or_stop), label(role="note")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress of the search")
        self.setLayout(column(self.button, self.bar, self.step))
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._follow)
        self.show_outcome(None)

    def show_outcome(self, outcome: Tuned | None) -> None:
        self._outcome = outcome
        can_start = bool(outcome and outcome.problem and outcome.study and outcome.problem.searched)
        done = len(outcome.findings.trials) if outcome and outcome.study and outcome.study.exists() else 0
        is_whole = bool(outcome and done >= outcome.page.parameters["trials"])
        self.button.setText("Stop" if self.process else "Finished" if is_whole else "Resume" if done else "Search")
        self.button.setToolTip("Ask for more trials to go on." if is_whole else "")
        self.button.setEnabled(bool(self.process) or (can_start and not is_whole))
        for each in self.bar, self.step:
            each.setVisible(bool(self.process))

    def _start_or_stop(self) -> None:
        self._canvas.setFocus()  # so that a field hands in its text
        outcome = self._outcome
        if self.process:
            return self.process.stop()
        if outcome and outcome.problem and outcome.study:
            try:
                outcome.study.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                return self._editor.complain(f"Cannot keep a study in {outcome.study.parent}: {error.strerror}.")
            trials, self._study = int(self._editor.page.parameters["trials"]), outcome.study
            self.process = SearchProcess(outcome.problem, outcome.study, trials, outcome.device)
            self.destroyed.connect(self.process.stop)
            self._poll.start()
            self._follow()
        return None

    def _follow(self) -> None:
        if process := self.process:
            if not process.poll():
                self.process = None
                self._poll.stop()
            if process.error and not self.process:
                self._editor.complain(process.error)
            self.step.setText(process.step)
            self.bar.setValue(round(1000 * process.fraction))
        # Coming back from another tab reads the study in any case.
        if self._canvas.isVisible() and self._canvas.isEnabled() and (stamp := stamp_of(self._study)) != self._stamp:
            self._stamp = stamp
            self._editor.look(run=self._editor.page.view["run"] + 1)
        self.show_outcome(self._outcome)
