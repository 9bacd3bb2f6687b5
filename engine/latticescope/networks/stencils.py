"""SPLATNet's geometry: a lattice for each scale, and those that join an image to the points."""

from typing import Any, NamedTuple

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.lattice import LatticeConvolution
from latticescope.lattice.convolution import LEAST_DENSITY
from latticescope.networks.links import Links
from latticescope.networks.pixels import Pixels, pixel_taps
from latticescope.networks.settings import SplatSettings


class Stencil(NamedTuple):
    """All that a BCL needs of its lattice."""

    inputs: Links  # each input point's simplex
    taps: Links
    outputs: Links  # each output point's simplex, its weights divided by the density


class Picture(NamedTuple):
    channels: Any  # (p, c)
    taps: tuple[Links, ...]  # 3×3, at rates 1, 2, 4 …
    to_points: Stencil
    to_pixels: Stencil


class Lattices(NamedTuple):
    scales: tuple[Stencil, ...]
    picture: Picture | None


def stencil_of(layer: LatticeConvolution, *, normalize: bool = True) -> Stencil:
    (rows, weights), count = layer.grid.footprints(), len(layer.taps)
    inputs, outputs = slice(layer.point_count), slice(layer.first_output, None)
    sliced = weights[outputs] / (layer.density[:, None] + LEAST_DENSITY) if normalize else weights[outputs]
    return Stencil(
        Links(rows[inputs], count, weights[inputs]), Links(layer.taps, count), Links(rows[outputs], count, sliced)
    )


def lattices_of(xyz: np.ndarray, pixels: Pixels | None, settings: SplatSettings) -> Lattices:
    """On the device of `xyz`."""
    scales = tuple(stencil_of(LatticeConvolution(xyz / np.float32(sigma))) for sigma in settings.sigmas)
    return Lattices(scales, None if pixels is None else _picture_of(xyz, pixels, settings))


def _picture_of(xyz: np.ndarray, pixels: Pixels, settings: SplatSettings) -> Picture:
    put, sigma = device_of(xyz).put, np.float32(settings.finest_sigma)
    of_points, of_pixels = xyz / sigma, put(pixels.xyz / sigma)
    tables = pixel_taps(pixels.places, [2**layer for layer in range(len(settings.image_widths))])
    return Picture(
        put(pixels.channels),
        tuple(Links(put(table), len(table)) for table in tables),
        stencil_of(LatticeConvolution(of_pixels, at=of_points, reach=0)),
        stencil_of(LatticeConvolution(of_points, at=of_pixels, reach=0)),
    )
