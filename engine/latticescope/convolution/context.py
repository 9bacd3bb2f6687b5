"""Context modules, which look at one feature map at several scales side by side. Maps are (H, W, C) or (N, H, W, C)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of
from latticescope.convolution.layouts import as_batch
from latticescope.convolution.pooling import adaptive_average_pool, bin_edges
from latticescope.convolution.resizing import resize, resizing_matrix
from latticescope.convolution.units import Unit
from latticescope.convolution.windows import windows

SUMMED_RATES = (6, 12, 18, 24)
JOINED_RATES = (6, 12, 18)
BINS = (1, 2, 3, 6)


class Context(NamedTuple):
    branches: list[np.ndarray]  # each at the input's height and width
    output: np.ndarray


class TapShares(NamedTuple):
    padding: float  # of all taps, those that read zeros. At 8/9 a 3×3 kernel has become a 1×1
    whole: float  # of the outputs, those whose every tap is on the map
    single: float  # and those that have only one there


def summed_aspp(features: ArrayLike, units: Sequence[Unit], rates: Sequence[int] = SUMMED_RATES) -> Context:
    """DeepLab v2's atrous spatial pyramid pooling (Chen 2016): the sum of one dilated unit for each rate."""
    _require_units(units, len(rates), f"one for each of the rates {list(rates)}")
    maps, as_given = as_batch(features, "NHWC")
    branches = [unit(maps, rate) for unit, rate in zip(units, rates, strict=True)]
    if len(widths := {each.shape[3] for each in branches}) > 1:
        raise ValueError(f"Branches that are summed need equally many channels, not {sorted(widths)}.")
    return Context(list(map(as_given, branches)), as_given(sum(branches[1:], branches[0])))


def aspp(features: ArrayLike, units: Sequence[Unit], projection: Unit, rates: Sequence[int] = JOINED_RATES) -> Context:
    """DeepLab v3's (Chen 2017): the branches are concatenated, and then go through `projection`.

    `units` are a 1×1 unit, a dilated one for each rate, and a 1×1 unit for the global average.
    """
    _require_units(
        units, len(rates) + 2, f"a 1×1 unit, one for each of the rates {list(rates)} and one for the average"
    )
    maps, as_given = as_batch(features, "NHWC")
    branches = [unit(maps, rate) for unit, rate in zip(units[:-1], (1, *rates), strict=True)]
    branches.append(_pooled_branch(maps, 1, units[-1]))
    return Context(list(map(as_given, branches)), as_given(projection(device_of(maps).xp.concatenate(branches, 3))))


def pyramid_pooling(features: ArrayLike, units: Sequence[Unit] | None = None, bins: Sequence[int] = BINS) -> Context:
    """PSPNet's (Zhao 2017): average into bins, apply a 1×1 unit if given, resize back, and append to the input."""
    chosen = [None] * len(bins) if units is None else units
    _require_units(chosen, len(bins), f"one for each of the bins {list(bins)}")
    maps, as_given = as_batch(features, "NHWC")
    branches = [_pooled_branch(maps, count, unit) for count, unit in zip(bins, chosen, strict=True)]
    return Context(list(map(as_given, branches)), as_given(device_of(maps).xp.concatenate([maps, *branches], 3)))


def pooled_footprint(shape: tuple[int, ...], bins: int, place: tuple[int, int]) -> np.ndarray:
    """(H, W): each input's weight in a pooled branch's output at (row, column). The weights sum to 1."""
    profiles = []
    for size, output in zip(shape, place, strict=True):
        profiles.append(np.zeros(size))
        for share, cell in zip(
            resizing_matrix(bins, size, "bilinear", True)[output], bin_edges(size, bins), strict=True
        ):
            profiles[-1][cell] += share / (cell.stop - cell.start)
    return np.outer(*profiles)


def tap_shares(shape: tuple[int, ...], rate: int, kernel_size: int = 3) -> TapShares:
    """How a map of (height, width) fares under SAME padding."""
    down, across = (axis.inside().sum(axis=1) for axis in windows(shape, kernel_size, rate))
    whole, single = (float((down == count).mean() * (across == count).mean()) for count in (kernel_size, 1))
    return TapShares(float(1 - down.mean() * across.mean() / kernel_size**2), whole, single)


def _pooled_branch(maps: np.ndarray, bins: int, unit: Unit | None) -> np.ndarray:
    pooled = adaptive_average_pool(maps, bins)
    return resize(pooled if unit is None else unit(pooled), (maps.shape[1], maps.shape[2]), align_corners=True)


def _require_units(units: Sequence[Unit | None], count: int, which: str) -> None:
    if not count:
        raise ValueError("A context module needs at least one branch.")
    if len(units) != count:
        raise ValueError(f"There must be {count} units, {which}, not {len(units)}.")
