"""A scan's labels from its strokes, and what is shown of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticescope import Cloud
from latticescope.backend.devices import Device
from latticescope.operators import Probe, Stages
from latticescope.segment import SEGMENT_CLOUD, SegmentedCloud
from latticescope.segment.doubts import uncertain_points
from latticescope_app.document.page import Page
from latticescope_app.document.placement import on_best_device
from latticescope_app.document.strokes import Strokes
from latticescope_app.document.workspace import Outcome
from latticescope_app.views.scene import Scene
from latticescope_app.workspaces.cloud import fields, guards
from latticescope_app.workspaces.cloud.explanation import PointExplanation, explain_point
from latticescope_app.workspaces.cloud.fields import CONFIDENCE, LABELS, Colouring
from latticescope_app.workspaces.cloud.scan import Scan


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentedScan(Outcome):
    segmentation: SegmentedCloud | None  # None until two classes have strokes, or there is a start
    counts: dict[int, int]  # of points, by class number
    scene: Scene
    levels: np.ndarray | None  # (shown points,) the place of each one's label among the page's classes, from 1
    colouring: Colouring | None  # None shows the points' own colours

    @cached_property
    def doubts(self) -> np.ndarray:
        """A point in each of the most uncertain places, whatever is hidden."""
        return np.zeros(0, np.int64) if self.segmentation is None else uncertain_points(self.segmentation, 60)


def segmented_scan(page: Page, given: Scan, start: np.ndarray | None, stages: Stages) -> SegmentedScan:
    segmentation, counts, levels, facts = None, {}, None, [f"{len(page.strokes):,} points painted"]
    scene = given.scene_for(page, stages)
    if start is not None or page.strokes.class_count >= 2:
        segmentation = segment(page, given, start, stages)
        labels = segmentation.labels
        counts = {
            each.number: count for each in page.classes if (count := int(np.count_nonzero(labels == each.number)))
        }
        levels = fields.class_levels(labels[scene.shown], page.classes)
        if start is not None:
            facts.append(f"{np.count_nonzero(labels != start):,} changed")
        facts.append(f"{segmentation.vertex_count:,} vertices")
    name = given.field_or_labels(page.view["colour"])
    if name == LABELS and levels is not None:
        colouring: Colouring | None = Colouring(name, levels, page.classes)
    elif name == CONFIDENCE and segmentation:
        colouring = fields.by_value(name, segmentation.confidence_at(scene.shown))
    else:
        colouring = given.colouring(name, stages, scene.shown)
    return SegmentedScan(
        page=page,
        facts=tuple(facts),
        segmentation=segmentation,
        counts=counts,
        scene=scene,
        levels=levels,
        colouring=colouring,
    )


def segment(page: Page, given: Scan, start: np.ndarray | None, stages: Stages) -> SegmentedCloud:
    """Remembered, so that another colouring or cross-section does not solve it again."""
    numbers = tuple(each.number for each in page.classes)
    keep = stages.recent(guards.kept_labels, page.view["locked"], given.count, numbers)

    inputs = given.cloud, page.strokes, start, keep, tuple(parameters_of(page).items())
    return on_best_device(lambda device: stages.recent(_solve, *inputs, device.NAME, stages), given.count, stages)


def _solve(
    cloud: Cloud,
    strokes: Strokes,
    start: np.ndarray | None,
    keep: np.ndarray | None,
    values: tuple,
    device: str,
    stages: Stages,
) -> SegmentedCloud:
    dense = strokes.dense(len(cloud))
    return SEGMENT_CLOUD.run(cloud, dense, start=start, keep=keep, stages=stages, device=device, **dict(values))


def parameters_of(page: Page) -> dict[str, float]:
    return {each.name: page.parameters[each.name] for each in SEGMENT_CLOUD.parameters}


def explain_label(outcome: SegmentedScan, given: Scan, index: int, stages: Stages) -> PointExplanation:
    def probe(device: Device) -> Probe:
        parameters = parameters_of(outcome.page)
        return SEGMENT_CLOUD.probe(given.cloud, None, index, stages=stages, device=device.NAME, **parameters)

    return explain_point(given, on_best_device(probe, given.count, stages), outcome.segmentation)
