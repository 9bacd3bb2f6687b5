"""Descriptors of two or three numbers, which can be drawn. All lie in the unit ball."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from latticescope.coding import Recipe
from latticescope.coding.descriptors import Patches
from latticescope.coding.model import patches_of
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.studies.study import as_shown

PATH_STEPS = 241

_SAMPLES, _CURVE_POINTS = 1600, 400
_NOISE = 0.012
_PATH = 0.3, 0.55  # of the way along


@dataclass(frozen=True, eq=False)
class Manifold:
    samples: np.ndarray  # (n, 2 or 3)
    alongs: np.ndarray  # (n,) from 0 to 1
    curve: np.ndarray  # (points, dim) its middle, at even steps along it
    path: np.ndarray  # (PATH_STEPS, dim)
    rim: np.ndarray | None = None  # the roll's edge
    patches: Patches | None = None  # of the photo, if the samples are their descriptors' projections
    projection: tuple[np.ndarray, np.ndarray] | None = None  # a descriptor's sample is (it − first) @ second

    def along(self, point: np.ndarray) -> float:
        return float(self.alongs[np.square(self.samples - point).sum(axis=1).argmin()])


def manifold_of(page: Page, photo: Photo, stages: Stages) -> Manifold:
    if page.view["shape"] == "Patches":
        return stages.run(_projected, photo)
    return _rolled(page.view["shape"] == "Swiss roll")


@cache
def _rolled(has_depth: bool) -> Manifold:
    first, last, radius = (1.5 * np.pi, 4.5 * np.pi, 0.8) if has_depth else (0.8 * np.pi, 4.3 * np.pi, 0.94)

    def at(along: np.ndarray, depth: np.ndarray | float = 0, outwards: np.ndarray | float = 0) -> np.ndarray:
        angle = np.sqrt(first**2 + along * (last**2 - first**2))  # so that equal steps are about equally long
        place = (radius * angle / last + outwards) * np.exp(1j * angle)
        return np.column_stack([place.real, place.imag, *[np.broadcast_to(depth, angle.shape)] * has_depth])

    rng, steps = np.random.default_rng(0), np.linspace(0, 1, PATH_STEPS)
    alongs = rng.random(_SAMPLES)
    samples = at(alongs, rng.uniform(-0.4, 0.4, _SAMPLES), rng.normal(0, _NOISE, _SAMPLES))
    path = at(np.linspace(*_PATH, PATH_STEPS), 0.3 * (1 - 2 * steps), 1.5 * _NOISE * np.sin(4 * np.pi * steps))
    rim = np.vstack([at(steps, -0.4), at(steps[::-1], 0.4), at(steps[:1], -0.4)]) if has_depth else None
    return Manifold(samples, alongs, at(np.linspace(0, 1, _CURVE_POINTS)), path, rim)


def _projected(photo: Photo) -> Manifold:
    patches = patches_of(as_shown(photo), Recipe())
    mean = patches.descriptors.mean(axis=0, dtype=np.float64)
    offsets = patches.descriptors - mean
    axes = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, :-3:-1]
    if (reach := np.linalg.norm(offsets @ axes, axis=1).max()) < 1e-6:
        raise ValueError(f"The patches of {photo.source.label} are all alike. Choose another photo or shape.")
    samples = offsets @ (axes := axes * 0.94 / reach)
    left, right = samples[:, 0].min(), samples[:, 0].max()
    curve, path = (np.linspace([left, 0], [right, 0], count) for count in (_CURVE_POINTS, PATH_STEPS))
    return Manifold(samples, (samples[:, 0] - left) / (right - left), curve, 0.6 * path, None, patches, (mean, axes))


def patch_at(patches: Patches, place: np.ndarray) -> int:
    return int(np.square((patches.places - place) * patches.image_shape[::-1]).sum(axis=1).argmin())
