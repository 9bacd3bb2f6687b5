"""What a network did at one point. Every number is the engine's."""

from dataclasses import dataclass

import numpy as np

from latticescope.networks.inspection import Attended
from latticescope.networks.lattice_views import Footing
from latticescope.networks.relabel import UNSCORED
from latticescope.operators import Probe
from latticescope_app.views.glow import glow_levels
from latticescope_app.views.scene import Scene
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import MOST_DOTS, NetworkOutcome
from latticescope_app.workspaces.cloud.network.sandbox import Sandbox
from latticescope_app.workspaces.cloud.scan import Scan

_MARGIN = 1.2  # of what is drawn around a neighbourhood
_MOST_SURROUNDING = 1200
_MUTING = 3  # of the glow under the lattice, whose lines must show on it
_MOST_VERTICES = 300


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Some of the cloud in a sphere, for the loupe."""

    centre: np.ndarray
    radius: float
    xyz: np.ndarray  # (s, 3)
    labels: np.ndarray  # (s,) codes


@dataclass(frozen=True, eq=False)
class Glow:
    points: np.ndarray
    levels: np.ndarray  # uint8
    radius: float


@dataclass(frozen=True, eq=False)
class AttentionDetail:
    attended: Attended
    twin: Attended | None  # by the model with the other kind of attention
    around: Surroundings


@dataclass(frozen=True, eq=False)
class FieldDetail:
    counts: tuple[int, ...]  # of nodes, at each stage
    radii: tuple[float, ...]  # to the furthest of them
    xyz: np.ndarray  # those of the chosen stage, unless they are too many to tell apart
    lit: np.ndarray  # (shown points,) whether each is in the field


@dataclass(frozen=True, eq=False)
class LatticeDetail:
    sigma: float
    vertex_count: int
    edges: np.ndarray  # (e, 2, 3) those near the point
    footing: Footing
    tap_norms: np.ndarray  # (taps,) the size of each tap's matrix
    tap_shape: tuple[int, ...]  # channels in and out
    heard: int  # nodes
    glow: Glow
    around: Surroundings


@dataclass(frozen=True, eq=False)
class SandboxDetail:
    probe: Probe
    value: np.ndarray | None  # None if the point is no input
    output: np.ndarray | None  # None if no input reaches it
    glow: Glow


@dataclass(frozen=True, eq=False)
class PixelDetail:
    row: int
    column: int
    code: int  # of the pixel's label


Detail = AttentionDetail | FieldDetail | LatticeDetail | SandboxDetail | PixelDetail


@dataclass(frozen=True, eq=False)
class Explained:
    outcome: NetworkOutcome
    index: int
    xyz: np.ndarray  # (3,) as in the file
    local: np.ndarray  # (3,) as in `Cloud.cartesian`
    beliefs: np.ndarray  # (L,) in the order of the model's classes
    truth: int | None  # the code that it is scored against
    detail: Detail | None


def explain_network(outcome: NetworkOutcome, given: Scan, index: int) -> Explained:
    labelling = outcome.labelling
    node = outcome.look.node_of(labelling.row_of(index))
    truth = UNSCORED if labelling.truth is None else int(labelling.truth[index])
    return Explained(
        outcome,
        index,
        given.cloud.xyz[index],
        given.cloud.cartesian[index],
        labelling.prediction.beliefs[node],
        None if truth == UNSCORED else truth,
        _detail(outcome, given.scene, index, node),
    )


def _detail(outcome: NetworkOutcome, scene: Scene, index: int, node: int) -> Detail | None:
    row = outcome.labelling.row_of(index)
    if outcome.topic == settings.ATTENTION:
        attended = outcome.look.attention(row, outcome.block)
        twin = outcome.twin.attention(index, outcome.block) if outcome.twin else None
        return AttentionDetail(attended, twin, _surroundings(outcome, scene, attended.xyz[0], attended.xyz))
    if outcome.topic == settings.FIELD:
        return _field(outcome, row, node)
    if outcome.topic == settings.LATTICE:
        return _lattice(outcome, scene, row, node)
    if outcome.topic == settings.IMAGE:
        raster = outcome.look.raster
        down, across = raster.pixels[node].tolist()
        return PixelDetail(down, across, int(raster.labels[down, across]))
    if isinstance(outcome.whole, Sandbox) and scene.slots[index] >= 0:
        return _sandbox(outcome.whole, scene, int(scene.slots[index]))
    return None


def _furthest(centre: np.ndarray, xyz: np.ndarray) -> float:
    return float(np.linalg.norm(xyz - centre, axis=-1).max(initial=0))


def _surroundings(outcome: NetworkOutcome, scene: Scene, centre: np.ndarray, held: np.ndarray) -> Surroundings:
    radius = _MARGIN * max(_furthest(centre, held), float(outcome.look.survey.frame.voxel[0]))
    slots = scene.slots_within(centre, radius)[:_MOST_SURROUNDING]
    return Surroundings(centre, radius, scene.xyz_of(slots), outcome.labelling.labels[scene.shown[slots]])


def _field(outcome: NetworkOutcome, row: int, node: int) -> FieldDetail:
    look = outcome.look
    stages = look.receptive_field(row)
    inside = np.zeros(len(look.survey.nodes), bool)
    inside[stages[0]] = True
    radii = tuple(_furthest(look.positions(np.array([node])), look.positions(each)) for each in stages)
    own = stages[outcome.stage]
    xyz = look.positions(own if len(own) <= MOST_DOTS else own[:0])
    return FieldDetail(tuple(map(len, stages)), radii, xyz, inside[outcome.labelling.shown_nodes])


def _lattice(outcome: NetworkOutcome, scene: Scene, row: int, node: int) -> LatticeDetail:
    look = outcome.look
    scale, centre = look.scale(outcome.stage, row), look.positions(np.array([node]))[0]
    footing, (nodes, shares) = scale.footing(node), scale.reach(node)
    distances = np.square(scale.vertices - centre) @ np.ones(3)
    last = min(_MOST_VERTICES, len(distances)) - 1
    near = distances <= np.partition(distances, last)[last]
    edges = scale.edges[near[scale.edges[:, 0]]]
    levels = np.zeros(len(look.survey.nodes), np.uint8)
    levels[nodes] = glow_levels(shares, _MUTING * shares.max())
    levels = levels[outcome.labelling.shown_nodes]
    slots = np.flatnonzero(levels)
    return LatticeDetail(
        scale.sigma,
        len(scale.vertices),
        scale.vertices[edges[near[edges[:, 1]]]],
        footing,
        np.linalg.norm(scale.tap_weights, axis=(1, 2)),
        scale.tap_weights.shape[1:],
        len(nodes),
        Glow(
            scene.shown[slots],
            levels[slots],
            _furthest(centre, np.vstack([look.positions(nodes), scale.vertices[near]])),
        ),
        _surroundings(outcome, scene, centre, footing.taps[footing.weights.argmax()]),
    )


def _sandbox(sandbox: Sandbox, scene: Scene, slot: int) -> SandboxDetail:
    probe = sandbox.probe(slot)
    radius = _furthest(scene.xyz_of(slot), scene.xyz_of(probe.sources))
    return SandboxDetail(
        probe,
        sandbox.values[slot] if slot < sandbox.splatted else None,
        sandbox.output[slot] if sandbox.reached[slot] else None,
        Glow(scene.shown[probe.sources], glow_levels(probe.weights, probe.weights.max(initial=0)), radius),
    )
