"""Mean-field inference in a fully connected CRF (Krähenbühl and Koltun 2011)."""

import math
from collections.abc import Sequence
from itertools import accumulate
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of, to_host
from latticescope.mean_field.pairwise import Pairwise
from latticescope.mean_field.shares import POINTS_WORTH_A_THREAD, Claim, Share, shares_of
from latticescope.mean_field.sweep import Task, Voice, padded_width, summarise, sweep
from latticescope.mean_field.unaries import checked_unary
from latticescope.operators import checkpoint, report
from latticescope.operators.arrays import as_numbers, read_only, require_finite
from latticescope.operators.stages import size_bytes

Terms = Sequence[tuple[Pairwise, float]]

_HEAVIEST = 1e20
_NUMBERS_WORTH_A_THREAD = 1 << 18
_CROWD = 64  # points to a vertex, from which a GPU's blocks sum among themselves first


def mean_field(
    unary: ArrayLike, terms: Terms, iterations: int = 5, *, compatibility: ArrayLike | None = None
) -> np.ndarray:
    """(n, L) float32 beliefs, from repeating Q ← softmax(−U − Σ w·ν·K(ν·Q)·μ). A point also votes for itself.

    unary: (n, L) costs. An infinite one rules its label out; a point with no other has no preference.
    terms: each kernel with its weight. Raising a weight makes points that are near in that kernel agree more.
    compatibility: μ, the (L, L) cost of each pair of labels, or its (L,) diagonal. It is made symmetric.
        By default Potts's, in which any two labels that differ cost 1.

    >>> kernel = Pairwise([[0.0], [0.1], [0.2]])
    >>> mean_field([[0, 3], [1, 0], [0, 3]], [(kernel, 4)]).argmax(axis=1).tolist()
    [0, 0, 0]
    """
    costs = checked_unary(unary, device_of(unary, *(pairwise.weights for pairwise, _ in terms)))
    return Inference(costs, terms, iterations, compatibility=compatibility, keep=False).beliefs()


class Summary(NamedTuple):
    """Of each point's belief."""

    best: np.ndarray  # (n,) int32, the likeliest column
    cost: np.ndarray  # (n,) the expected unary
    entropy: np.ndarray  # (n,) in nats


