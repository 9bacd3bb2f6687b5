"""What the Lattice workspace computes."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import Lattice, io
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.lattice.steps import steps_of
from latticescope.operators import Operator, Probe, Stages, resolve
from latticescope_app.document.page import Page, Source
from latticescope_app.document.workspace import Workspace
from latticescope_app.workspaces.lattice import settings, studies
from latticescope_app.workspaces.lattice.signals import SAMPLES, Signal, Signals, load_signals
from latticescope_app.workspaces.lattice.studies import Study

_WIDTHS = ("sigma_space", "sigma_value")
_CANDIDATES = 80
_IN_FRONT = -0.3, -0.55  # of the origin, from the first camera


def _positions(signal: Signal, parameters: Any) -> np.ndarray:
    return signal.positions(*(parameters[name] for name in _WIDTHS))


def _filter(signal: Signal, **parameters: float) -> np.ndarray:
    return Lattice(_positions(signal, parameters)).filter(signal.values)


def _probe(signal: Signal, index: int, **parameters: float) -> Probe:
    positions = _positions(signal, parameters)
    axes = ("x", "value" if signal.is_line else "y")
    return Probe.from_response(index, Lattice(positions).weights_of(index), positions[index], axes)


class LatticeWorkspace(Workspace):
    name, title, place = "lattice", "Lattice", 1
    operator = Operator(name="signal", parameters=settings.PARAMETERS, run=_filter, probe=_probe)
    samples = SAMPLES
    suffixes = (*io.IMAGE_SUFFIXES, *io.CLOUD_SUFFIXES)
    export_suffixes, export_tag = (".csv",), "signal"
    default_view: ClassVar = settings.DEFAULT_VIEW
    choices = settings.CHOICES
    framing = tuple(settings.FRAMING)
    sliders = settings.SLIDERS
    is_aside = True

    def load(self, source: Source) -> Signals:
        return load_signals(source)

    def prepare(self, given: Signals) -> None:
        """Load the kernels that the window calls itself, for one point at a time."""
        steps_of([0, 0])
        for coordinate in 0, settings.FURTHEST_SIGMAS:  # float32 and float64
            studies.kernel(coordinate, coordinate)

    def new_page(self, given: Signals, previous: Page | None) -> Page:
        parameters = {**(previous.parameters if previous else resolve(settings.PARAMETERS, {})), "free": 0}
        if previous is None or parameters["sigma_space"] == _usual_sigma(previous.source):
            parameters["sigma_space"] = _usual_sigma(given.source)
        view = {**(previous.view if previous else self.default_view), **settings.FRAMING}
        positions = _positions(given.signal(given.row_at(parameters["row"])), parameters)
        return Page(given.source, parameters, probe=_telling_sample(positions), view=view)

    def sliders_in_use(self, page: Page, given: Signals) -> Collection[str]:
        topic, signal = page.view["topic"], given.signal(0)
        if topic in ("Basis", "Kernel"):
            return ()
        in_space = topic == "Embedding" and page.view["space"] == "d = 3"
        uses = {
            "sigma_space": True,
            "sigma_value": signal.is_line or in_space or topic == "Any d",
            "dimensions": topic == "Any d",
            "reach": topic == "Convolution",
            "row": len(given.values) > 1,
            "cut": in_space,
        }
        return [name for name, is_used in uses.items() if is_used]

    def wanted(self, page: Page) -> object:
        """Moving the point needs no worker."""
        used = *settings.SLIDERS, *settings.TAPS
        return page.source, page.view["topic"], page.view["onto"], [page.parameters[each.name] for each in used]

    def compute(self, page: Page, given: Signals, stages: Stages) -> Study:
        signal = stages.run(Signals.signal, given, given.row_at(page.parameters["row"]))
        positions = stages.run(Signal.positions, signal, *(page.parameters[name] for name in _WIDTHS), MAX_DIMENSIONS)
        findings, facts = _findings(page, signal, positions, stages)
        return Study(page=page, facts=facts, signal=signal, positions=positions, findings=findings)

    def explain(self, outcome: Study, given: Signals, index: int, stages: Stages) -> Probe:
        return self.operator.probe(outcome.signal, index, **outcome.page.parameters)

    def export(self, page: Page, given: Signals, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """A row for each output: its position in σ, its value if it is a sample, and its result."""
        with io.replacing(path, overwrite=overwrite) as temporary:
            columns = _columns(self.compute(page, given, stages))
            table = np.column_stack(list(columns.values()))
            np.savetxt(temporary, table, "%.9g", ",", header=",".join(columns), comments="")

    def rehearse(self) -> None:
        given, stages = self.load(Source(sample="curve")), Stages()
        self.prepare(given)
        first = self.new_page(given, None)
        for topic in settings.CHOICES["topic"]:
            for sigma in 0.1, 1e-7:  # float32 and float64
                parameters = {**first.parameters, "sigma_value": sigma}
                page = replace(first, parameters=parameters, view={**first.view, "topic": topic})
                self.explain(self.compute(page, given, stages), given, 0, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.lattice.panel import LatticePanel

        return LatticePanel


def _usual_sigma(source: Source) -> float:
    """σs, unless the user has chosen another. A face needs a finer lattice than a line does."""
    return 3 if source.sample == "portrait" else settings.SLIDERS[0].default


def _columns(study: Study) -> dict[str, np.ndarray]:
    page, values = study.page, {"value": study.signal.values}
    positions = study.positions[:, : int(page.parameters["dimensions"]) if page.view["topic"] == "Any d" else 2]
    if isinstance(study.findings, studies.Convolved):
        positions, result = study.findings.outputs, study.findings.result
        values = values if page.view["onto"] == "Samples" else {}
    else:
        result = Lattice(positions).filter(study.signal.values)
    return {f"p{axis}": column for axis, column in enumerate(positions.T)} | values | {"result": result}


def _telling_sample(positions: np.ndarray) -> int:
    """One just in front of the axes, that lies well inside its triangle and needs mending."""
    distances = np.linalg.norm(positions - _IN_FRONT, axis=1)

    def merit(sample: int) -> float:
        steps = steps_of(positions[sample])
        return 8 * min(steps.weights.min(), 0.15) + abs(steps.excess) + 0.2 * steps.excess - 2 * distances[sample]

    return max(np.argsort(distances)[:_CANDIDATES].tolist(), key=merit)


def _findings(page: Page, signal: Signal, positions: np.ndarray, stages: Stages) -> tuple[Any, tuple[str, ...]]:
    """What the topic in view needs, and its facts for the status bar."""
    parameters = page.parameters
    match page.view["topic"]:
        case "Signal":
            filtered = stages.run(studies.filtered, positions, signal.values)
            return filtered, (f"{len(filtered.trace.grid.vertices):,} vertices", studies.decibels(filtered.quality))
        case "Any d":
            dimensions, counts = int(parameters["dimensions"]), stages.run(studies.vertices_by_dimensions, positions)
            census = studies.census(positions[:, :dimensions], signal.values, counts)
            return census, (f"{counts[dimensions - 1]:,} vertices", studies.decibels(census.quality))
        case "Convolution":
            layer, outputs = stages.run(studies.layer_of, positions, parameters["reach"], page.view["onto"])
            weights = np.array([parameters[each.name] for each in settings.taps_within(parameters["reach"])])
            facts = f"{len(layer.grid.vertices):,} vertices", f"{len(weights)} taps"
            return studies.convolved(layer, outputs, signal.values, weights), facts
    return None, ()
