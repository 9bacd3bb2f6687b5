"""A linear fit on each kind of code to a wave along the manifold."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.studies.manifolds import Manifold
from latticescope_app.workspaces.coding.studies.plane import Coding, Plane, PointStudy, plane_of, remembered
from latticescope_app.workspaces.coding.studies.study import Rows

NO_CODE = "No code"

_RIDGE = 1e-3


class Fit(NamedTuple):
    values: np.ndarray  # one for each atom: w
    curve: np.ndarray  # the fit along the manifold's middle
    error: float  # the root mean square, on the half of the samples that it did not see


@dataclass(frozen=True, eq=False)
class Function:
    plane: Plane
    waves: int
    fits: dict[str, Fit]


def wave(alongs: np.ndarray | float, waves: int) -> np.ndarray:
    return np.sin(2 * np.pi * waves * np.asarray(alongs))


class FunctionStudy(PointStudy):
    def sliders(self, page: Page) -> Collection[str]:
        return [*super().sliders(page), "waves"]

    def compute(self, page: Page, photo: Photo, stages: Stages) -> tuple[Function, tuple[str, ...]]:
        plane, waves = plane_of(page, photo, stages), int(page.parameters["waves"])
        codings: dict[str, Coding | None] = {NO_CODE: None, **plane.codings}
        fits = {name: _fit(each, plane.manifold, waves) for name, each in codings.items()}
        return Function(plane, waves, fits), (
            f"{len(plane.manifold.samples[::2]):,} samples to fit, and as many to score",
        )

    def table(self, page: Page, findings: Function) -> Rows:
        alongs = np.linspace(0, 1, len(findings.plane.manifold.curve))
        yield "along", "truth", *findings.fits
        yield from zip(
            alongs, wave(alongs, findings.waves), *(fit.curve for fit in findings.fits.values()), strict=True
        )


@remembered
def _fit(coding: Coding | None, manifold: Manifold, waves: int) -> Fit:
    """With no coding, on the coordinates and a constant."""
    points, count = np.vstack([manifold.samples, manifold.curve]), len(manifold.samples)
    codes = coding(points) if coding else csr_array(np.column_stack([points, np.ones(len(points))]))
    truth, values = wave(manifold.alongs, waves), np.zeros(codes.shape[1])
    used = np.unique(codes[:count:2].indices)
    seen = codes[:count:2][:, used]
    values[used] = np.linalg.solve((seen.T @ seen).toarray() + _RIDGE * np.eye(len(used)), seen.T @ truth[::2])
    fitted = codes @ values
    return Fit(values, fitted[count:], float(np.sqrt(np.mean(np.square(fitted[1:count:2] - truth[1::2])))))
