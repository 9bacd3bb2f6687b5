"""Recipes side by side: their accuracy and time, and what a kernel costs at prediction."""

from functools import partial
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope.coding.trials import Trial
from latticescope_app.views.notes import Notes
from latticescope_app.views.plot import ticks_over
from latticescope_app.workspaces.coding.drawing import Axes, Drawing, Spot, cut, grid
from latticescope_app.workspaces.coding.settings import CODINGS, METHODS, POOLINGS
from latticescope_app.workspaces.coding.studies.classifier import Compared, Timed
from latticescope_app.workspaces.coding.topics.topic import Topic


class CompareTopic(Topic):
    findings: Compared
    title, hint = "Accuracy and time", "Click a point to train that classifier."
    caption = (
        "<b>Which code, which pooling, and how many atoms?</b> Each point is a classifier, trained on the same images "
        "and scored on the same held-out ones."
    )

    def _series(self, name: str, pooling: str) -> list[Trial]:
        own = [each for each in self.findings.trials if each.recipe.coding == METHODS[name]]
        return [each for each in own if (each.recipe.pooling == "average") == (pooling == "Average")]

    def draw(self, drawing: Drawing) -> None:
        upper, lower = cut(drawing.area, top=0.52 * drawing.area.height())
        percents = [100 * each.accuracy for each in self.findings.trials]
        ticks = ticks_over(min(min(percents), max(percents) - 5), max(percents))
        up = min(*ticks, *percents), max(*ticks, *percents)
        sizes = [each.recipe.atoms for each in self._series("VQ", "Max")]
        for pooling, cell in zip(POOLINGS, grid(upper, 2), strict=True):
            pane = drawing.card(cell, f"{pooling} pooling", "% right, by atoms")
            axes = Axes(pane.adjusted(36, 14, -22, -26), (0, len(sizes) - 1), up)
            axes.rule(drawing, {place: f"{size:,}" for place, size in enumerate(sizes)}, ticks)
            for name in CODINGS:
                self._draw_series(drawing, name, pooling, partial(axes, np.arange(len(sizes))))
        pane = drawing.card(lower, "Against time", "% right, by ms to code an image; dashed is the average")
        times = ticks_over(0, 1e3 * max(each.coding_seconds for each in self.findings.trials) + 1e-6)
        axes = Axes(pane.adjusted(36, 14, -92, -26), (0, 1.1 * max(times)), up)
        axes.rule(drawing, times, ticks)
        for name, pooling in product(CODINGS, POOLINGS):
            milliseconds = np.array([1e3 * each.coding_seconds for each in self._series(name, pooling)])
            self._draw_series(drawing, name, pooling, partial(axes, milliseconds))
        for place, name in enumerate(CODINGS):
            drawing.write(
                QRectF(pane.right() - 66, pane.top() + 10 + 18 * place, 60, 16), name, drawing.hue(name), bold=True
            )

    def _draw_series(self, drawing: Drawing, name: str, pooling: str, place_of: partial) -> None:
        trials = self._series(name, pooling)
        places = place_of(np.array([100 * each.accuracy for each in trials]))
        drawing.curve(places, drawing.hue(name), 1.5, dashed=pooling == "Average")
        for trial, place in zip(trials, places, strict=True):
            drawing.circle(place, 3.5, drawing.hue(name) if pooling == "Max" else "plane", drawing.hue(name))
            tip = f"{name}, {pooling.lower()} pooling, {trial.recipe.atoms:,} atoms: {trial.accuracy:.1%}"
            drawing.spots.append(
                Spot(QRectF(place[0] - 6, place[1] - 6, 12, 12), partial(self._adopt, name, pooling, trial), tip=tip)
            )

    def _adopt(self, name: str, pooling: str, trial: Trial, place: QPointF) -> None:
        page = self.editor.page
        view = {**page.view, "coding": name, "pooling": pooling, "report": "Confusion"}
        self.editor.edit(f"Choose {name}", view=view, parameters={**page.parameters, "atoms": trial.recipe.atoms})

    def explain(self, notes: Notes) -> None:
        for place, trial in enumerate(self._series("VQ", "Max")):
            notes.section(f"{trial.recipe.atoms:,} atoms")
            notes.header("average", "max", "ms to code")
            for name in CODINGS:
                trials = [self._series(name, pooling)[place] for pooling in POOLINGS]
                figures = [f"{each.accuracy:.1%}" for each in trials]
                notes.cells(name, [*figures, f"{1e3 * trials[0].coding_seconds:.2f}"], boxed=False)
        count = len(self.findings.images.held_out.images)
        notes.text(
            f"On {count:,} held-out images, differences under about {100 / np.sqrt(count):.0f} points may be chance."
        )
        notes.text("Times are measured here, for one image on one thread.")


class SpeedTopic(Topic):
    findings: Timed
    title, hint = "The time to predict", "Measured on this computer."
    caption = (
        "<b>A linear SVM costs the same however much it has learnt.</b> Its support vectors collapse into one vector "
        "for each class. A kernel SVM must meet every one of them, for every image."
    )

    def draw(self, drawing: Drawing) -> None:
        timings = self.findings.timings
        pane = drawing.card(drawing.area, self.findings.images.name, "µs to score an image, by training images")
        slowest, sizes = (
            max(1e6 * each.seconds for own in timings.values() for each in own),
            [each.training_images for each in timings["linear"]],
        )
        ticks = ticks_over(0, slowest)
        axes = Axes(pane.adjusted(48, 20, -28, -30), (0, sizes[-1]), (0, max(*ticks, slowest)))
        axes.rule(drawing, {size: f"{size:,}" for size in sizes}, ticks)
        for (kernel, own), colour in zip(timings.items(), ("accent", "positive"), strict=True):
            places = axes(np.array(sizes), np.array([1e6 * each.seconds for each in own]))
            drawing.curve(places, colour, 2)
            drawing.dots(places, colour, 8)
            drawing.label(places[-1], kernel, colour, away=[-1, -1])

    def explain(self, notes: Notes) -> None:
        formulas = (
            "<i>w</i>·<i>z</i> + <i>b</i>, with <i>w</i> = Σ <i>a<sub>i</sub> z<sub>i</sub></i>",
            "Σ <i>a<sub>i</sub></i> κ(<i>z</i>, <i>z<sub>i</sub></i>) + <i>b</i>",
        )
        for (kernel, timings), formula in zip(self.findings.timings.items(), formulas, strict=True):
            notes.section(kernel.capitalize(), formula)
            notes.header("images", "vectors", "µs")
            for each in timings:
                notes.cells(
                    "", [f"{each.training_images:,}", f"{each.vectors:,}", f"{1e6 * each.seconds:,.1f}"], boxed=False
                )
        notes.text(
            "This is the time from an image's pyramid to its scores. Describing and coding it cost the same for both. "
            "VQ needs the kernel to do well, whereas sparse coding and LLC do well with a linear SVM."
        )
