"""The window's way to a figure or a clip: two small dialogs, progress and Cancel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QProgressBar

from latticescope.operators import Cancelled, Parameter
from latticescope_app.shell.export.clips import write_clip
from latticescope_app.shell.export.figures import write_figure
from latticescope_app.shell.export.formats import (
    CLIPS,
    FIGURES,
    SECONDS,
    SIDES,
    VIEWS,
    check_format,
    check_size,
)
from latticescope_app.shell.export.motions import Motion, Stages, Sweep, can_step, sliders_of
from latticescope_app.shell.export.shot import Shot, extent_of, lay_out
from latticescope_app.shell.snapshot import settle_or_raise, twin_of
from latticescope_app.shell.window import Window
from latticescope_app.views.controls import Choice, Dropdown, button, column, holding, label, row
from latticescope_app.views.theme import PADDING

Write = Callable[[Path, bool], None]  # to a path, and whether it may replace a file

_COPIED_SCALE = 2
_WIDTH = Parameter(
    name="The width", label="Width", unit="px", low=SIDES[0], high=SIDES[-1], scale="integer", default=1000, help=""
)  # fmt: skip
_LENGTH = Parameter(
    name="The length", label="Length", unit="s", low=SECONDS[0], high=SECONDS[1], scale="linear", default=4, help=""
)  # fmt: skip


def copy_picture(window: Window) -> None:
    shot = Shot.of(window, "picture", _COPIED_SCALE * extent_of(window, "picture").width())
    with shot.focused(shot.scale):
        pixels = shot.pixels()
    image = QImage(pixels.data, *shot.size.toTuple(), QImage.Format.Format_RGBX8888)
    QGuiApplication.clipboard().setImage(image.convertToFormat(QImage.Format.Format_RGB32))
    window.status.say("Copied the picture")


class ExportDialog(QDialog):
    """Each window has one of each kind, which remembers its choices. It is modal, so the page stays as it is."""

    noun: str
    formats: Mapping[str, str]
    usual_scale: float

    def __init__(self, window: Window) -> None:
        super().__init__(window, modal=True)
        self.setWindowTitle(f"Export {self.noun}")
        self._window, self._is_running, self._is_cancelled = window, False, False
        self.view, self.suffix, self._scale = "both", next(iter(self.formats)), self.usual_scale
        self.views = Choice({name.title(): tip for name, tip in VIEWS.items()}, self._choose_view)
        self.kinds = Choice({each[1:].upper(): tip for each, tip in self.formats.items()}, self._choose_format)
        self.pixels, self._height = _field("Width in pixels"), label(role="muted")
        self.pixels.textEdited.connect(self._follow_width)
        self.form = QFormLayout(verticalSpacing=8, horizontalSpacing=PADDING)
        self.form.addRow("View", self.views)
        self.form.addRow("Format", self.kinds)
        self.form.addRow("Width", row(self.pixels, self._height, None))
        self.message, self.bar = label(role="note", wraps=True), QProgressBar(textVisible=False, maximum=1000)
        self.message.setMinimumHeight(32)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.bar.setAccessibleName("Progress")
        self.cancel, self.start = button("Cancel", self.reject), button("Export…", self._export, "primary")
        self._options = holding(self.form)
        layout = column(self._options, self.message, self.bar, row(None, self.cancel, self.start), spacing=PADDING)
        layout.setContentsMargins(*[PADDING + 4] * 4)
        self.setLayout(layout)
        self.start.setDefault(True)
        self.setMinimumWidth(420)
        self.bar.hide()

    def ask(self) -> None:
        self._refresh()
        self.show()
        self.start.setFocus()

    def prepared(self, shot: Shot) -> Write:
        """Check the choices, and give what writes them."""
        raise NotImplementedError

    def reject(self) -> None:
        self._is_cancelled = True
        if not self._is_running:
            super().reject()

    def _choose_view(self, name: str) -> None:
        self.view = name.lower()
        self._refresh()

    def _choose_format(self, name: str) -> None:
        self.suffix = f".{name.lower()}"
        self._refresh()

    def _refresh(self) -> None:
        self.views.show_value(self.view.title())
        self.kinds.show_value(self.suffix[1:].upper())
        self.pixels.setText(str(round(self._scale * extent_of(self._window, self.view).width())))
        self._follow_width()

    def _follow_width(self) -> None:
        self.message.setText(f"{VIEWS[self.view]} {self.formats[self.suffix]}")
        try:
            shot = self._shot()
        except ValueError:  # it may be half typed
            return self._height.clear()
        self._scale = shot.size.width() / shot.extent.width()
        return self._height.setText(f"× {shot.size.height()} pixels")

    def _shot(self) -> Shot:
        return Shot.of(self._window, self.view, int(_WIDTH.parse(self.pixels.text())))

    def _export(self) -> None:
        try:
            check_format(self.suffix)
            check_size(self.suffix, *(shot := self._shot()).size.toTuple())
            write = self.prepared(shot)
            if path := self._choose_path():
                with self._running():
                    write(path, path.exists())
                self._window.status.say(f"Exported {path.name}")
                self.accept()
        except Cancelled:
            self.message.setText("Cancelled. Nothing was written.")
        except (ValueError, OSError, MemoryError) as error:
            self.message.setText(str(error) or "Out of memory.")

    def _choose_path(self) -> Path | None:
        filing, session = self._window.filing, self._window.session
        name = f"{Path(session.page.source.label).stem}-{session.workspace.name}{self.suffix}"
        kinds: dict[str, Sequence[str]] = {self.suffix[1:].upper(): [self.suffix]}
        return filing.places.choose_target(self.windowTitle(), filing.places.folder / name, kinds)

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._is_cancelled = False
        self._show_running(True)
        self.progress("Preparing", 0)
        QCoreApplication.processEvents()  # so that it shows, and the file dialog leaves no hole
        try:
            yield
        finally:
            self._show_running(False)

    def _show_running(self, is_running: bool) -> None:
        self._is_running = is_running
        for each in self._options, self.start:
            each.setEnabled(not is_running)
        self.bar.setVisible(is_running)
        self.bar.reset()
        (self.cancel if is_running else self.start).setFocus()

    def progress(self, step: str, fraction: float) -> None:
        if self._is_cancelled:
            raise Cancelled
        self.message.setText(step)
        self.bar.setValue(round(fraction * self.bar.maximum()))


class FigureDialog(ExportDialog):
    noun, formats, usual_scale = "figure", FIGURES, 2

    def prepared(self, shot: Shot) -> Write:
        return lambda path, overwrite: write_figure(shot, path, self.progress, overwrite=overwrite)


class ClipDialog(ExportDialog):
    noun, formats, usual_scale = "clip", CLIPS, 1

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._offered: list[Parameter | None] = []  # None is the stages
        self.motions, self.first, self.last = Dropdown("What moves"), _field("From"), _field("To")
        self.seconds = _field("Length in seconds")
        self.seconds.setPlaceholderText("Auto")
        self._ends = holding(row(self.first, label("to"), self.last, None))
        self.form.addRow("Length", row(self.seconds, label("seconds", "muted"), None))
        self.form.addRow("Motion", self.motions)
        self.form.addRow("From", self._ends)
        self.motions.currentIndexChanged.connect(self._show_ends)
        for before, after in pairwise([self.pixels, self.seconds, self.motions, self.first, self.last, self.cancel]):
            self.setTabOrder(before, after)
        self.setTabOrder(self.cancel, self.start)

    def ask(self) -> None:
        offered = [*[None] * can_step(self._window), *sliders_of(self._window)]
        if offered != self._offered:
            self._offered = offered
            self.motions.clear()
            self.motions.addItems([f"Sweep {_title(each)}" if each else "Play the stages" for each in offered])
        self._show_ends(keeps=True)
        if offered:
            return super().ask()
        return self._window.session.complain("This view has no stages and no sliders to make a clip of.")

    @property
    def _swept(self) -> Parameter | None:
        return self._offered[self.motions.currentIndex()] if self.motions.count() else None

    def _show_ends(self, *_: object, keeps: bool = False) -> None:
        self.form.setRowVisible(self._ends, bool(swept := self._swept))
        if swept and not keeps:
            self.first.setText(f"{swept.low:g} {swept.unit}".rstrip())
            self.last.setText(f"{swept.high:g} {swept.unit}".rstrip())

    def prepared(self, shot: Shot) -> Write:
        seconds = _LENGTH.parse(self.seconds.text()) if self.seconds.text().strip() else None
        motion: Motion = Stages()
        if swept := self._swept:
            named = replace(swept, name=swept.label)
            motion = Sweep(swept.name, named.parse(self.first.text()), named.parse(self.last.text()))

        def write(path: Path, overwrite: bool) -> None:
            with twin_of(self._window) as twin:
                settle_or_raise(twin, lambda: self.progress("Preparing", 0))
                lay_out(twin, shot.view, shot.extent)
                write_clip(
                    replace(shot, window=twin), motion, path, self.progress, seconds=seconds, overwrite=overwrite
                )

        return write


def _title(parameter: Parameter) -> str:
    return f"{parameter.label} {parameter.symbol}".rstrip()


def _field(name: str) -> QLineEdit:
    field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
    field.setAccessibleName(name)
    field.setFixedWidth(84)
    return field
