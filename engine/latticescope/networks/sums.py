"""Kernels that carry rows along `Links`. A pack holds channels here."""

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.backend.devices import device_of
from latticescope.backend.lanes import LANES, accumulate, maximum, multiply_add, span, spread
from latticescope.networks.links import Links

_ZERO = np.float32(0)
_CROWDED = 8  # rows for each target


def mixed(x: np.ndarray, links: Links, shift: np.ndarray | None = None) -> np.ndarray:
    """Each row's weighted sum. Given a `shift`, it is added and followed by ReLU."""
    device, width = device_of(x), x.shape[1]
    out = device.empty((len(links.indices), width), np.float32)
    ending = (device.zeros((width,), np.float32), np.float32(-np.inf)) if shift is None else (shift, _ZERO)
    device.launch(_mix, len(out), x, links.indices, links.weights, *ending, out, grain=2048)
    return out


def scattered(x: np.ndarray, links: Links) -> np.ndarray:
    device = device_of(x)
    sums = device.zeros((links.sources, x.shape[1]), np.float32)
    if device is cpu:  # on one thread, since rows share their targets
        cpu.compiled(_scatter)(0, len(x), x, links.indices, links.weights, sums)
    else:
        given, crowded = (x, links.indices, links.weights), len(x) > _CROWDED * links.sources
        device.launch_summing(_scatter, len(x), *given, sums=sums, crowded=crowded)  # type: ignore[attr-defined]
    return sums


@kernel
def _mix(
    start: int,
    stop: int,
    x: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    shift: np.ndarray,
    least: np.float32,
    out: np.ndarray,
) -> None:
    for row in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, x.shape[1], LANES):
            total = shift[span(column)]
            for link in range(np.uint32(indices.shape[1])):
                total = multiply_add(weights[row, link], x[np.uint32(indices[row, link]), span(column)], total)
            out[row, span(column)] = maximum(total, least)


@kernel
def _scatter(start: int, stop: int, x: np.ndarray, indices: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for row in range(np.uint32(start), np.uint32(stop)):
        for link in range(np.uint32(indices.shape[1])):
            target, weight = np.uint32(indices[row, link]), weights[row, link]
            for column in range(0, x.shape[1], LANES):
                accumulate(sums, (target, span(column)), x[row, span(column)] * weight)


@kernel
def pool(
    start: int,
    stop: int,
    mapped: np.ndarray,
    finer: np.ndarray,
    xyz: np.ndarray,
    indices: np.ndarray,
    offset_weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """The largest, over the finer neighbours and 0, of their `mapped` features plus their mapped offsets."""
    for row in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, out.shape[1], LANES):
            at, largest = span(column), spread(_ZERO)
            for link in range(np.uint32(indices.shape[1])):
                other = np.uint32(indices[row, link])
                total = mapped[other, at]
                for axis in range(3):
                    total = multiply_add(xyz[row, axis] - finer[other, axis], offset_weights[axis, at], total)
                largest = maximum(largest, total)
            out[row, at] = largest
