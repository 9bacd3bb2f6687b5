"""SPLATNet 2D-3D's pixels, laid out as pictures."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.memory import require_memory
from latticescope.neighbours import knn
from latticescope.networks.features import shown_colours
from latticescope.networks.pixels import Pixels, overhead_places


@dataclass(frozen=True, eq=False)
class Raster:
    image: np.ndarray  # (H, W, 3) in 0..1: colour, or else intensity, or else height. Black where there is no pixel
    labels: np.ndarray  # (H, W) class codes, or 0
    nodes: np.ndarray  # (H, W) int32: the node that each pixel shows, or −1
    pixels: np.ndarray  # (m, 2) the row and column of the pixel that stands for each node


def raster_of(pixels: Pixels, labels: np.ndarray, xyz: np.ndarray, *, from_photo: bool) -> Raster:
    """Each of the nodes at `xyz` belongs to the pixel above it, or to a photo's pixel nearest to it."""
    shape = (pixels.places.max(axis=0) + 1).tolist()
    require_memory(24.0 * shape[0] * shape[1], f"An image of {shape[1]:,} × {shape[0]:,} pixels")
    image, codes, nodes = np.zeros((*shape, 3), np.float32), np.zeros(shape, labels.dtype), np.full(shape, -1, np.int32)
    at = tuple(pixels.places.T)
    image[at], codes[at], nodes[at] = shown_colours(pixels.channels), labels, pixels.nodes
    places = pixels.places[knn(pixels.xyz, 1, queries=xyz)[0][:, 0]] if from_photo else overhead_places(xyz)
    return Raster(image, codes, nodes, places)
