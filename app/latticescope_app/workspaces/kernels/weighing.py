"""One place's inputs and weights under each kernel. Every weight is the engine's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from latticescope.coding import encode, learn_codebook
from latticescope.convolution.stacks import convolutions
from latticescope.convolution.usage import trace
from latticescope.filters.bilateral import bilateral_sum
from latticescope.networks import Inspection
from latticescope.operators import Probe
from latticescope.points.overhead import PIXEL
from latticescope_app.workspaces.kernels.settings import ATTENTION, BILATERAL, DILATED, LLC, Kernel
from latticescope_app.workspaces.kernels.site import Site

PATCH = 11  # pixels along a side

_ATOMS, _ROUNDS, _PATCH_STEP = 256, 6, 4


class Codebook(NamedTuple):
    """k-means on the image's patches, with each centre moved to the real patch nearest to it."""

    patches: np.ndarray  # (H, W, PATCH, PATCH, 3) around every pixel, as a view
    pixels: np.ndarray  # (atoms,) where each atom lies
    atoms: np.ndarray  # (atoms, PATCH·PATCH·3)

    @classmethod
    def of(cls, site: Site) -> Self:
        padded = np.pad(site.overhead.image, [(PATCH // 2,) * 2] * 2 + [(0, 0)], "edge")
        patches, some = sliding_window_view(padded, (PATCH, PATCH, 3))[:, :, 0], np.s_[::_PATCH_STEP, ::_PATCH_STEP]
        pixels = np.arange(site.count).reshape(site.shape)[some].ravel()
        rows = patches[some].reshape(len(pixels), -1)
        centres = learn_codebook(rows, min(_ATOMS, len(rows)), rounds=_ROUNDS)
        chosen = np.unique(encode(centres, rows, "vq").indices)
        return cls(patches, pixels[chosen], rows[chosen])

    @property
    def nbytes(self) -> int:
        """The view would claim every patch."""
        return self.atoms.nbytes + self.patches[:, :, 0, 0].nbytes


@dataclass(frozen=True, eq=False)
class Weighing:
    """`output = Σ weights · values` over s inputs."""

    kernel: Kernel
    centre: np.ndarray  # (3,) where i is
    sources: np.ndarray  # (s,) pixels, or the network's nodes
    xyz: np.ndarray  # (s, 3)
    weights: np.ndarray  # (s,)
    values: np.ndarray  # (s,) one number of each input
    meaning: str  # of that number
    swatches: np.ndarray | None = None  # (s, h, w, 3) the whole of each input, where that is a picture

    @property
    def products(self) -> np.ndarray:
        return np.multiply(self.weights, self.values, dtype=np.float64)

    @property
    def distances(self) -> np.ndarray:
        """(s,) from i, as seen from above."""
        return np.hypot(*(self.xyz - self.centre).T[:2])

    @property
    def reach(self) -> float:
        return float(self.distances.max())


@dataclass(frozen=True, eq=False)
class Comparison:
    index: int  # of the probe's pixel
    weighings: tuple[Weighing, ...]  # in the order of `KERNELS`


def compare(site: Site, codebook: Codebook, look: Inspection, index: int, **settings: float) -> Comparison:
    probe = bilateral_probe(site, index, **settings)
    return Comparison(
        index,
        (
            _of_pixels(BILATERAL, site, index, probe.sources, probe.weights),
            _dilated(site, index, int(settings["rate"]), int(settings["layers"])),
            _llc(site, codebook, index, int(settings["neighbours"])),
            _attention(site, look, index, int(settings["block"]), int(settings["channel"])),
        ),
    )


def bilateral_probe(site: Site, index: int, **settings: float) -> Probe:
    sigmas = settings["sigma_space"] / PIXEL, settings["sigma_color"]
    return bilateral_sum(site.overhead.image, *sigmas, method="lattice").probe(index)


def table(comparison: Comparison) -> Iterator[tuple[object, ...]]:
    """A heading, and a row for each input of each kernel, the heaviest first."""
    yield "kernel", "j", "x_m", "y_m", "z_m", "weight", "value", "product"
    for each in comparison.weighings:
        columns = each.sources, *each.xyz.round(3).T, each.weights, each.values, each.products
        order = np.argsort(-np.abs(each.weights), kind="stable")
        yield from ((each.kernel.name, *row) for row in zip(*(column[order] for column in columns), strict=True))


def _of_pixels(kernel: Kernel, site: Site, index: int, pixels: np.ndarray, weights: np.ndarray) -> Weighing:
    colours = site.overhead.image.reshape(-1, 3).take(pixels, axis=0)
    brightness, swatches = colours @ np.full(3, 1 / 3, np.float32), colours[:, None, None]
    return Weighing(
        kernel, site.xyz_of(index), pixels, site.xyz_of(pixels), weights, brightness, "brightness", swatches
    )


def _dilated(site: Site, index: int, rate: int, layers: int) -> Weighing:
    """Each layer is a 3×3 mean. Taps in the padding read 0, so near the border the weights sum to less than 1."""
    stack, place = convolutions([rate] * layers), divmod(index, site.shape[1])
    down, across = (trace(stack, size, at)[0].counts for size, at in zip(site.shape, place, strict=True))
    rows, columns = np.flatnonzero(down), np.flatnonzero(across)
    pixels, paths = np.add.outer(rows * site.shape[1], columns), np.outer(down[rows], across[columns])
    return _of_pixels(DILATED, site, index, pixels.ravel(), paths.ravel() / 9**layers)


def _llc(site: Site, codebook: Codebook, index: int, neighbours: int) -> Weighing:
    patch = codebook.patches[divmod(index, site.shape[1])]
    code = encode(patch.reshape(1, -1), codebook.atoms, "llc", neighbours=min(neighbours, len(codebook.atoms)))
    pixels, atoms = codebook.pixels[code.indices], codebook.atoms[code.indices].reshape(-1, *patch.shape)
    middles = atoms[:, PATCH // 2, PATCH // 2].mean(1)
    meaning = "brightness in the middle"
    return Weighing(LLC, site.xyz_of(index), pixels, site.xyz_of(pixels), code.data, middles, meaning, atoms)


def _attention(site: Site, look: Inspection, index: int, block: int, channel: int) -> Weighing:
    """A deep block keeps few points, and its i is the one of those nearest to the probe."""
    name = [each.name for each in look.layers.values() if each.attends][block - 1]
    found = look.attention(int(site.overhead.points[index]), name)
    weights, values = found.channel_weights[:, channel], found.steps.values[:, channel]
    meaning = f"channel {channel} in {name.partition('.')[0]}"
    return Weighing(ATTENTION, found.xyz[0], found.neighbours, found.xyz, weights, values, meaning)
