"""What the Cloud workspace computes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from latticescope import Cloud, Lattice, io, knn
from latticescope.backend.devices import Device
from latticescope.operators import Stages, resolve
from latticescope.points.classes import PointClass, codes_of
from latticescope.segment import SEGMENT_CLOUD, SegmentedCloud, geometry_fields
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for, on_best_device
from latticescope_app.document.strokes import Strokes, require_two_classes
from latticescope_app.document.workspace import Input, Outcome, Workspace
from latticescope_app.views.scene import MOST_SHOWN, Scene
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.explanation import PointExplanation, explain_point
from latticescope_app.workspaces.cloud.fields import (
    COLOUR,
    CONFIDENCE,
    GEOMETRY_FIELDS,
    HEIGHT,
    LABELS,
    Colouring,
)

Result = TypeVar("Result")

_FIRST_CODES = (2, 5, 6, 1)  # ground, high vegetation, building, and the rest
_FROM_THE_SENSOR = [0.0, -90.0, 3.8, 0.0, 0.0, 0.0]
# Each sample's first camera, and the place whose nearest point is probed.
_SAMPLE_VIEWS = {
    "town": ([28.0, 42.0, 3.05, 0.0, -0.03, -0.14], [-7.8, 2.8, 11.5]),
    "motorcycle": ([-8.0, 14.0, 1.85, -0.03, -0.2, -0.1], [0.2, 2.23, 0.6]),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan(Input):
    cloud: Cloud

    @cached_property
    def scene(self) -> Scene:
        return Scene.of(self.cloud)

    @cached_property
    def stored_fields(self) -> dict[str, np.ndarray]:
        """Those that vary, and so are worth seeing."""
        stored = self.cloud.fields.items()
        return {fields.stored_name(name): each for name, each in stored if each.ndim == 1 and (each != each[0]).any()}

    @cached_property
    def example(self) -> Page | None:
        """A sample's finished page, but for its parameters."""
        if not (sample := self.source.sample):
            return None
        (strokes, classes), (orbit, place) = io.example_strokes(sample), _SAMPLE_VIEWS[sample]
        probe = int(np.square(self.cloud.xyz - place).sum(1).argmin())
        view = {**CloudWorkspace.default_view, "orbit": orbit}
        return Page(self.source, {}, classes, Strokes.from_dense(strokes), probe, view)

    @property
    def field_names(self) -> list[str]:
        return [
            LABELS,
            CONFIDENCE,
            *[COLOUR] * (self.cloud.rgb is not None),
            HEIGHT,
            *GEOMETRY_FIELDS,
            *self.stored_fields,
        ]

    @property
    def note(self) -> str:
        if len(self.scene.shown) == MOST_SHOWN < self.count:
            return f"Showing {len(self.scene.shown):,} of {self.count:,} points"
        if unplaced := self.count - len(self.scene.shown):
            return f"{unplaced:,} of {self.count:,} points have no position"
        return "Generated scan" if self.source.sample == "town" else ""


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentedScan(Outcome):
    segmentation: SegmentedCloud | None  # None until two classes have strokes
    counts: dict[int, int]  # of points, by class number
    colouring: Colouring | None  # None shows the points' own colours


