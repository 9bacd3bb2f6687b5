"""Start a training, follow it, stop it and resume it. It runs in a process of its own."""

from pathlib import Path
from threading import Event, Thread

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMessageBox, QProgressBar, QWidget

from latticescope.networks.settings import ARCHITECTURES
from latticescope.networks.weights import SUFFIX
from latticescope.operators import Parameter
from latticescope.torch import Job, Plan, TrainingProcess
from latticescope.torch.plan import checkpoint_path
from latticescope_app.views.controls import Dropdown, button, column, label, row
from latticescope_app.views.focus import TabOrder
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces.cloud.network.settings import TITLES
from latticescope_app.workspaces.cloud.network.widgets import title
from latticescope_app.workspaces.cloud.training.curves import Curves

Button = QMessageBox.StandardButton

_POLL_MS = 250
_STEPS = Parameter(
    name="Steps", label="Steps", low=1, high=10**7, scale="integer", default=Plan().steps, help="More learn more."
)
_CLASSES = {
    "Every code in the files": None,
    "Ground, vegetation, building, other": {2: (2,), 5: (3, 4, 5), 6: (6,), 1: (1, 64)},
}
_ABOUT = "It learns from the files' own classification. An eighth of each scan is held out to score it."


class TrainingDialog(QDialog):
    """Closing it leaves the training running. Quitting stops it, and its last checkpoint stays."""

    used = Signal(str)  # the path of a finished model

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.run: TrainingProcess | None = None
        self._stopping, self._ended = Event(), Event()
        self.folder = QLineEdit(placeholderText="A folder of labelled clouds")
        self.output = QLineEdit(placeholderText=f"NAME{SUFFIX}")
        self.steps, self.network, self.classes = (
            QLineEdit(str(_STEPS.default)),
            Dropdown("Network"),
            Dropdown("Classes"),
        )
        self.steps.setFixedWidth(72)
        self.network.addItems([TITLES[name] for name in ARCHITECTURES])
        self.classes.addItems(list(_CLASSES))
        self.curves, self.state = Curves(), label(_ABOUT, wraps=True)
        self.task = label(wraps=True)
        self.task.setTextFormat(Qt.TextFormat.PlainText)
        self.bar = QProgressBar(textVisible=False, maximum=1000, value=0)
        self.start, self.resume = button("Start", self._start, "primary"), button("Resume", self._resume)
        self.stop, self.use = button("Stop", self._stop), button("Use this model", self._use, "primary")
        self.choose_folder, self.choose_output = (
            button("Choose…", self._ask_folder),
            button("Choose…", self._ask_output),
        )
        for each in self.start, self.resume, self.stop, self.use, self.choose_folder, self.choose_output:
            each.setAutoDefault(False)
        layout = column(
            row(title("Learn from"), self.folder, self.choose_folder),
            row(title("Save as"), self.output, self.choose_output),
            row(title("Network"), self.network, title("Steps", 0), self.steps),
            row(title("Classes"), self.classes),
            self.task,
            self.curves,
            self.bar,
            self.state,
            row(None, self.stop, self.resume, self.start, self.use),
            spacing=8,
        )
        layout.setContentsMargins(PADDING, PADDING, PADDING, PADDING)
        self.setLayout(layout)
        self.setWindowTitle("Train a model")
        for control, name in {
            self.folder: "Learn from",
            self.choose_folder: "Choose the folder to learn from",
            self.output: "Save as",
            self.choose_output: "Choose where to save it",
            self.steps: "Steps",
            self.curves: "The loss and the held-out scores",
            self.bar: "Progress",
        }.items():
            control.setAccessibleName(name)
        TabOrder(self)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.output.textChanged.connect(self._show_buttons)
        self._show_buttons()

    @property
    def _path(self) -> Path | None:
        """Of the model to write."""
        text = self.output.text().strip()
        return Path(text if text.endswith(SUFFIX) else text + SUFFIX).expanduser().absolute() if text else None

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Learn from", self.folder.text()):
            self.folder.setText(folder)
            if not self.output.text():
                self.output.setText(str(Path(folder, f"model{SUFFIX}")))

    def _ask_output(self) -> None:
        unasked = QFileDialog.Option.DontConfirmOverwrite  # Start asks, also about a name that was typed
        if path := QFileDialog.getSaveFileName(self, "Save as", self.output.text(), f"Models (*{SUFFIX})", "", unasked)[
            0
        ]:
            self.output.setText(path)

    def _start(self) -> None:
        self._launch(resume=False)

    def _resume(self) -> None:
        self._launch(resume=True)

    def _launch(self, *, resume: bool) -> None:
        try:
            if (path := self._path) is None or not self.folder.text().strip():
                raise ValueError("Choose a folder to learn from, and a name to save the model as.")
            plan = Plan(steps=int(_STEPS.parse(self.steps.text())))
            lost = [each.name for each in (path, *[checkpoint_path(path)] * (not resume)) if each.exists()]
            if lost and not self._agrees(f"Replace {' and '.join(lost)}?"):
                return
            job = Job(
                Path(self.folder.text().strip()).expanduser(),
                path,
                list(ARCHITECTURES.values())[self.network.currentIndex()],
                plan,
                classes=_CLASSES[self.classes.currentText()],
                resume=resume,
                overwrite=bool(lost),
            )
            self.run = TrainingProcess(job)
        except (ValueError, OSError) as error:
            self.state.setText(str(error))
            return
        self._stopping, self._ended = Event(), Event()
        Thread(target=_follow, args=(self.run, self._stopping, self._ended), name="training", daemon=True).start()
        self._timer.start()
        self._poll()

    def _agrees(self, question: str) -> bool:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "LatticeScope", question, Button.Yes | Button.No, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(Button.No)
        answer = Button(box.exec())
        box.deleteLater()
        return answer == Button.Yes

    def _stop(self) -> None:
        self._stopping.set()
        self._poll()

    def _use(self) -> None:
        if self.run is not None:
            self.hide()
            self.used.emit(str(self.run.job.output))

    def _poll(self) -> None:
        run = self.run
        assert run is not None
        if self._ended.is_set():
            self._timer.stop()
        self.curves.show_history(list(run.history), run.job.plan.steps)
        caveat = next((each.caveat for each in reversed(run.history) if each.miou is not None), "")
        self.task.setText(f"{run.task}\n{caveat}".strip())
        self.bar.setValue(round(1000 * (1 if run.finished else run.fraction)))
        self.state.setText("Stopping" if self._stopping.is_set() and run.running else _state_of(run))
        self._show_buttons()

    def _show_buttons(self) -> None:
        is_running, path = self._timer.isActive(), self._path
        for each in (
            self.folder,
            self.output,
            self.steps,
            self.network,
            self.classes,
            self.choose_folder,
            self.choose_output,
        ):
            each.setEnabled(not is_running)
        self.task.setVisible(bool(self.task.text()))
        self.start.setVisible(not is_running)
        can_resume = not is_running and path is not None and _can_resume(path)
        self.resume.setVisible(can_resume)
        self.resume.setDefault(can_resume)
        for each, is_primary in (self.resume, can_resume), (self.start, not can_resume):
            if each.property("role") != (role := "primary" * is_primary):
                each.setProperty("role", role)
                each.style().unpolish(each)
                each.style().polish(each)
        self.stop.setVisible(is_running)
        self.stop.setEnabled(not self._stopping.is_set())
        self.use.setVisible(not is_running and self.run is not None and self.run.finished)


def _follow(run: TrainingProcess, stopping: Event, ended: Event) -> None:
    """On a thread of its own, as a process takes a while to end, whether it is stopped or has finished."""
    while run.running and not stopping.is_set():
        run.poll(0.05)
    run.stop()
    ended.set()


def _can_resume(path: Path) -> bool:
    try:
        return checkpoint_path(path).exists()
    except (ValueError, OSError):  # a name that is half typed, or too long
        return False


def _state_of(run: TrainingProcess) -> str:
    if run.error:
        return run.error
    if run.finished:
        return f"Finished, and saved as {run.job.output.name}."
    if not run.running:
        return "Stopped. Resume goes on from the last score." if _can_resume(run.job.output) else "Stopped."
    return f"Step {run.history[-1].step:,} of {run.job.plan.steps:,}" if run.history else run.step
