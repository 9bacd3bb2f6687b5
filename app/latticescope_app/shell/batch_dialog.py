"""Do to a folder what the workspace in front does to its input."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QWidget,
)

from latticescope.operators import report
from latticescope.tuning.ledger import LEDGER_FOLDER
from latticescope_app.document.placement import Placement, placing
from latticescope_app.document.recipe import Recipe, has_recipe, recipe_of
from latticescope_app.shell.batch_run import BatchRun
from latticescope_app.shell.session import Session
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.focus import TabOrder
from latticescope_app.views.theme import PADDING
from latticescope_app.workspaces import workspaces

_USUAL_FORMAT = "The usual one for each file"
_ABOUT = "Files that are up to date are skipped, so a batch can be stopped and started again."
_MOST_LINES = 5000


def open_batch_dialog(window: QWidget, session: Session) -> "BatchDialog":
    """Each window has one. Closing it leaves its batch running, and quitting stops that."""
    dialog = window.findChild(BatchDialog) or BatchDialog(window, session)
    dialog.show()
    dialog.refresh()
    dialog.raise_()
    dialog.activateWindow()
    return dialog


class _Folder(QLineEdit):
    """Typed, chosen or dropped."""

    def __init__(self, hint: str) -> None:
        super().__init__(placeholderText=hint)
        self.setAccessibleName(hint)
        choose = button("Choose…", self._ask)
        choose.setAccessibleName(f"Choose {hint.lower()}")
        choose.setAutoDefault(False)
        self.line = holding(row(self, choose))

    @property
    def path(self) -> str:
        text = self.text().strip().strip('"')
        return str(Path(Path.home(), text[2:]) if text[:2] == "~/" else Path(text).absolute()) if text else ""

    def _ask(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.placeholderText(), self.path):
            self.setText(folder)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.setText(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))


class BatchDialog(QDialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.setWindowTitle("Apply to a folder")
        self._session, self._is_preparing, self._was_stopped = session, False, False
        self._recipe: Recipe | None = None
        self.run = BatchRun(self)
        self.summary, self.state = label(wraps=True), label(_ABOUT, wraps=True)
        self.inputs = _Folder("The folder of inputs")
        self.partners = _Folder("A folder with a file of a matching name for each input")
        self.outputs = _Folder("The folder for the results")
        self.format, self._partners_title = Dropdown("Format"), label()
        self.overwrite = Dropdown("Replace")
        self.overwrite.addItems(["Only this batch's own results, if unedited", "Any file that has a result's name"])
        self.bar, self.log = QProgressBar(textVisible=False, value=0), QPlainTextEdit(readOnly=True)
        self.bar.setAccessibleName("Progress")
        self.log.setMaximumBlockCount(_MOST_LINES)
        self.log.setAccessibleName("Failures and notices")
        self.copy, self.stop = button("Copy the command", self._copy), button("Stop", self._stop)
        self.start = button("Start", self._start, "primary")
        self._lay_out()
        TabOrder(self)
        self.inputs.textChanged.connect(self._suggest_outputs)
        self.run.progressed.connect(self._show_progress)
        self.run.warned.connect(self._add_line)
        self.run.ended.connect(self._show_end)
        session.page_changed.connect(self.refresh)
        session.input_changed.connect(self.refresh)
        session.files.drained.connect(self._give_up_preparing)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.run.stop)

    def _lay_out(self) -> None:
        self._form = QFormLayout(horizontalSpacing=12, verticalSpacing=8, labelAlignment=Qt.AlignmentFlag.AlignLeft)
        self._form.addRow("Inputs", self.inputs.line)
        self._form.addRow(self._partners_title, self.partners.line)
        self._form.addRow("Results", self.outputs.line)
        self._form.addRow("Format", self.format)
        self._form.addRow("Replace", self.overwrite)
        self._fields = holding(self._form)
        buttons = row(self.copy, None, self.stop, self.start)
        layout = column(self.summary, self._fields, self.bar, self.state, self.log, buttons, spacing=10)
        layout.setContentsMargins(PADDING, PADDING, PADDING, PADDING)
        self.setLayout(layout)
        self.copy.setAutoDefault(False)
        self.stop.setAutoDefault(False)
        self.log.setMinimumHeight(96)
        self.log.hide()
        self.setMinimumWidth(620)

    @property
    def is_busy(self) -> bool:
        return self._is_preparing or self.run.is_running

    def refresh(self) -> None:
        """It follows the page, except while a batch runs on the settings that it began with."""
        if not self.isVisible():
            return
        if not self.is_busy:
            self._show_recipe()
        self._fields.setEnabled(self._recipe is not None and not self.is_busy)
        for each in self.start, self.copy:
            each.setEnabled(self._recipe is not None)
        self.start.setVisible(not self.is_busy)
        self.stop.setVisible(self.is_busy)

    def _show_recipe(self) -> None:
        session, self._recipe = self._session, None
        try:
            if not has_recipe(session.workspace):
                *others, last = (each.title for each in workspaces().values() if has_recipe(each))
                raise ValueError(f"Go to {', '.join(others)} or {last}, and set up what each file is to get.")
            if not session.is_ready:
                raise ValueError("Open an input first, and set up what each file is to get.")
            recipe = self._recipe = recipe_of(session.workspace, session.page, session.shown.given)
        except ValueError as error:
            return self.summary.setText(str(error))
        self.summary.setText(recipe.summary)
        self._form.setRowVisible(self.partners.line, recipe.partner is not None)
        self._partners_title.setText(recipe.partner[1] if recipe.partner else "")
        formats = [_USUAL_FORMAT, *(each[1:].upper() for each in recipe.formats)]
        if formats != [self.format.itemText(place) for place in range(self.format.count())]:
            self.format.clear()
            self.format.addItems(formats)
        return None

    def _suggest_outputs(self) -> None:
        """Until the user has chosen one."""
        if self.outputs.text() in ("", self.outputs.property("suggested")):
            suggested = self.inputs.path and f"{self.inputs.path}-results"
            self.outputs.setText(suggested)
            self.outputs.setProperty("suggested", suggested)

    def _words(self) -> list[str]:
        recipe, choice = self._recipe, self._session.device_choice
        assert recipe is not None
        if not Path(self.inputs.path).is_dir() or not self.inputs.path:
            raise ValueError("Choose a folder of inputs that exists.")
        if not self.outputs.path:
            raise ValueError("Choose a folder for the results.")
        more: dict[str, object] = {}
        if recipe.partner:
            if not self.partners.path:
                raise ValueError(f"Choose the folder of {recipe.partner[1].lower()}.")
            more[recipe.partner[0]] = self.partners.path
        if recipe.product:
            more[recipe.product[0]] = self._product
        more["format"] = self.format.currentText().lower() if self.format.currentIndex() else ""
        more["device"], more["overwrite"] = choice * (choice != "auto"), self.overwrite.currentIndex() > 0 or ""
        return [recipe.command, self.inputs.path, self.outputs.path, *recipe.words(**more)]

    @property
    def _product(self) -> Path | None:
        product = self._recipe and self._recipe.product
        return Path(self.outputs.path, LEDGER_FOLDER, product[1]) if product else None

    def _copy(self) -> None:
        try:
            QGuiApplication.clipboard().setText(shlex.join(["latticescope", *self._words()]))
            later = " It takes the model that Start saves." if self._product else ""
            self.state.setText(f"Copied. Add --workers or --scheduler to share out the files.{later}")
        except (ValueError, OSError) as error:
            self.state.setText(str(error))

    def _start(self) -> None:
        try:
            words = self._words()
        except (ValueError, OSError) as error:
            return self.state.setText(str(error))
        self._was_stopped = False
        self.log.clear()
        self.bar.setRange(0, 0)
        self.state.setText("Starting")
        if path := self._product:
            self._export_then_run(path, words)
        else:
            self.run.start(words)
        return self.refresh()

    def _export_then_run(self, path: Path, words: list[str]) -> None:
        session, self._is_preparing = self._session, True
        workspace, page, given = session.workspace, session.page, session.shown.given

        def work() -> Iterator[str]:
            report("Preparing the batch", 0)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with placing(Placement(session.device_choice)):
                    workspace.export(page, given, session.stages, path, overwrite=True)
            except (ValueError, OSError) as error:
                yield str(error)
            else:
                yield ""

        def receive(trouble: str) -> None:
            if trouble:
                self._add_line(trouble)
            elif self._is_preparing:
                self._is_preparing = False
                self.run.start(words)

        session.files.append(work, receive)

    def _give_up_preparing(self) -> None:
        if self._is_preparing:
            self._is_preparing = False
            self._show_end("")

    def _stop(self) -> None:
        self._was_stopped = True
        self._give_up_preparing()
        self.run.stop()

    def _show_progress(self, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.state.setText(f"{done:,} of {total:,} files")

    def _add_line(self, line: str) -> None:
        self.log.appendPlainText(line)
        if self.log.isHidden():
            self.log.show()
            self.resize(self.width(), self.height() + self.log.minimumHeight())

    def _show_end(self, tally: str) -> None:
        if not self.bar.maximum():
            self.bar.setRange(0, 1)
            self.bar.setValue(0)
        self.state.setText(
            tally or ("Stopped. Start goes on from here." if self._was_stopped else "It did not finish.")
        )
        self.refresh()
