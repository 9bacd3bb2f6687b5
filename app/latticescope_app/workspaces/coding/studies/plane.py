"""Five codes for the same descriptor. Four share a k-means codebook, and the lattice brings its own."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from latticescope.coding import encode, lattice_code, learn_codebook
from latticescope.lattice.basis import lower, vertices_near
from latticescope.operators import Stages
from latticescope.operators.progress import hushed
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.settings import METHODS, PLANE_SLIDERS, entry
from latticescope_app.workspaces.coding.studies.manifolds import PATH_STEPS, Manifold, manifold_of, patch_at
from latticescope_app.workspaces.coding.studies.study import Rows, Study, place_of

_WIDEST_SIGMA, _BISECTIONS = 2.0, 7

remembered = lru_cache(32)  # a slider makes thousands of these small results, which would clog `Stages`


@dataclass(frozen=True, eq=False)
class Code:
    """The atoms in use, strongest first."""

    point: np.ndarray
    numbers: np.ndarray
    atoms: np.ndarray
    weights: np.ndarray

    @property
    def rebuilt(self) -> np.ndarray:
        return self.weights @ self.atoms

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.point - self.rebuilt))

    @property
    def reach(self) -> float:
        """The root of LCC's penalty: how far off its atoms lie."""
        return float(np.sqrt(np.abs(self.weights) @ np.square(self.atoms - self.point).sum(axis=1)))


@dataclass(frozen=True, eq=False)
class Coding:
    """One way to code the points of a manifold."""

    method: str
    atoms: np.ndarray
    shown: np.ndarray  # the atoms to draw. The lattice has more than the samples touch
    setting: float  # λ, μ, k or the lattice's σ

    def __call__(self, points: np.ndarray) -> csr_array:
        if self.method == "lattice":
            codes, touched = lattice_code(points, self.setting)
            return codes @ encode(touched, self.atoms, "vq")
        if self.method == "llc":
            return encode(points, self.atoms, "llc", neighbours=min(int(self.setting), len(self.atoms)))
        return encode(points, self.atoms, self.method, penalty=self.setting)

    def code(self, point: np.ndarray) -> Code:
        codes = self(point[None])
        order = np.argsort(-np.abs(codes.data), kind="stable")
        return Code(point, codes.indices[order], self.atoms[codes.indices[order]], codes.data[order])


class Track(NamedTuple):
    """A code along the path."""

    weights: np.ndarray  # (PATH_STEPS, atoms that it ever uses)
    jumps: np.ndarray  # (PATH_STEPS − 1,) ‖Δc‖


@dataclass(frozen=True, eq=False)
class Plane:
    manifold: Manifold
    point: np.ndarray
    codings: dict[str, Coding]
    codes: dict[str, Code]
    tracks: dict[str, Track]


class PointStudy(Study):
    """One that follows the dragged descriptor."""

    choices: ClassVar = ("shape",)

    def sliders(self, page: Page) -> Collection[str]:
        return [each.name for each in PLANE_SLIDERS]

    def wanted(self, page: Page) -> object:
        point = page.probe if page.view["shape"] == "Patches" else page.view["point"]
        return super().wanted(page), page.view["along"], point


class PlaneStudy(PointStudy):
    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Plane, tuple[str, ...]]:
        plane = plane_of(page, photo, stages)
        atoms, vertices = (len(plane.codings[name].shown) for name in ("VQ", "Lattice"))
        return plane, (f"{atoms} atoms", f"{vertices} lattice vertices")

    def table(self, page: Page, findings: Plane) -> Rows:
        yield "code", "atom", "coefficient", *"xyz"[: len(findings.point)]
        for name, code in findings.codes.items():
            for number, weight, atom in zip(code.numbers, code.weights, code.atoms, strict=True):
                yield name, number, weight, *atom


def plane_of(page: Page, photo: Photo, stages: Stages) -> Plane:
    manifold = manifold_of(page, photo, stages)
    size, *settings = (page.parameters[each.name] for each in PLANE_SLIDERS)
    codings = {
        name: _on_codebook(METHODS[name], manifold, size, setting)
        for name, setting in zip(METHODS, [1, *settings], strict=False)
    }
    codings["Lattice"] = _on_lattice(manifold, size)
    point = _point(page, photo, manifold)
    codes = {name: each.code(point) for name, each in codings.items()}
    tracks = {name: _track(each, manifold) for name, each in codings.items()}
    return Plane(manifold, point, codings, codes, tracks)


def _point(page: Page, photo: Photo, manifold: Manifold) -> np.ndarray:
    if page.view["along"] >= 0:
        return manifold.path[entry(page, "along", PATH_STEPS)]
    if manifold.patches:
        return manifold.samples[patch_at(manifold.patches, place_of(photo, page.probe))]
    return np.clip(np.array(page.view["point"][: manifold.samples.shape[1]], float), -1, 1)


@remembered
def _k_means(manifold: Manifold, size: float) -> np.ndarray:
    """Numbered along the manifold, so that a code's atoms show by their numbers whether they are neighbours."""
    with hushed():
        atoms = learn_codebook(manifold.samples, min(int(size), len(manifold.samples))).astype(np.float64)
    return atoms[np.argsort(manifold.alongs[encode(atoms, manifold.samples, "vq").indices])]


@remembered
def _on_codebook(method: str, manifold: Manifold, size: float, setting: float) -> Coding:
    atoms = _k_means(manifold, size)
    return Coding(method, atoms, np.arange(len(atoms)), setting)


@remembered
def _on_lattice(manifold: Manifold, size: float) -> Coding:
    """Spaced so that the samples touch about `size` vertices. Its atoms cover wherever the point can be dragged."""
    dim, few = manifold.samples.shape[1], manifold.samples[:: len(manifold.samples) // 600 + 1]
    narrow, wide = 0.04 * dim - 0.04, _WIDEST_SIGMA
    for _ in range(_BISECTIONS):
        middle = np.sqrt(narrow * wide)
        narrow, wide = (middle, wide) if len(lattice_code(few, middle)[1]) > size else (narrow, middle)
    atoms = wide * lower(vertices_near(np.zeros(dim), np.sqrt(dim) / wide + 2))
    return Coding("lattice", atoms, encode(lattice_code(few, wide)[1], atoms, "vq").indices, float(wide))


@remembered
def _track(coding: Coding, manifold: Manifold) -> Track:
    codes = coding(manifold.path)
    weights = codes[:, np.unique(codes.indices)].toarray()
    return Track(weights, np.linalg.norm(np.diff(weights, axis=0), axis=1))
