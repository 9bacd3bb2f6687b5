"""The Segment workspace in the window."""

from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from latticescope_app.document.page import Page
from latticescope_app.document.strokes import pixels_along
from latticescope_app.views.controls import Choice, button, row
from latticescope_app.views.keys import bind
from latticescope_app.views.legend import Legend
from latticescope_app.views.panel import Editor
from latticescope_app.views.picture import Picture
from latticescope_app.views.strips import Player, icon_button, lay_strips
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.segment.canvas import SegmentView
from latticescope_app.workspaces.segment.classes import Key, chosen_class
from latticescope_app.workspaces.segment.controls import ExportControls, ReadingControls
from latticescope_app.workspaces.segment.explanation import PixelExplanation
from latticescope_app.workspaces.segment.outcome import Segmented
from latticescope_app.workspaces.segment.painting import BRUSH_RADII, Painting
from latticescope_app.workspaces.segment.settings import LAST_STEP, OUTPUT, TRUTH, VIEWS, step_of
from latticescope_app.workspaces.segment.sheet import SegmentSheet
from latticescope_app.workspaces.segment.workspace import Photo

_STEP_MS = 450
_ERASER = QColor(255, 255, 255, 150)


class SegmentPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._key = editor, Key({}, {})
        self._shape: tuple[int, ...] = ()
        self._explanation: PixelExplanation | None = None
        self._click = "Click"  # that pins the probe
        self.canvas, self.sheet = SegmentView(), SegmentSheet()
        self.reading, self.painting, self.controls = ReadingControls(editor), Painting(editor), ExportControls(editor)
        self.middle = self.reading, self.painting
        self.views = Choice(VIEWS, lambda name: editor.look(show=name, cell=[0, 0, 0]))
        self.back = icon_button("back", "One iteration back (←)", lambda: self._step_by(-1))
        self.next = icon_button("next", "One iteration on (→)", lambda: self._step_by(1))
        self.step = button("", lambda: editor.look(step=LAST_STEP))
        self.step.setToolTip("Go to the last iteration")
        self.player = Player(self.canvas, _STEP_MS, self._play_on)
        self.player.button.setToolTip("Play the iterations")
        self.player.button.setAccessibleName("Play the iterations")
        lay_strips(self.canvas, row(self.views), row(self.player.button, self.back, self.step, self.next, spacing=2))
        for key, what, change in ("Left", "One iteration back", -1), ("Right", "One iteration on", 1):
            bind(self.canvas, key, what, partial(self._step_by, change), needs_focus=True)
        self.canvas.stroked.connect(self._paint)
        self.sheet.cell_clicked.connect(self._choose_cell)

    def show_input(self, given: Photo) -> None:
        self._shape = given.image.shape
        self.canvas.show_original(given.image, given.picture, "")
        self.canvas.show_labels(given.picture, None, "")

    def show_page(self, page: Page) -> None:
        step, last = step_of(page), page.parameters["iterations"]
        self.canvas.show_view({**page.view, "compare": "Result"})
        self.views.show_value(page.view["show"])
        self.views.buttons["Truth"].setEnabled(TRUTH in page.attachments)
        self.step.setText(f"Iteration {step} of {last:.0f}")
        self.back.setEnabled(step > 0)
        self.next.setEnabled(step < last)
        self.reading.show_page(page)
        self.controls.show_page(page)
        self.painting.setVisible(OUTPUT not in page.attachments)
        self.painting.show_page(page, self._key)
        self.canvas.show_brush(min(max(page.view["brush"], BRUSH_RADII[0]), BRUSH_RADII[-1]), self._ink(page))
        self._click = "Right-click" if self._ink(page) else "Click"
        self._show_pixel()

    def show_outcome(self, outcome: Segmented) -> None:
        page, solution, self._key = outcome.page, outcome.solution, outcome.key
        is_bare = OUTPUT not in page.attachments and page.strokes.class_count < 2
        hint = "Paint at least two classes, or open a network's output" if is_bare else ""
        if (output := page.attachments.get(OUTPUT)) and output.sample:
            hint = "This output is generated from the truth, with blur and noise"
        self.canvas.show_labels(outcome.picture, Legend(**vars(outcome.legend)) if outcome.legend else None, hint)
        self.sheet.show_outcome(outcome)
        if not outcome.is_draft:
            self.reading.show_reading(page, solution.reading if solution else None)
            self.controls.show_classes(solution.labels if solution else np.zeros(0), outcome.key)
        self.show_page(self._editor.page)
        if outcome.trouble and outcome.energies is None:
            self._editor.complain(outcome.trouble)

    def show_explanation(self, explanation: PixelExplanation | None) -> None:
        self._explanation = explanation
        if explanation is None:
            self.canvas.show_probe(None)
        else:
            glow = Picture([explanation.glow[..., None]], 1)
            self.canvas.show_probe(explanation.pixel, explanation.radius, glow, explanation.corner)
        self._show_pixel()

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)
        self.reading.confidence.show_hue(theme["accent"])

    def _show_pixel(self) -> None:
        pinned = self._explanation is not None and self._editor.page.probe is not None
        self.sheet.show_pixel(self._explanation, pinned=pinned, click=self._click)

    def _ink(self, page: Page) -> QColor | None:
        """The colour of the tool in hand, if it paints."""
        if OUTPUT in page.attachments or page.view["tool"] == "Probe":
            return None
        chosen = chosen_class(page.classes, page.view["chosen"])
        return QColor(*self._key.colour_of(chosen.code)) if chosen and page.view["tool"] == "Brush" else _ERASER

    def _paint(self, line: np.ndarray, radius: float) -> None:
        page = self._editor.page
        chosen = chosen_class(page.classes, page.view["chosen"])
        number = chosen.number if chosen and page.view["tool"] == "Brush" else 0
        strokes = page.strokes.painted(pixels_along(line, radius, self._shape), number)
        if strokes == page.strokes:
            self.canvas.forget_line()
        self._editor.pin(None)  # its circle would hide what the stroke does
        self._editor.edit("Paint" if number else "Erase", strokes=strokes)

    def _step_by(self, change: int) -> None:
        page = self._editor.page
        step = max(step_of(page) + change, 0)
        self._editor.look(step=step if step < page.parameters["iterations"] else LAST_STEP)

    def _play_on(self) -> bool:
        """From the last iteration, it begins again."""
        if step_of(page := self._editor.page) == page.parameters["iterations"]:
            self._editor.look(step=0)
        else:
            self._step_by(1)
        return bool(step_of(self._editor.page) < page.parameters["iterations"])

    def _choose_cell(self, true: int, predicted: int) -> None:
        """A second click lets it go."""
        cell = [1, true, predicted]
        self._editor.pin(None)
        self._editor.look(cell=[0, 0, 0] if self._editor.page.view["cell"] == cell else cell)
