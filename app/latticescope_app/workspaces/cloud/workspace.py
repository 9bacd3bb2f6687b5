"""What the Cloud workspace computes."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import Cloud, Lattice, io, knn
from latticescope.networks import MODELS, Model, relabelled
from latticescope.networks.relabel import spares
from latticescope.operators import Parameter, Stages, resolve
from latticescope.points.classes import PointClass, codes_of
from latticescope.points.units import UNITS
from latticescope.segment import SEGMENT_CLOUD, SegmentedCloud, model, scene
from latticescope.segment.cloud import prepare_for_strokes
from latticescope.segment.model import StrokeModel
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import device_for
from latticescope_app.document.strokes import require_two_classes
from latticescope_app.document.workspace import Input, Workspace
from latticescope_app.workspaces.cloud import guards, models, start
from latticescope_app.workspaces.cloud.explanation import PointExplanation
from latticescope_app.workspaces.cloud.fields import LABELS
from latticescope_app.workspaces.cloud.labelling import (
    SegmentedScan,
    explain_label,
    parameters_of,
    segment,
    segmented_scan,
)
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.explanations import Explained, explain_network
from latticescope_app.workspaces.cloud.network.outcome import FEATURES, NetworkOutcome, network_outcome
from latticescope_app.workspaces.cloud.network.running import loaded, predict
from latticescope_app.workspaces.cloud.saving import check_classes_fit, save_classes
from latticescope_app.workspaces.cloud.scan import NO_SECTION, Scan
from latticescope_app.workspaces.cloud.smoothing import settings as smoothing
from latticescope_app.workspaces.cloud.smoothing.outcome import (
    SmoothedPoint,
    SmoothedScan,
    explain_smoothing,
    smooth,
    smoothed_scan,
)

AnyOutcome = SegmentedScan | NetworkOutcome | SmoothedScan

STROKES, NETWORK, SMOOTHING = "strokes", "network", "smoothing"
PRODUCTS = _LABELLED_CLOUD, _MODEL = "The labelled cloud", "A model for other tiles"
_TOOLS = ("Orbit", "Brush", "Lasso", "Box", "Erase", "Section")
_FIRST_CODES = (2, 5, 6, 1)  # ground, high vegetation, building, and the rest
_REHEARSED_STEP = 16
_FROM_THE_SENSOR = [0.0, -90.0, 3.8, 0.0, 0.0, 0.0]
_LARGE_POINTS = 1_000_000


def mode_of(page: Page) -> str:
    return SMOOTHING if smoothing.smooths(page) else NETWORK if settings.uses_network(page) else STROKES


class CloudWorkspace(Workspace):
    name, title, place = "cloud", "Cloud", 5
    operator = replace(
        SEGMENT_CLOUD, parameters=(*SEGMENT_CLOUD.parameters, *settings.PARAMETERS, *smoothing.PARAMETERS)
    )
    samples = tuple(io.CLOUDS)
    suffixes = io.CLOUD_SUFFIXES
    export_suffixes, export_tag = (*io.CLOUD_WRITE_SUFFIXES, model.SUFFIX), "labelled"
    roles: ClassVar = {start.OWN_MODEL: start.ROLE}
    default_view: ClassVar = {
        "orbit": [20.0, 45.0, 3.8, 0.0, 0.0, 0.0],
        "flat": 0,
        "section": NO_SECTION,
        "unit": "",  # as the user has stated it, for a file that does not
        "point_size": 1.0,
        "colour": LABELS,
        "tool": "Orbit",
        "brush": 10.0,
        "chosen": 0,
        "product": _LABELLED_CLOUD,
        **start.DEFAULT_VIEW,
        **guards.DEFAULT_VIEW,
        **settings.DEFAULT_VIEW,
        **smoothing.DEFAULT_VIEW,
    }
    choices: ClassVar = {
        **settings.CHOICES,
        "tool": _TOOLS,
        "unit": ("", *UNITS),
        "product": PRODUCTS,
        "start": start.TITLES,
        "compare": smoothing.SIDES,
    }
    framing = ("orbit", "flat", "section")

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        return SEGMENT_CLOUD.parameters

    def sliders_in_use(self, page: Page, given: Scan) -> Collection[str]:
        return page.parameters if mode_of(page) == STROKES else ()

    def roles_in_use(self, page: Page) -> Collection[str]:
        return [page.view["start"]] if mode_of(page) == STROKES else ()

    def role_of(self, path: Path) -> str | None:
        return start.OWN_MODEL if path.suffix.lower() in models.SUFFIXES else None

    def usual_export_tag(self, page: Page) -> str:
        return "smooth" if mode_of(page) == SMOOTHING else self.export_tag

    def usual_export_suffix(self, page: Page) -> str:
        if mode_of(page) == STROKES and page.view["product"] == _MODEL:
            return model.SUFFIX
        return ".npz" if (own := super().usual_export_suffix(page)) == ".npy" else own  # an NPY holds only labels

    def load_attachment(self, role: str, source: Source) -> Model | StrokeModel:
        return models.read_model(source.path)

    def attach(self, page: Page, given: Scan, role: str, source: Source, stages: Stages) -> Page:
        page = super().attach(page, given, role, source, stages)
        # One that is dropped may find the smoothing or a network in front.
        with_strokes = {each.name: each.default for each in (smoothing.TASK, settings.NETWORK)}
        page = replace(page, parameters={**page.parameters, **with_strokes})
        return start.starting_from(page, role, given, models.classes_of(self.attached(page, role, stages)))

    def load(self, source: Source) -> Scan:
        cloud = io.CLOUDS[source.sample]() if source.sample else io.read_cloud(source.path, columns=source.columns)
        if not any(np.isfinite(rows).all(1).any() for rows in (cloud.xyz[:1], cloud.xyz)):
            raise ValueError(f"{source.label} has no point with finite coordinates. Export it again.")
        if source.path:
            # Of the coordinates and not the file: strokes still fit a scan whose classes have been written back.
            source = replace(source, digest=hashlib.sha256(cloud.xyz.astype("<f8", copy=False).data).hexdigest())
        return Scan(source=source, count=len(cloud), summary=f"{len(cloud):,} points", cloud=cloud)

    def prepare(self, given: Scan) -> None:
        _ = given.scene, given.smoothable, given.codes_in_use, given.example, given.lacks_unit

    def new_page(self, given: Scan, previous: Page | None) -> Page:
        parameters = settings.unperturbed(previous.parameters) if previous else resolve(self.operator.parameters, {})
        # The next scan is labelled and looked into as the last was.
        carried = {*settings.DEFAULT_VIEW, *smoothing.DEFAULT_VIEW}
        kept = {key: value for key, value in previous.view.items() if key in carried} if previous else {}
        view = self.reopened(Page(given.source, view=kept), given).view
        if given.example:
            return replace(given.example, parameters=parameters, view={**view, **given.example.view})
        orbit = _FROM_THE_SENSOR if given.scene.faces_a_camera else self.default_view["orbit"]
        view = {**view, "tool": "Brush", "orbit": orbit}
        if not (previous and previous.source.path):
            return Page(given.source, parameters, tuple(map(PointClass.asprs, _FIRST_CODES)), view=view)
        # The next tile of a survey wants the classes of the last, and the same start.
        view |= {key: previous.view.get(key, default) for key, default in start.DEFAULT_VIEW.items()}
        if Path(previous.source.path).parent == Path(given.source.path).parent:
            view["unit"] = previous.view.get("unit", "")
        page = Page(given.source, parameters, previous.classes, view=view, attachments=previous.attachments)
        return _fitted(page, given)

    def reopened(self, page: Page, given: Input) -> Page:
        assert isinstance(given, Scan)
        checked = super().reopened(page, given)
        if not page.source.holds_the_same_as(given.source):
            checked = replace(checked, view={**checked.view, "locked": ""})
        return _fitted(checked, given)

    def wanted(self, page: Page) -> object:
        own = {
            NETWORK: settings.view_wanted(page),
            SMOOTHING: [page.view[key] for key in (*smoothing.DEFAULT_VIEW, "section")],
            STROKES: [page.view[key] for key in (*start.DEFAULT_VIEW, "locked", "section")],
        }[mode_of(page)]
        numbers = [each.number for each in page.classes] if mode_of(page) == STROKES else ()
        return super().wanted(page), page.view["colour"], page.view["unit"], own, numbers

    def compute(self, page: Page, given: Scan, stages: Stages) -> AnyOutcome:
        stages.forget(lambda value: _points_in(value) not in (0, given.count))
        given, mode = given.in_unit_of(page), mode_of(page)
        if mode == SMOOTHING:
            return smoothed_scan(page, given, stages)
        outcome = (
            network_outcome(page, given, stages)
            if mode == NETWORK
            else segmented_scan(page, given, self._start(page, given, stages), stages)
        )
        uses_model = mode == NETWORK or page.view["start"] not in (start.NOTHING, start.FILE)
        if uses_model and given.lacks_unit and not page.view["unit"]:
            return replace(outcome, facts=(*outcome.facts, "no CRS, so taken as metres"))
        return outcome

    def _start(self, page: Page, given: Scan, stages: Stages) -> np.ndarray | None:
        own = self.attached(page, start.OWN_MODEL, stages) if page.view["start"] == start.OWN_MODEL else None
        return start.start_labels(page, given, own, stages)

    def assess(self, outcome: AnyOutcome, given: Scan, stages: Stages) -> str:
        given = given.in_unit_of(outcome.page)
        if isinstance(outcome, SegmentedScan) and outcome.segmentation is None:
            # Measure the geometry while the user decides where to paint.
            self.explain(outcome, given, int(given.scene.shown[0]), stages)
            prepare_for_strokes(given.cloud, stages)
        elif isinstance(outcome, SegmentedScan):
            _ = outcome.doubts
        return ""

    def explain(
        self, outcome: AnyOutcome, given: Scan, index: int, stages: Stages
    ) -> PointExplanation | Explained | SmoothedPoint:
        given = given.in_unit_of(outcome.page)
        if isinstance(outcome, NetworkOutcome):
            return explain_network(outcome, given, index)
        if isinstance(outcome, SmoothedScan):
            return explain_smoothing(outcome, given, index, stages)
        return explain_label(outcome, given, index, stages)

    def export(self, page: Page, given: Scan, stages: Stages, path: Path, *, overwrite: bool) -> None:
        io.check_writable(path, overwrite)
        page, suffix = replace(page, view={**self.default_view, **page.view}), path.suffix.lower()
        given = given.in_unit_of(page)
        if mode_of(page) == SMOOTHING:
            io.check_cloud_output(path, given.cloud)
            return io.write_cloud(path, smooth(page, given, stages).cloud, overwrite=overwrite)
        if suffix == model.SUFFIX:
            if mode_of(page) != STROKES:
                raise ValueError("That kind of model is made from strokes. Choose Strokes under “Label with”.")
            result = self._segment(page, given, stages)
            taught = StrokeModel.taught(given.cloud, result, page.classes, stages=stages, **parameters_of(page))
            return taught.save(path, overwrite=overwrite)
        if mode_of(page) == NETWORK:
            network = loaded(settings.model_of(page), stages)
            if spares(network.description, given.cloud):
                raise ValueError(
                    "This model classifies whole clouds, and its one label would replace the file's classes. "
                    "To do that, use `latticescope segment --relabel-all`."
                )
            check_classes_fit(path, given.cloud, network.description.classes)
            perturbation = settings.perturbation_of(page, network.description.settings)
            labels = predict(network, given.cloud, perturbation, stages).labels
            codes = relabelled(given.cloud, labels, network.description)
        else:
            check_classes_fit(path, given.cloud, [each for each in page.classes if each.number in page.strokes.numbers])
            codes = codes_of(self._segment(page, given, stages).labels, page.classes)
        return save_classes(path, given.cloud, codes, overwrite=overwrite)

    def _segment(self, page: Page, given: Scan, stages: Stages) -> SegmentedCloud:
        if (begun := self._start(page, given, stages)) is None:
            require_two_classes(page.strokes.class_count)
        return segment(page, given, begun, stages)

    def rehearse(self) -> None:
        given, stages = self.load(Source(sample="town")), Stages()
        outcome = self.compute(self.new_page(given, None), given, stages)
        self.explain(outcome, given, 0, stages)
        # A wide scan at a narrow σ needs float64, and perhaps hashed keys.
        for reach in 1, 1e4:
            Lattice(device_for(0).put([[0], [reach]]), keys="hashed").weights_of(0)
        knn(given.cloud.xyz[:99], 2)
        self._rehearse_other_modes(given.cloud)

    def _rehearse_other_modes(self, town: Cloud) -> None:
        rows, stages = slice(None, None, _REHEARSED_STEP), Stages()
        assert town.rgb is not None
        cloud = Cloud(town.xyz[rows], town.rgb[rows], {name: each[rows] for name, each in town.fields.items()})
        given = Scan(source=Source(), count=len(cloud), summary="", cloud=cloud)
        page = self.new_page(given, None)
        for what in given.smoothable:
            changed = replace(page, parameters={**page.parameters, "task": 1}, view={**page.view, "smooth": what})
            self.explain(self.compute(changed, given, stages), given, 0, stages)
        for name in MODELS:
            network = loaded(name, stages)
            # A user's own model may end in the CRF, whether or not these do.
            network.run(cloud, device=device_for(0).NAME, smoothing=1)
            changes = {settings.NETWORK.name: settings.NETWORK.parse(name), settings.ONTO_OTHERS.name: 1}
            for topic in settings.topics_of(network.description.settings):
                view = {**page.view, "topic": topic, "colour": FEATURES, "layer": "encoder2.down"}
                changed = replace(page, parameters={**page.parameters, **changes}, view=view)
                self.explain(self.compute(changed, given, stages), given, 0, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.cloud.panel import CloudPanel

        return CloudPanel


def _fitted(page: Page, given: Scan) -> Page:
    """A start must have a class for each of this file's codes, or their points would be labelled afresh."""
    if page.view["start"] == start.FILE and not given.codes_in_use:
        return replace(page, view={**page.view, "start": start.NOTHING})
    return page if page.view["start"] == start.NOTHING else start.with_classes(page, given)


def _points_in(value: object) -> int:
    """Of a stage's result or input that stands for a whole large scan, and otherwise 0. Two tiles are gigabytes."""
    count = len(value) if isinstance(value, Cloud) else len(value.nodes.owners) if isinstance(value, scene.Scene) else 0
    return count if count > _LARGE_POINTS else 0
