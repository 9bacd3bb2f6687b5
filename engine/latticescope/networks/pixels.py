"""The image of SPLATNet 2D-3D, as a list of those pixels that have a place in the cloud."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.neighbours import knn, voxels_of
from latticescope.networks.features import image_channels
from latticescope.networks.nodes import Readings, Survey
from latticescope.networks.senses import centred_colours
from latticescope.operators import checkpoint
from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite


class Pixels(NamedTuple):
    places: np.ndarray  # (p, 2) row and column, from 0
    xyz: np.ndarray  # (p, 3) in voxels
    channels: np.ndarray  # (p, c)
    nodes: np.ndarray  # (p,) the node that each shows

    def take(self, rows: np.ndarray) -> "Pixels":
        return Pixels(*(each[rows] for each in self))


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo that is registered to a cloud."""

    image: np.ndarray  # (H, W, 3), on an image's usual scale
    xyz: np.ndarray  # (H, W, 3) what each pixel shows, in the cloud's coordinates; NaN where that is unknown


def overhead_places(xyz: np.ndarray) -> np.ndarray:
    """(n, 2) the row and column over each node."""
    places = np.floor(xyz[:, 1::-1] * np.array([-1, 1], np.float32) + 0.5).astype(np.int32)
    return places - np.array([places[:, 0].min(), places[:, 1].min()], np.int32)


def overhead_pixels(nodes: Readings) -> Pixels:
    """The cloud seen from above with north up, a voxel to a pixel. Each pixel shows its highest node."""
    places = overhead_places(nodes.xyz)
    cells = voxels_of(np.column_stack([places, np.zeros(len(places), np.int32)]) - places.max() // 2, 1)
    top, shown = np.full(cells.count, -np.inf, np.float32), np.zeros(cells.count, np.int32)
    np.maximum.at(top, cells.owners, nodes.xyz[:, 2])
    highest = np.flatnonzero(nodes.xyz[:, 2] == top[cells.owners])
    shown[cells.owners[highest]] = highest
    checkpoint()
    seen = nodes.take(shown)
    return Pixels(places[shown], seen.xyz, image_channels(seen), shown)


def photo_pixels(photo: Photo, survey: Survey) -> Pixels:
    image, xyz = as_numbers(photo.image, "The photo's image"), as_numbers(photo.xyz, "The photo's xyz")
    if image.ndim != 3 or image.shape[2] != 3 or xyz.shape != image.shape:
        raise ValueError(f"A photo's image and xyz must both be (H, W, 3), not {image.shape} and {xyz.shape}.")
    require_finite(image, "The photo's image")
    placed = np.isfinite(xyz).all(axis=2)
    if not placed.any():
        raise ValueError("No pixel of the photo has finite coordinates.")
    local = survey.frame.to_voxels(xyz[placed])
    shown = knn(survey.nodes.xyz, 1, queries=local)[0][:, 0]
    seen = Readings(local, survey.nodes.ground[shown], {"colour": centred_colours(as_unit_floats(image[placed]))})
    return Pixels(np.argwhere(placed).astype(np.int32), local, image_channels(seen), shown)


def pixel_taps(places: np.ndarray, rates: Sequence[int]) -> list[np.ndarray]:
    """For each rate, (p, 9): the pixels in a dilated 3×3 window, with −1 for those that are absent."""
    rows, columns = (places.astype(np.int64) - places.min(axis=0)).T
    width = int(columns.max()) + max(rates) + 1
    order = (rows * width + columns).argsort().astype(np.int32)
    keys, tables = (rows * width + columns)[order], []
    for rate in rates:
        shifts = rate * (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
        tables.append(np.empty((len(keys), len(shifts)), np.int32))
        cpu.launch(_match_keys, len(keys), keys, order, shifts, tables[-1])
    return tables


@kernel
def _match_keys(
    start: int, stop: int, keys: np.ndarray, order: np.ndarray, shifts: np.ndarray, taps: np.ndarray
) -> None:
    """The keys ascend, so each tap's search goes on from where its last one ended."""
    for tap in range(len(shifts)):
        found = max(start - abs(shifts[tap]), 0)
        for place in range(start, stop):
            wanted = keys[place] + shifts[tap]
            while found < len(keys) - 1 and keys[found] < wanted:
                found += 1
            taps[order[place], tap] = order[found] if keys[found] == wanted else -1
