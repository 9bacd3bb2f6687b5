"""A network's labels, and whatever else of the whole cloud its topic shows."""

from dataclasses import dataclass

import numpy as np

from latticescope.networks import Inspection, Model
from latticescope.networks.relabel import UNSCORED
from latticescope.networks.settings import UNPERTURBED
from latticescope.operators import Stages
from latticescope.points.classes import PointClass
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Outcome
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.fields import CONFIDENCE, LABELS, Colouring, Tint
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.running import Labelling, inspect, label, loaded, twin_of
from latticescope_app.workspaces.cloud.network.sandbox import Sandbox, sandbox_of
from latticescope_app.workspaces.cloud.network.wording import nodes_text
from latticescope_app.workspaces.cloud.scan import Scan

ERROR, FEATURES, ORDER = "Error against the truth", "Features", "Order of the points"
# The codes choose the colours, which here are grey, orange and blue.
VERDICTS = (PointClass(1, "Right", 11), PointClass(2, "Wrong", 6), PointClass(3, "Not scored", 9))
MOST_DOTS = 2500
_COMPONENTS = ("1st component", "2nd component", "3rd component")


@dataclass(frozen=True, eq=False)
class Sampling:
    """One stage of a Point Transformer."""

    sizes: tuple[int, ...]  # of every stage
    first: np.ndarray  # (at most MOST_DOTS, 3) its first picks, in order
    turns: np.ndarray  # (shown points,) when each one's node is picked, or the stage's size if never


@dataclass(frozen=True, eq=False)
class Overhead:
    """SPLATNet 2D-3D's image."""

    image: np.ndarray  # (H, W, 3) uint8
    levels: np.ndarray  # (H, W) uint8, from 1 for the model's classes
    points: np.ndarray  # (H, W) one that each pixel shows, or −1


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkOutcome(Outcome):
    model: Model
    labelling: Labelling
    look: Inspection
    twin: Inspection | None  # with the other kind of attention
    unperturbed: Labelling | None  # if this one is perturbed
    followed: int | None  # if shuffled, how many points have the label that they had in the file's order
    # The view's choices, fitted to this model.
    topic: str
    stage: int  # from 0
    blocks: tuple[str, ...]  # of that stage
    block: str
    layers: tuple[str, ...]
    layer: str
    field_names: list[str]
    field: str
    colouring: Colouring | Tint | None
    lit: np.ndarray | None  # (shown points,) False for those to dim
    whole: Sampling | Sandbox | Overhead | None  # the topic's part that is the same for every probe

    @property
    def classes(self) -> tuple[PointClass, ...]:
        return self.model.description.classes


def network_outcome(page: Page, given: Scan, stages: Stages) -> NetworkOutcome:
    name, view = settings.model_of(page), page.view
    model = loaded(name, stages)
    shape = model.description.settings
    perturbation, shuffle = settings.perturbation_of(page, shape), bool(page.parameters[settings.SHUFFLE.name])
    unperturbed = label(model, given, UNPERTURBED, stages) if perturbation != UNPERTURBED else None
    in_order = label(model, given, perturbation, stages)
    labelling = label(model, given, perturbation, stages, shuffle=True) if shuffle else in_order
    look, topics = inspect(labelling.prediction, stages), settings.topics_of(shape)
    topic = view["topic"] if view["topic"] in topics else topics[0]
    stage = settings.within(view["stage"] - 1, len(shape.widths))
    blocks = tuple(each.name for each in look.layers.values() if each.attends and each.stage == stage)
    layer = view["layer"] if view["layer"] in look.layers else list(look.layers)[-1]
    names = given.field_names
    names[2:2] = [*[ERROR] * (labelling.truth is not None), FEATURES, ORDER]
    field = view["colour"] if view["colour"] in names else LABELS
    whole = _whole(topic, page, given, labelling, look, stage, stages)
    colouring: Colouring | Tint | None
    if isinstance(whole, Sandbox):
        colouring, lit = whole.colouring(view["side"]), whole.in_use(view["side"])
    else:
        colouring, lit = _colouring(field, layer, given, labelling, look, stages), None
    tiles = len(labelling.prediction.layout.tiles)
    return NetworkOutcome(
        page=page,
        facts=(nodes_text(len(look.survey.nodes)), *[f"{tiles} tiles"] * (tiles > 1)),
        model=model,
        labelling=labelling,
        look=look,
        twin=twin_of(name, in_order.prediction, given.cloud, stages) if topic == settings.ATTENTION else None,
        unperturbed=unperturbed,
        followed=int(np.count_nonzero(labelling.labels == in_order.labels)) if shuffle else None,
        topic=topic,
        stage=stage,
        blocks=blocks,
        block=blocks[settings.within(view["block"] - 1, len(blocks))] if blocks else "",
        layers=tuple(look.layers),
        layer=layer,
        field_names=names,
        field=field,
        colouring=colouring,
        lit=lit,
        whole=whole,
    )


def _whole(
    topic: str, page: Page, given: Scan, labelling: Labelling, look: Inspection, stage: int, stages: Stages
) -> Sampling | Sandbox | Overhead | None:
    if topic in (settings.SAMPLING, settings.FIELD):
        return stages.run(_sampling, look, labelling.shown_nodes, stage)
    if topic == settings.SANDBOX:
        return sandbox_of(page, given, labelling, stages)
    return stages.run(_overhead, look, labelling.rows) if topic == settings.IMAGE else None


def _sampling(look: Inspection, shown_nodes: np.ndarray, stage: int) -> Sampling:
    members = [look.stage_nodes(each) for each in range(len(look.prediction.layout.settings.widths))]
    picks = members[stage]
    turns = np.full(len(members[0]), len(picks), np.int32)
    turns[picks] = np.arange(len(picks))
    return Sampling(tuple(map(len, members)), look.positions(picks[:MOST_DOTS]), turns[shown_nodes])


def _overhead(look: Inspection, rows: np.ndarray | None) -> Overhead:
    raster, owners = look.raster, look.survey.owners if rows is None else look.survey.owners[rows]
    points = np.empty(len(look.survey.nodes) + 1, np.int64)
    points[owners] = np.arange(len(owners))
    points[-1] = -1
    levels = _levels(look, raster.labels.ravel()).reshape(raster.labels.shape) * (raster.nodes >= 0)
    return Overhead(Tint.of("", raster.image, ()).colours, levels, points[raster.nodes])


def _levels(look: Inspection, codes: np.ndarray) -> np.ndarray:
    classes = look.prediction.runner.description.classes
    return fields.class_levels(codes, classes, by_code=True)


def _colouring(
    name: str, layer: str, given: Scan, labelling: Labelling, look: Inspection, stages: Stages
) -> Colouring | Tint | None:
    shown, prediction = given.scene.shown, labelling.prediction
    if name == LABELS:
        return Colouring(name, _levels(look, labelling.labels[shown]), prediction.runner.description.classes)
    if name == CONFIDENCE:
        return fields.by_value(name, prediction.beliefs.max(axis=1)[labelling.shown_nodes])
    if name == ERROR and labelling.truth is not None:
        truth = labelling.truth[shown]
        return fields.by_class(name, np.where(truth == UNSCORED, 3, 1 + (truth != labelling.labels[shown])), VERDICTS)
    if name == FEATURES:
        latent = stages.run(Inspection.latent, look, layer)
        return Tint.of(f"{layer}, projected", latent[labelling.shown_nodes], _COMPONENTS)
    if name == ORDER:
        return fields.by_value(name, shown if labelling.rows is None else labelling.rows[shown], (0, given.count - 1))
    return given.colouring(name, stages)
