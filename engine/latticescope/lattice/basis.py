"""The lattice's geometry: its two matrices, and the vertices, simplices and cell around a place."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import ArrayLike

from latticescope.lattice.locate import locate
from latticescope.operators.arrays import read_only


def basis(dimensions: int) -> np.ndarray:
    """B_d, (d+1, d+1), which carries the integer grid onto the lattice. Row j, like column j, is direction u_j."""
    return (dimensions + 1) * np.eye(dimensions + 1, dtype=np.int64) - 1


@cache
def elevation(dimensions: int) -> np.ndarray:
    """αE, (d+1, d): where `locate` puts each unit position."""
    return read_only(locate(np.eye(dimensions)).elevated.T, np.float64)


@cache
def lattice_scale(dimensions: int) -> float:
    """α, the lattice units in one σ."""
    return float(np.linalg.norm(elevation(dimensions)[:, 0]))


def embedding(dimensions: int) -> np.ndarray:
    """E, (d+1, d), whose orthonormal columns span the plane where coordinates sum to 0."""
    return elevation(dimensions) / lattice_scale(dimensions)


def lower(elevated: ArrayLike) -> np.ndarray:
    """(..., d) positions in σ from (..., d+1) coordinates. It undoes elevating, and drops any height off the plane."""
    coordinates = np.asarray(elevated)
    dimensions = coordinates.shape[-1] - 1
    return coordinates @ embedding(dimensions) / lattice_scale(dimensions)


def remainder_of(vertices: np.ndarray) -> np.ndarray:
    """The remainder modulo d+1 that all coordinates of each of (..., d+1) vertices share."""
    return vertices[..., 0] % vertices.shape[-1]


def blur_neighbours(vertices: np.ndarray) -> np.ndarray:
    """(2, d+1, ..., d+1): the vertices at +u_j, then at −u_j."""
    axes = vertices.shape[-1]
    directions = basis(axes - 1).reshape(axes, *[1] * (vertices.ndim - 1), axes)
    return np.array([vertices + directions, vertices - directions])


def vertices_near(position: np.ndarray, radius: float) -> np.ndarray:
    """(k, d+1) every vertex within `radius` of a position, both in σ. The cost is exponential in d."""
    dimensions = len(position)
    reach = int(radius * lattice_scale(dimensions) * np.sqrt(2) / (dimensions + 1)) + 2
    counts = np.indices([2 * reach + 1] * dimensions).reshape(dimensions, -1).T - reach
    vertices = locate(position[None]).vertices[0, 0] + counts @ basis(dimensions)[:-1]
    return vertices[np.linalg.norm(lower(vertices) - position, axis=1) <= radius]


def simplices_around(vertex: np.ndarray) -> np.ndarray:
    """((d+1)!, d+1, d+1): each is a walk from `vertex` that takes every −u_j once, in one of the orders."""
    axes = len(vertex)
    steps = basis(axes - 1)[list(permutations(range(axes)))]
    return vertex - (steps.cumsum(1) - steps)


def permutohedron(vertex: np.ndarray) -> np.ndarray:
    """(edges, 2, d+1) the outline of the places nearest to `vertex`. Its corners are the simplices' centres."""
    corners = simplices_around(vertex).mean(1)
    # An edge swaps two coordinates that differ by 1.
    first, second = np.nonzero(np.triu(np.abs(corners[:, None] - corners).sum(-1) < 3, 1))
    return np.stack([corners[first], corners[second]], axis=1)


@cache
def permutohedron_faces() -> tuple[np.ndarray, ...]:
    """For d = 3, the 8 hexagons and 6 squares around the origin. Each is (corners, 4), in order along its edge."""
    corners, faces = simplices_around(np.zeros(4, np.int64)).mean(1), []
    for count in 1, 2, 3:
        for axes in combinations(range(4), count):
            # On one face the same axes hold the largest coordinates.
            heights = corners[:, axes].sum(1)
            face = corners[heights == heights.max()]
            across, up = np.linalg.svd(face - face.mean(0))[0].T[:2]
            faces.append(read_only(face[np.argsort(np.arctan2(up, across))], np.float64))
    return tuple(faces)