class CloudWorkspace(Workspace):
    name, title, place = "cloud", "Cloud", 5
    operator = SEGMENT_CLOUD
    samples = tuple(io.CLOUDS)
    suffixes = io.CLOUD_SUFFIXES
    export_suffixes, export_tag = (*io.CLOUD_SUFFIXES, ".npy"), "labelled"
    default_view: ClassVar = {
        "orbit": [20.0, 45.0, 3.8, 0.0, 0.0, 0.0],
        "point_size": 1.0,
        "colour": LABELS,
        "tool": "Orbit",
        "brush": 10.0,
        "chosen": 0,
    }
    framing = ("orbit",)

    def load(self, source: Source) -> Scan:
        cloud = io.CLOUDS[source.sample]() if source.sample else io.read_cloud(source.path)
        if not np.isfinite(cloud.xyz).all(1).any():
            raise ValueError(f"{source.label} has no point with finite coordinates. Export it again.")
        if source.path:
            # Of the coordinates and not the file: strokes still fit a scan whose classes have been written back.
            source = replace(source, digest=hashlib.sha256(cloud.xyz.astype("<f8", copy=False).data).hexdigest())
        return Scan(source=source, count=len(cloud), summary=f"{len(cloud):,} points", cloud=cloud)

    def prepare(self, given: Scan) -> None:
        _ = given.scene, given.stored_fields, given.example

    def new_page(self, given: Scan, previous: Page | None) -> Page:
        parameters = previous.parameters if previous else resolve(SEGMENT_CLOUD.parameters, {})
        if given.example:
            return replace(given.example, parameters=parameters)
        # The next tile of a survey wants the classes of the last.
        classes = previous.classes if previous and previous.source.path else tuple(map(PointClass.asprs, _FIRST_CODES))
        orbit = _FROM_THE_SENSOR if given.scene.faces_a_camera else self.default_view["orbit"]
        return Page(given.source, parameters, classes, view={**self.default_view, "tool": "Brush", "orbit": orbit})

    def wanted(self, page: Page) -> object:
        return super().wanted(page), page.view["colour"], [each.number for each in page.classes]

    def compute(self, page: Page, given: Scan, stages: Stages) -> SegmentedScan:
        segmentation, counts, facts = None, {}, [f"{len(page.strokes):,} points painted"]
        if page.strokes.class_count >= 2:
            segmentation = _segment(page, given, stages)
            counts = {int(each): int(np.count_nonzero(segmentation.labels == each)) for each in segmentation.numbers}
            facts.append(f"{segmentation.vertex_count:,} vertices")
        colouring = _colouring(page, given, segmentation, stages)
        return SegmentedScan(
            page=page, facts=tuple(facts), segmentation=segmentation, counts=counts, colouring=colouring
        )

    def assess(self, outcome: SegmentedScan, given: Scan, stages: Stages) -> str:
        if outcome.segmentation is None:  # measure the geometry while the user decides where to paint
            self.explain(outcome, given, int(given.scene.shown[0]), stages)
        return ""

    def explain(self, outcome: SegmentedScan, given: Scan, index: int, stages: Stages) -> PointExplanation:
        strokes = outcome.page.strokes.dense(given.count)
        probe = _run(SEGMENT_CLOUD.probe, outcome.page, given, stages, strokes, index)
        return explain_point(given.cloud, probe, outcome.segmentation)

    def export(self, page: Page, given: Scan, stages: Stages, path: Path, *, overwrite: bool) -> None:
        io.check_writable(path, overwrite)
        require_two_classes(page.strokes.class_count)
        as_array = path.suffix.lower() == ".npy"
        if not as_array:
            painted = [each.code for each in page.classes if each.number in page.strokes.numbers]
            io.check_cloud_output(path, given.cloud, painted)
        codes = codes_of(_segment(page, given, stages).labels, page.classes)
        if as_array:
            io.write_labels(path, codes, overwrite=overwrite)
        else:
            io.write_cloud(path, given.cloud, classification=codes, overwrite=overwrite)

    def rehearse(self) -> None:
        given, stages = self.load(Source(sample="town")), Stages()
        outcome = self.compute(self.new_page(given, None), given, stages)
        self.explain(outcome, given, 0, stages)
        # A wide scan at a narrow σ needs float64, and perhaps hashed keys.
        for reach in 1, 1e4:
            Lattice(device_for(0).put([[0], [reach]]), keys="hashed").weights_of(0)
        knn(given.cloud.xyz[:99], 2)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.cloud.panel import CloudPanel

        return CloudPanel


def _segment(page: Page, given: Scan, stages: Stages) -> SegmentedCloud:
    return _run(SEGMENT_CLOUD.run, page, given, stages, page.strokes.dense(given.count))


def _run(step: Callable[..., Result], page: Page, given: Scan, stages: Stages, *inputs: object) -> Result:
    def job(device: Device) -> Result:
        return step(given.cloud, *inputs, stages=stages, device=device.NAME, **page.parameters)

    return on_best_device(job, given.count, stages)


def _colouring(page: Page, given: Scan, segmentation: SegmentedCloud | None, stages: Stages) -> Colouring | None:
    name, shown = page.view["colour"], given.scene.shown
    if name == LABELS and segmentation:
        return fields.by_class(name, segmentation.labels[shown], page.classes)
    if name == CONFIDENCE and segmentation:
        return fields.by_value(name, segmentation.confidence[shown])
    if name in given.stored_fields:
        colour = fields.by_code if name == fields.stored_name("classification") else fields.by_value
        return colour(name, given.stored_fields[name][shown])
    if name in GEOMETRY_FIELDS:
        return fields.by_value(name, geometry_fields(given.cloud, stages)[name][shown])
    if name == HEIGHT or given.cloud.rgb is None:
        title = HEIGHT if name == HEIGHT else f"{HEIGHT}, until there are labels"
        return fields.by_value(title, given.cloud.xyz[shown, 2])
    return None
