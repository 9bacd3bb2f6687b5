"""`encode`: a descriptor as a weighted sum of a few atoms."""

from __future__ import annotations

import math
from collections.abc import Collection
from contextlib import nullcontext
from numbers import Integral, Real

import numpy as np
import scipy
from numpy.typing import ArrayLike, DTypeLike

from latticescope.backend import cpu
from latticescope.coding.active_set import ActiveSetSolver
from latticescope.coding.blas import single_threaded
from latticescope.coding.locality import exact_weights, local_weights
from latticescope.coding.parameters import LOCALITY, NEIGHBOURS, SPARSITY
from latticescope.coding.products import NearestAtoms
from latticescope.lattice import locate
from latticescope.lattice.basis import lower
from latticescope.operators import checkpoint
from latticescope.operators.arrays import as_numbers, read_only, require_finite

METHODS = ("vq", "sparse", "lcc", "llc", "llc-exact")
EXACT_PENALTY, EXACT_SIGMA = 500.0, 0.15  # for descriptors of length 1

_LLC_RIDGE = 1e-4
_BATCH = 192  # descriptors, whose products stay in the cache
_EXACT_BATCH_NUMBERS = 1 << 20
_LARGEST = 1e15  # float32 holds the sums of such squares

Pieces = tuple[np.ndarray, np.ndarray, np.ndarray]  # the values and atoms of some codes, and the size of each


def encode(
    descriptors: ArrayLike,
    codebook: ArrayLike,
    method: str = "llc",
    *,
    penalty: float | None = None,
    neighbours: int = int(NEIGHBOURS.default),
    ridge: float | None = None,
    sigma: float = EXACT_SIGMA,
) -> scipy.sparse.csr_array:
    """The (n, atoms) codes c of (n, dim) descriptors x, such that `codes @ codebook` rebuilds them.

    | method | minimises | penalty |
    |---|---|---|
    | `vq` | ‖x − b_j‖, with c_j = 1 | |
    | `sparse` | ½‖x − Bc‖² + λ‖c‖₁ + ridge·‖c‖² (Yang and others, 2009) | λ = 0.15; no ridge |
    | `lcc` | ‖x − Bc‖² + μ·Σ abs(c_j)·‖b_j − x‖², with Σc = 1 (Yu, Zhang and Gong, 2009) | μ = 0.3 |
    | `llc` | ‖x − Bc‖² on the nearest `neighbours`, with Σc = 1 (Wang and others, 2010) | ridge = 10⁻⁴ of tr(C) |
    | `llc-exact` | ‖x − Bc‖² + λ‖e⊙c‖², with Σc = 1, where e grows as exp(distance / sigma) | λ = 500 |

    Raising `penalty` gives fewer or nearer atoms. The codes are float64 if the descriptors are, and otherwise float32.

    >>> encode([[0.2, 0.3]], [[0, 0], [1, 0], [0, 1], [2, 2]], "llc", neighbours=3).toarray().round(2).tolist()
    [[0.5, 0.2, 0.3, 0.0]]
    """
    given = as_numbers(descriptors, "descriptors")
    dtype = np.float64 if given.dtype == np.float64 else np.float32
    return Coder(codebook, method, penalty=penalty, neighbours=neighbours, ridge=ridge, sigma=sigma, dtype=dtype)(given)