class Inference:
    """A finished mean-field, from `costs` that `unaries.py` has made or checked.

    It keeps each iteration's votes on the vertices, from which any belief or message follows in one more pass.
    Step 0 is before any message. Without `keep`, only the last step's beliefs can be had.
    """

    def __init__(
        self,
        costs: np.ndarray,
        terms: Terms,
        iterations: int,
        *,
        temperature: float = 1,
        compatibility: ArrayLike | None = None,
        keep: bool = True,
    ) -> None:
        self.device = device = device_of(costs)
        self.costs, self.terms, self.iterations, self.temperature = costs, terms, iterations, temperature
        count, labels = costs.shape
        _check_settings(count, terms, iterations, device)
        self._width = padded_width(labels, device)
        self._affinity = None if compatibility is None else device.put(_affinity(compatibility, labels, self._width))
        self._voting = [pairwise for pairwise, weight in terms if weight]
        self._weights = [weight for _, weight in terms if weight]
        self._rows = [0, *accumulate(each.lattice.vertex_count + 1 for each in self._voting)]
        self._shares, self._height = shares_of(count, self._voting, self._rows)
        rows = self._height + self._rows[-1] * 2 * (1 + keep * iterations)
        size = 4.0 * (self._width * rows + 2 * count * labels)
        device.require_memory(size, f"Mean-field on {count:,} points with {labels} labels")
        self._heard: dict[int, list[np.ndarray]] = {}  # by the step that they lead to
        for step in range(iterations if self._voting else 0):
            report("Spreading labels", step / iterations)
            heard = self._vote(step)
            self._heard = self._heard | {step + 1: heard} if keep else {step + 1: heard}

    @property
    def nbytes(self) -> int:
        return 2 * size_bytes(self._heard) + size_bytes([self.costs, self.terms])  # with the rows set aside, at most

    def beliefs(self, step: int | None = None, *, unary: bool = True) -> np.ndarray:
        """(n, L) after so many iterations, by default all. Without `unary`, what the messages alone would give."""
        beliefs = self.device.empty(self.costs.shape, np.float32)
        count, step = len(beliefs), self.iterations if step is None else step
        parts = cpu.split(count, POINTS_WORTH_A_THREAD) if self.device is cpu else [range(count)]
        shares = [Share(part, self._shares[0].claims) for part in parts]
        self._sweep(step, shares, unary / self.temperature, beliefs, self.device.empty((1, self._width), np.float32))
        return beliefs

    def summary(self, beliefs: np.ndarray) -> Summary:
        count = len(beliefs)
        best, figures = self.device.empty((count,), np.int32), self.device.empty((2, count), np.float32)
        self.device.launch(summarise, count, beliefs, read_only(self.costs, np.float32), best, figures, grain=2048)
        return Summary(best, figures[0] / np.float32(self.temperature), figures[1])

    def messages_to(self, index: int, step: int) -> np.ndarray:
        """(terms, L) on the CPU: what each kernel added to a point's logits in that iteration."""
        messages, labels = np.zeros((len(self.terms), self.costs.shape[1])), self.costs.shape[1]
        voting = [place for place, (_, weight) in enumerate(self.terms) if weight]
        for place, heard in zip(voting, self._heard.get(step, ()), strict=False):
            pairwise, weight = self.terms[place]
            grid = to_host(heard.take(pairwise.vertices[index], 0))[:, :labels]
            messages[place] = weight * to_host(pairwise.weights[index]) @ grid
        return messages

    def pairwise_energy(self, step: int) -> float:
        """½ Σ w·k(i, j)·Q_i·μ·Q_j over all i and j. It is summed on the vertices, which are few."""
        if not self._voting:
            return 0.0
        energy, heard = 0.0, self._heard.get(step + 1)
        for place, votes in enumerate(self._splat(step)):
            answer = self._answer(place, votes.copy()) if heard is None else heard[place]
            agreement = float((votes * answer).sum(axis=1).sum())
            whole = float((votes.sum(axis=1) * answer.sum(axis=1)).sum()) if self._affinity is None else 0
            energy += self._weights[place] * (whole - agreement) / 2
        return energy

    def _vote(self, step: int) -> list[np.ndarray]:
        votes = self._splat(step)
        return [self._answer(place, each) for place, each in enumerate(votes)]

    def _splat(self, step: int) -> list[np.ndarray]:
        """For each kernel, the sums of ν·Q on its vertices."""
        allocate = cpu.empty if self.device is cpu else self.device.zeros  # each thread clears its own rows
        sums = allocate((self._height, self._width), np.float32)
        self._sweep(step, self._shares, 1 / self.temperature, self.device.empty((0, 1), np.float32), sums)
        for claim in (claim for share in self._shares for claim in share.claims if claim.borrowed):
            _add(sums[claim.rows(claim.borrowed, claim.aside)], sums[claim.rows(claim.borrowed)])
        if self._height > 2 * self._rows[-1]:  # the votes may be kept, and would keep all that was set aside
            sums = sums[: self._rows[-1]].copy()
        return [sums[first:stop] for first, stop in zip(self._rows, self._rows[1:], strict=False)]

    def _answer(self, place: int, votes: np.ndarray) -> np.ndarray:
        blurred = self._voting[place].blur(votes)
        return blurred if self._affinity is None else blurred @ self._affinity

    def _sweep(self, step: int, shares: list[Share], sharpness: float, beliefs: np.ndarray, sums: np.ndarray) -> None:
        """Fill `beliefs`, or `sums` if that is empty."""
        if not 0 <= step <= self.iterations:
            raise ValueError(f"There is no step {step} among {self.iterations} iterations.")
        device, speaks, (count, labels) = self.device, not len(beliefs), self.costs.shape
        task = Task(read_only(self.costs, np.float32).reshape(-1), labels, np.float32(sharpness), beliefs, speaks)

        def work(share: Share) -> None:
            checkpoint()
            points, voices = share.points, self._voices(step, share.claims)
            if device is cpu:
                for claim in share.claims if speaks else ():
                    for own in claim.rows(claim.own), claim.rows(claim.borrowed, claim.aside):
                        sums[own].view(np.uint8).fill(0)
                cpu.compiled(sweep)(points.start, points.stop, voices, task, _aligned_rows(self._width), sums)
            else:
                gpu: Any = device
                rows, crowded = gpu.empty((count, self._width), np.float32), speaks and count > _CROWD * len(sums)
                gpu.launch_summing(sweep, count, voices, task, rows, sums=sums, crowded=crowded)

        cpu.each(work, shares)

    def _voices(self, step: int, claims: list[Claim]) -> tuple[Voice, ...]:
        """At least two, of which some may be mute, so that up to two kernels meet the same compiled sweep."""
        nothing = self.device.empty((0, 1), np.float32)
        heard = self._heard[step] if step and self._voting else [nothing] * len(self._voting)
        strengths = [np.float32(weight if step else 0) for weight in self._weights]
        voices = [
            Voice(pairwise.vertices, pairwise.weights, grid, strength, claim.first_row, claim.own.start, claim.aside)
            for pairwise, strength, grid, claim in zip(self._voting, strengths, heard, claims, strict=True)
        ]
        mute = Voice(nothing.view(np.uint32), nothing, nothing, np.float32(0), 0, 0, 0)
        return (*voices, *[mute] * (2 - len(voices)))


