"""What the Cloud workspace computes."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from latticescope import Cloud, Lattice, io, knn
from latticescope.backend.devices import Device
from latticescope.networks import MODELS, relabelled
from latticescope.networks.relabel import spares
from latticescope.operators import Parameter, Stages, resolve
from latticescope.points.classes import PointClass, codes_of
from latticescope.segment import SEGMENT_CLOUD, SegmentedCloud
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for, on_best_device
from latticescope_app.document.strokes import require_two_classes
from latticescope_app.document.workspace import Outcome, Workspace
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.explanation import PointExplanation, explain_point
from latticescope_app.workspaces.cloud.fields import CONFIDENCE, LABELS, Colouring
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.explanations import Explained, explain_network
from latticescope_app.workspaces.cloud.network.outcome import FEATURES, NetworkOutcome, network_outcome
from latticescope_app.workspaces.cloud.network.running import loaded, predict
from latticescope_app.workspaces.cloud.scan import Scan

Result = TypeVar("Result")

_FIRST_CODES = (2, 5, 6, 1)  # ground, high vegetation, building, and the rest
_REHEARSED_STEP = 16
_FROM_THE_SENSOR = [0.0, -90.0, 3.8, 0.0, 0.0, 0.0]


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentedScan(Outcome):
    segmentation: SegmentedCloud | None  # None until two classes have strokes
    counts: dict[int, int]  # of points, by class number
    colouring: Colouring | None  # None shows the points' own colours


class CloudWorkspace(Workspace):
    name, title, place = "cloud", "Cloud", 5
    operator = replace(SEGMENT_CLOUD, parameters=(*SEGMENT_CLOUD.parameters, *settings.PARAMETERS))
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
        **settings.DEFAULT_VIEW,
    }
    choices = settings.CHOICES
    framing = ("orbit",)

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        return SEGMENT_CLOUD.parameters

    def sliders_in_use(self, page: Page, given: Scan) -> Collection[str]:
        return () if settings.uses_network(page) else page.parameters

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
        parameters = settings.unperturbed(previous.parameters) if previous else resolve(self.operator.parameters, {})
        # The next scan is labelled and looked into as the last was.
        kept = {key: value for key, value in previous.view.items() if key in settings.DEFAULT_VIEW} if previous else {}
        view = self.reopened(Page(given.source, view=kept), given).view
        if given.example:
            return replace(given.example, parameters=parameters, view={**view, **given.example.view})
        # The next tile of a survey wants the classes of the last.
        classes = previous.classes if previous and previous.source.path else tuple(map(PointClass.asprs, _FIRST_CODES))
        orbit = _FROM_THE_SENSOR if given.scene.faces_a_camera else self.default_view["orbit"]
        return Page(given.source, parameters, classes, view={**view, "tool": "Brush", "orbit": orbit})

    def wanted(self, page: Page) -> object:
        own = settings.view_wanted(page) if settings.uses_network(page) else [each.number for each in page.classes]
        return super().wanted(page), page.view["colour"], own

    def compute(self, page: Page, given: Scan, stages: Stages) -> SegmentedScan | NetworkOutcome:
        if settings.uses_network(page):
            return network_outcome(page, given, stages)
        segmentation, counts, facts = None, {}, [f"{len(page.strokes):,} points painted"]
        if page.strokes.class_count >= 2:
            segmentation = _segment(page, given, stages)
            counts = {int(each): int(np.count_nonzero(segmentation.labels == each)) for each in segmentation.numbers}
            facts.append(f"{segmentation.vertex_count:,} vertices")
        colouring = _colouring(page, given, segmentation, stages)
        return SegmentedScan(
            page=page, facts=tuple(facts), segmentation=segmentation, counts=counts, colouring=colouring
        )

    def assess(self, outcome: SegmentedScan | NetworkOutcome, given: Scan, stages: Stages) -> str:
        # Measure the geometry while the user decides where to paint.
        if isinstance(outcome, SegmentedScan) and outcome.segmentation is None:
            self.explain(outcome, given, int(given.scene.shown[0]), stages)
        return ""

    def explain(
        self, outcome: SegmentedScan | NetworkOutcome, given: Scan, index: int, stages: Stages
    ) -> PointExplanation | Explained:
        if isinstance(outcome, NetworkOutcome):
            return explain_network(outcome, given, index)
        strokes = outcome.page.strokes.dense(given.count)
        probe = _run(SEGMENT_CLOUD.probe, outcome.page, given, stages, strokes, index)
        return explain_point(given.cloud, probe, outcome.segmentation)

    def export(self, page: Page, given: Scan, stages: Stages, path: Path, *, overwrite: bool) -> None:
        io.check_writable(path, overwrite)
        as_array = path.suffix.lower() == ".npy"

        def check(classes: Iterable[PointClass]) -> None:
            if not as_array:
                io.check_cloud_output(path, given.cloud, [each.code for each in classes])

        if settings.uses_network(page):
            model = loaded(settings.model_of(page), stages)
            if spares(model.description, given.cloud):
                raise ValueError(
                    "This model classifies whole clouds, and its one label would replace the file's classes. "
                    "To do that, use `latticescope segment --relabel-all`."
                )
            check(model.description.classes)
            perturbation = settings.perturbation_of(page, model.description.settings)
            codes = relabelled(given.cloud, predict(model, given.cloud, perturbation, stages).labels, model.description)
        else:
            require_two_classes(page.strokes.class_count)
            check(each for each in page.classes if each.number in page.strokes.numbers)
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
        self._rehearse_networks(given.cloud)

    def _rehearse_networks(self, town: Cloud) -> None:
        rows, stages = slice(None, None, _REHEARSED_STEP), Stages()
        assert town.rgb is not None
        cloud = Cloud(town.xyz[rows], town.rgb[rows], {name: each[rows] for name, each in town.fields.items()})
        given = Scan(source=Source(), count=len(cloud), summary="", cloud=cloud)
        page = self.new_page(given, None)
        for name in MODELS:
            model = loaded(name, stages)
            # A user's own model may end in the CRF, whether or not these do.
            model.run(cloud, device=device_for(0).NAME, smoothing=1)
            changes = {settings.NETWORK.name: settings.NETWORK.parse(name), settings.ONTO_OTHERS.name: 1}
            for topic in settings.topics_of(model.description.settings):
                view = {**page.view, "topic": topic, "colour": FEATURES, "layer": "encoder2.down"}
                changed = replace(page, parameters={**page.parameters, **changes}, view=view)
                self.explain(self.compute(changed, given, stages), given, 0, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.cloud.panel import CloudPanel

        return CloudPanel


def _segment(page: Page, given: Scan, stages: Stages) -> SegmentedCloud:
    return _run(SEGMENT_CLOUD.run, page, given, stages, page.strokes.dense(given.count))


def _run(step: Callable[..., Result], page: Page, given: Scan, stages: Stages, *inputs: object) -> Result:
    parameters = {each.name: page.parameters[each.name] for each in SEGMENT_CLOUD.parameters}

    def job(device: Device) -> Result:
        return step(given.cloud, *inputs, stages=stages, device=device.NAME, **parameters)

    return on_best_device(job, given.count, stages)


def _colouring(page: Page, given: Scan, segmentation: SegmentedCloud | None, stages: Stages) -> Colouring | None:
    name, shown = given.field_or_labels(page.view["colour"]), given.scene.shown
    if name == LABELS and segmentation:
        return fields.by_class(name, segmentation.labels[shown], page.classes)
    if name == CONFIDENCE and segmentation:
        return fields.by_value(name, segmentation.confidence[shown])
    return given.colouring(name, stages)
