"""What the Methods workspace computes."""

import csv
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import gauss_transform, io
from latticescope.gauss.costs import cheapest
from latticescope.gauss.method import USUAL_EFFORT
from latticescope.gauss.points import Points
from latticescope.gauss.race import warm_up
from latticescope.operators import Operator, Probe, Stages, resolve
from latticescope_app.document.page import Page, Source
from latticescope_app.document.workspace import Input, Outcome, Workspace
from latticescope_app.workspaces.methods import settings
from latticescope_app.workspaces.methods.comparison import Comparison, all_weights, compare
from latticescope_app.workspaces.methods.measuring import MAPS
from latticescope_app.workspaces.methods.scatter import SAMPLES, SIZE, Scatter, load_scatter
from latticescope_app.workspaces.methods.winners import CELLS

_FIRST_PROBE = SIZE * [0.66, 0.55]


@dataclass(frozen=True, eq=False, kw_only=True)
class Compared(Outcome):
    comparison: Comparison | None  # the map needs none


@dataclass(frozen=True, eq=False)
class Explanation:
    comparison: Comparison
    index: int
    weights: dict[str, np.ndarray]  # (n,) by method


def _filter(given: Scatter, *, sigma: float, effort: int) -> np.ndarray:
    return gauss_transform(given.places / sigma, given.values, effort=effort)


def _probe(given: Scatter, index: int, *, sigma: float, effort: int) -> Probe:
    points = Points(given.places / sigma)
    return Probe.from_response(index, cheapest(points, 1, effort).weights()[index], points.given[index], ("x", "y"))


class MethodsWorkspace(Workspace):
    name, title, place = "methods", "Methods", 3
    operator = Operator(name="gauss_transform", parameters=settings.PARAMETERS, run=_filter, probe=_probe)
    samples = SAMPLES
    suffixes = (*io.IMAGE_SUFFIXES, *io.CLOUD_SUFFIXES)
    export_suffixes, export_tag = (".csv",), "methods"
    default_view: ClassVar = settings.DEFAULT_VIEW
    choices = settings.CHOICES
    framing = ()
    is_aside = True

    def load(self, source: Source) -> Scatter:
        return load_scatter(source)

    def prepare(self, given: Scatter) -> None:
        """Read the maps, and load the kernels, whose first call would count as a method's time."""
        _ = MAPS.shipped, MAPS.own
        compare(given, settings.SIGMA.default, USUAL_EFFORT)

    def new_page(self, given: Scatter, previous: Page | None) -> Page:
        return Page(
            given.source,
            previous.parameters if previous else resolve(settings.PARAMETERS, {}),
            probe=int(np.linalg.norm(given.places - _FIRST_PROBE, axis=1).argmin()),
            view=previous.view if previous else self.default_view,
        )

    def reopened(self, page: Page, given: Input) -> Page:
        page = super().reopened(page, given)
        is_square = tuple(page.view["cell"]) in CELLS
        return page if is_square else replace(page, view={**page.view, "cell": self.default_view["cell"]})

    def sliders_in_use(self, page: Page, given: Scatter) -> Collection[str]:
        return () if shows_map(page) else page.parameters

    def wanted(self, page: Page) -> object:
        return page.view["run"] if shows_map(page) else (page.source, page.parameters)

    def compute(self, page: Page, given: Scatter, stages: Stages) -> Compared:
        if shows_map(page):
            return Compared(page=page, facts=(), comparison=None)
        comparison = compare(given, page.parameters["sigma"], int(page.parameters["effort"]))
        return Compared(page=page, facts=(f"auto takes {comparison.chosen}",), comparison=comparison)

    def assess(self, outcome: Compared, given: Scatter, stages: Stages) -> str:
        """The races run here, where any other request stops them. It would spoil their times."""
        if outcome.comparison is None:
            MAPS.measure_if_asked()
        return ""

    def explain(self, outcome: Compared, given: Scatter, index: int, stages: Stages) -> Explanation | None:
        if (comparison := outcome.comparison) is None:
            return None
        weights = stages.run(all_weights, comparison)
        stages.forget(lambda each: isinstance(each, Comparison) and each is not comparison)
        return Explanation(comparison, index, {name: each[index] for name, each in weights.items()})

    def export(self, page: Page, given: Scatter, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """Every race of the map in view, or else each point's result by every method."""
        with io.replacing(path, overwrite=overwrite) as temporary, temporary.open("w", newline="") as file:
            csv.writer(file).writerows(_races(page) if shows_map(page) else self._results(page, given, stages))

    def _results(self, page: Page, given: Scatter, stages: Stages) -> Iterator[list[Any]]:
        comparison = self.compute(page, given, stages).comparison
        assert comparison is not None
        results = [entry.result for entry in comparison.entries.values()]
        yield ["p0", "p1", "value", "float64", *comparison.entries]
        for row in np.column_stack([comparison.positions, given.values, comparison.true_result, *results]):
            yield [f"{number:.9g}" for number in row]

    def rehearse(self) -> None:
        warm_up()
        given, stages = self.load(Source(sample=SAMPLES[0])), Stages()
        self.explain(self.compute(self.new_page(given, None), given, stages), given, 0, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.methods.panel import MethodsPanel

        return MethodsPanel


def shows_map(page: Page) -> bool:
    return page.view["topic"] == "Winner map"


def _races(page: Page) -> Iterator[list[Any]]:
    shown = MAPS.named(page.view["map"])
    yield ["d", "sigma_space", "method", "state", "seconds", "decibels", "effort", "hardware"]
    for cell in sorted(shown.races):
        yield from ([*cell, *finish, shown.hardware] for finish in shown.races[cell])