class Coder:
    """`encode` with one codebook, prepared once for many calls."""

    def __init__(
        self,
        codebook: ArrayLike,
        method: str,
        *,
        penalty: float | None = None,
        neighbours: int = int(NEIGHBOURS.default),
        ridge: float | None = None,
        sigma: float = EXACT_SIGMA,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require_choice("method", method, METHODS)
        self.atoms, self._method = as_rows(codebook, "codebook", dtype), method
        if not len(self.atoms):
            raise ValueError("codebook holds no atom.")
        usual = {"sparse": SPARSITY.default, "lcc": LOCALITY.default}.get(method, EXACT_PENALTY)
        self._penalty, self._sigma = (
            _positive("penalty", usual if penalty is None else penalty),
            _positive("sigma", sigma),
        )
        self._ridge = _LLC_RIDGE * (method == "llc") if ridge is None else ridge and _positive("ridge", ridge)
        self._neighbours, self._batch = 1, _BATCH
        if method == "sparse":
            self._solver = ActiveSetSolver(self.atoms, sparsity=self._penalty, ridge=self._ridge)
        elif method == "lcc":
            self._solver = ActiveSetSolver(self.atoms, locality=self._penalty / 2)
        elif method == "llc-exact":
            self._batch = max(_EXACT_BATCH_NUMBERS // (self.atoms.shape[1] * sum(self.atoms.shape)), 1)
        else:
            self._nearest, self._batch = NearestAtoms(self.atoms), 2 * _BATCH
            self._neighbours = 1 if method == "vq" else _checked_neighbours(neighbours, len(self.atoms))

    def __call__(self, descriptors: ArrayLike) -> scipy.sparse.csr_array:
        rows, (count, dim) = as_rows(descriptors, "descriptors", self.atoms.dtype), self.atoms.shape
        if rows.shape[1] != dim:
            raise ValueError(f"descriptors have {rows.shape[1]} numbers each and the codebook's atoms {dim}.")
        if not len(rows):
            return scipy.sparse.csr_array((0, count), dtype=rows.dtype)
        batches = [rows[first : first + self._batch] for first in range(0, len(rows), self._batch)]
        if self._method == "llc-exact":
            cpu.require_memory(24.0 * len(rows) * count, f"Exact LLC of {len(rows):,} descriptors")
        with single_threaded() if self._method == "llc-exact" else nullcontext():
            pieces = cpu.each(self._code, batches)
        values, atoms, sizes = map(np.concatenate, zip(*pieces, strict=True))
        starts = np.cumulative_sum(sizes, include_initial=True, dtype=np.int32 if len(values) < 1 << 31 else np.int64)
        return scipy.sparse.csr_array((values, atoms, starts), (len(rows), count))

    def _code(self, rows: np.ndarray) -> Pieces:
        checkpoint()
        if self._method in ("sparse", "lcc"):
            return self._solved(rows)
        if self._method == "llc-exact":
            weights = exact_weights(rows, self.atoms, self._penalty, self._sigma).astype(rows.dtype)
            atoms = np.broadcast_to(np.arange(len(self.atoms), dtype=np.int32), weights.shape)
        elif (atoms := self._nearest(rows, self._neighbours)).shape[1] == 1:
            weights = np.ones(atoms.shape, rows.dtype)
        else:
            weights = local_weights(rows, self.atoms, atoms, float(self._ridge))
        return weights.ravel(), atoms.ravel(), np.full(len(rows), atoms.shape[1], np.int32)

    def _solved(self, rows: np.ndarray) -> Pieces:
        with np.errstate(over="ignore"):
            values, atoms, sizes = self._solver(rows)
        if not np.isfinite(values).all():
            raise ValueError("The atoms are too nearly parallel. Subtract their mean from them and the descriptors.")
        return values, atoms, sizes


def lattice_code(descriptors: ArrayLike, sigma: float) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """The splat weights as codes, and their (atoms, dim) codebook: the vertices that these descriptors touch."""
    found = locate(as_rows(descriptors, "descriptors", np.float64) / _positive("sigma", sigma))
    count, corners = found.weights.shape
    vertices, atoms = np.unique(found.vertices.reshape(-1, corners), axis=0, return_inverse=True)
    starts = np.arange(count + 1) * corners
    codes = scipy.sparse.csr_array((found.weights.ravel(), atoms.ravel(), starts), (count, len(vertices)))
    return codes, sigma * lower(vertices)


def as_rows(value: ArrayLike, name: str, dtype: DTypeLike) -> np.ndarray:
    given = as_numbers(value, name)
    if given.ndim != 2 or not given.shape[1]:
        raise ValueError(f"{name} must be (count, dim), with a row for each, not {given.shape}.")
    if given.size and not -_LARGEST < float(given.min()) <= float(given.max()) < _LARGEST:
        require_finite(given, name)
        raise ValueError(f"{name} holds numbers beyond {_LARGEST:g}. Scale it down.")
    return read_only(given, dtype)


def require_choice(name: str, value: object, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}.")


def _positive(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")
    return float(value)


def _checked_neighbours(neighbours: int, atoms: int) -> int:
    if not (isinstance(neighbours, Integral) and neighbours >= 1):
        raise ValueError(f"neighbours must be a whole number from 1, not {neighbours!r}.")
    if neighbours > atoms:
        raise ValueError(f"LLC cannot take {neighbours} neighbours from a codebook of {atoms}. Lower neighbours.")
    return int(neighbours)