def _add(source: np.ndarray, target: np.ndarray) -> None:
    def add(rows: range) -> None:
        target[rows.start : rows.stop] += source[rows.start : rows.stop]

    cpu.each(add, cpu.split(len(source), _NUMBERS_WORTH_A_THREAD // source.shape[1] + 1))


def _aligned_rows(width: int) -> np.ndarray:
    """(LANES, width), beginning on a cache line."""
    memory = np.empty(cpu.LANES * (width + 1), np.float32)
    return memory[-memory.ctypes.data // 4 % cpu.LANES :][: cpu.LANES * width].reshape(-1, width)


def _affinity(compatibility: ArrayLike, labels: int, width: int) -> np.ndarray:
    """−μ, symmetric and padded."""
    given = as_numbers(compatibility, "compatibility")
    if given.shape not in ((labels,), (labels, labels)):
        raise ValueError(f"compatibility must be ({labels}, {labels}) or its diagonal, not {given.shape}.")
    require_finite(given, "compatibility")
    matrix = (np.diag(given) if given.ndim == 1 else given).astype(np.float64)
    if np.abs(matrix).max() > math.sqrt(_HEAVIEST):
        raise ValueError(f"compatibility must lie within ±{math.sqrt(_HEAVIEST):g}.")
    return np.pad(-(matrix + matrix.T) / 2, (0, width - labels)).astype(np.float32)


def _check_settings(count: int, terms: Terms, iterations: int, device: Device) -> None:
    if not isinstance(iterations, Integral) or iterations < 0:
        raise ValueError(f"iterations must be a whole number from 0, not {iterations!r}.")
    for pairwise, weight in terms:
        if pairwise.device is not device:
            raise ValueError("A kernel is on the CPU and the rest is on the GPU. Build it from positions on the GPU.")
        if pairwise.lattice.point_count != count:
            raise ValueError(f"A kernel has {pairwise.lattice.point_count} positions, and unary {count} rows.")
        if not math.fabs(weight) <= _HEAVIEST:
            raise ValueError(f"A kernel's weight must be a finite number, at most {_HEAVIEST:g}, not {weight!r}.")
