"""What is known of a cloud before any stroke."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import device_named
from latticescope.mean_field import Pairwise
from latticescope.operators import Stages, report
from latticescope.points.cloud import Cloud
from latticescope.points.geometry import Geometry, local_geometry
from latticescope.points.subsample import Subsample, subsample

AXES = ("x", "y", "z", "tilt", "height")
_SIGMA_TILT, _SIGMA_LEVEL = 0.4, 0.5
_NARROWEST_VOXELS = 0.01  # nodes are already out of each other's reach


@dataclass(frozen=True, eq=False)
class Scene:
    nodes: Subsample
    geometry: Geometry
    level: np.ndarray  # (m,) height on a scale that is logarithmic above a voxel, so that a kerb counts like a storey


def scene_of(cloud: Cloud) -> Scene:
    return scene_of_nodes(subsample(cloud))


def scene_of_nodes(nodes: Subsample) -> Scene:
    geometry = local_geometry(nodes.xyz)
    return Scene(nodes, geometry, np.arcsinh(2 * geometry.height))


def positions_of(scene: Scene, sigma_space: float, rows: slice = slice(None)) -> np.ndarray:
    """The nodes' positions in the CRF, in σ, along `AXES`."""
    place = scene.geometry.xyz[rows] * np.float32(1 / max(sigma_space, _NARROWEST_VOXELS))
    tilt = np.sqrt(scene.geometry.scales[1].verticality[rows])
    return np.column_stack([place, tilt / _SIGMA_TILT, scene.level[rows] / _SIGMA_LEVEL])


def pairwise_of(scene: Scene, sigma_space: float, device: str) -> Pairwise:
    report("Building the lattice", 0)
    return Pairwise(device_named(device).put(positions_of(scene, sigma_space)))


def geometry_fields(cloud: Cloud, stages: Stages | None = None) -> dict[str, np.ndarray]:
    """(n,) float32 measures by name, NaN where a point is not finite. Lengths are in its horizontal unit."""
    scene = (stages or Stages()).run(scene_of, cloud)
    return {name: scene.nodes.to_points(values, np.nan) for name, values in _node_fields(scene).items()}


def geometry_field(cloud: Cloud, name: str, points: np.ndarray, stages: Stages) -> np.ndarray:
    """One of `geometry_fields`, at some finite `points`."""
    scene = stages.run(scene_of, cloud)
    return _node_fields(scene)[name][scene.nodes.owners[points]]


def _node_fields(scene: Scene) -> dict[str, np.ndarray]:
    shapes, voxel = scene.geometry.scales[1], scene.nodes.voxel_size
    return {
        "Height above ground": scene.geometry.height * np.float32(voxel),
        "Planarity": shapes.planarity,
        "Linearity": shapes.linearity,
        "Scattering": shapes.scattering,
        "Verticality": shapes.verticality,
        "Roughness": shapes.roughness * np.float32(voxel),
    }
