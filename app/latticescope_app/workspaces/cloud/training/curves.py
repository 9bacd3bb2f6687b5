"""A training's loss and validation scores, step by step."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from latticescope.torch import Progress
from latticescope_app.views.controls import row
from latticescope_app.views.figures import LINE, Heading, Sheet
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import Curve, Plot, ticks_over
from latticescope_app.views.theme import Theme

_MOST_DRAWN = 300  # beyond it, steps are drawn as the means of runs
_PLOT_PX = 180


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[str, Curve] = {}
        self._losses, self._scores = Notes(), Notes()
        self._sheets = Sheet(Heading(""), [self._losses]), Sheet(Heading(""), [self._scores])
        self.setLayout(row(*self._sheets, spacing=0))
        self.setMinimumHeight(_PLOT_PX + 10 * LINE)
        self.show_history([], 1000)

    def show_theme(self, theme: Theme) -> None:
        for sheet in self._sheets:
            sheet.show_theme(theme)

    def show_history(self, history: Sequence[Progress], steps: int) -> None:
        scored = [each for each in history if each.iou is not None]
        losses = np.array([(each.step, each.loss) for each in history if np.isfinite(each.loss)]).reshape(-1, 2)
        if (run := -(-len(losses) // _MOST_DRAWN)) > 1:
            losses = losses[len(losses) % run :].reshape(-1, run, 2).mean(axis=1)
        self.curves = {}
        loss = self._curve("loss" if run < 2 else f"loss, the mean of {run} steps", losses, "accent")
        miou = self._curve("mIoU", np.array([(each.step, each.miou) for each in scored]), "weight")
        accuracy = self._curve("accuracy", np.array([(each.step, each.accuracy) for each in scored]), "muted")
        across = ticks_over(0, max(steps, 4))
        plot = Plot(loss, across, ticks_over(0, losses[:, 1].max(initial=0) or 1))
        self._losses.rewrite(lambda notes: plot.add_to(notes, _PLOT_PX))

        def write_scores(notes: Notes) -> None:
            Plot(miou + accuracy, across, ticks_over(0, 1)).add_to(notes, _PLOT_PX)
            if scored:
                notes.section("IoU of each class", f"at step {scored[-1].step:,}")
                for name, iou in (scored[-1].iou or {}).items():
                    _add_bar(notes, name, iou)

        self._scores.rewrite(write_scores)
        self._sheets[0].show_heading("Loss", f"{history[-1].loss:.3f}" if history else "", "At each step of training")
        self._sheets[1].show_heading("mIoU", f"{scored[-1].miou:.3f}" if scored else "", "On the held-out data")

    def _curve(self, name: str, points: np.ndarray, colour: str) -> list[Curve]:
        """None until it has a point."""
        if not len(points):
            return []
        self.curves[name] = Curve(name, points[:, 0], points[:, 1], colour, marked=-1)
        return [self.curves[name]]


def _add_bar(notes: Notes, name: str, share: float) -> None:
    def draw(painter: QPainter, area: QRectF) -> None:
        notes.write(area.adjusted(0, 0, 110 - area.width(), 0), name)
        notes.bar(area.adjusted(116, 0, 0, 0), share, notes.theme["weight"])

    notes.add(LINE, draw, 0)
