"""What a segmentation network saved: probabilities, logits or labels, with the classes first or last."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from latticescope.io.atomic import CheckedFile, replacing
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.images import TIFF_SUFFIXES
from latticescope.io.labels import Colour, native_numbers, read_array, stored_samples
from latticescope.io.masks import VOID, Mask, mask_of, palette_of
from latticescope.io.values import whole_numbers
from latticescope.operators.arrays import as_numbers, full_scale, require_finite

PROBABILITY_SUFFIXES = (".npy", ".npz", *TIFF_SUFFIXES)
OUTPUT_SUFFIXES = (*PROBABILITY_SUFFIXES, ".png")
KINDS = ("auto", "probabilities", "logits", "labels")
AXES = ("auto", "last", "first")  # where the classes are

_ARRAY_NAMES = ("prob", "probs", "probabilities", "softmax", "logits", "logit", "scores", "output", "out", "pred")
_MOST_LABELS = 4096
_SAME_SHAPE = 0.1  # in the logarithm of height over width


@dataclass(frozen=True, eq=False)
class Reading:
    """An output, understood."""

    values: np.ndarray  # (h, w, L), with L = 1 for the second of two classes; or (h, w) columns, and −1 for unknown
    kind: str
    axes: str
    numbers: np.ndarray  # the class of each column
    palette: Mapping[int, Colour] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Output:
    name: str  # for messages
    values: np.ndarray  # two or three axes, as stored
    mask: Mask | None = None  # if it can be labels

    def understood(
        self,
        shape: tuple[int, int],
        kind: str = "auto",
        axes: str = "auto",
        ignored: int = VOID,
        colours: Mapping[int, Colour] | None = None,
    ) -> Reading:
        """For an image of this (H, W), which it spans whole. What "auto" cannot tell raises `ValueError`."""
        if kind not in KINDS or axes not in AXES:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, and axes one of {', '.join(AXES)}.")
        if kind == "labels" or (kind == "auto" and self.mask and not self.mask.is_soft):
            reading = self._as_labels(ignored, colours or {})
        else:
            reading = self._as_scores(shape, kind, axes)
        (rows, columns), (height, width) = reading.values.shape[:2], shape
        own, wanted = math.log(rows / columns), math.log(height / width)
        if own * wanted < 0 and min(abs(own), abs(wanted)) > _SAME_SHAPE:
            raise ValueError(
                f"{self.name} is {columns} × {rows}, and the image {width} × {height}: one of them is on its side. "
                "Check that they belong together, and the order of the axes."
            )
        return reading

    def _as_labels(self, ignored: int, colours: Mapping[int, Colour]) -> Reading:
        if self.mask is None:
            raise ValueError(f"{self.name} does not hold one whole number for each pixel, so it is not labels.")
        mask = self.mask.in_colours(colours, ignored)
        numbers = mask.numbers if mask.is_binary and ignored == VOID else mask.numbers[mask.numbers != ignored]
        if not 2 <= len(numbers) <= _MOST_LABELS:
            raise ValueError(
                f"{self.name} holds {len(numbers):,} of the 2 to {_MOST_LABELS:,} classes that a CRF can choose among, "
                f"with {ignored} ignored."
            )
        columns = np.where(np.isin(mask.labels, numbers), numbers.searchsorted(mask.labels), -1)
        return Reading(columns, "labels", "last", numbers, mask.palette)

    def _as_scores(self, shape: tuple[int, int], kind: str, axes: str) -> Reading:
        values = self.values
        if values.dtype.kind == "f" and (np.isnan(values.min()) or values.max() == np.inf):
            require_finite(np.where(values == -np.inf, 0, values), self.name)
        values = values if kind == "logits" else _as_shares(values)
        low, high = (float(end) / full_scale(values.dtype) for end in (values.min(), values.max()))
        fits = -1e-3 <= low <= high <= 1 + 1e-3
        if kind == "probabilities" and not fits:
            raise ValueError(f"{self.name} runs from {low:.3g} to {high:.3g}, so it is not probabilities. Try logits.")
        if values.ndim == 2:
            values, axes = values[..., None], "last"
        elif axes == "auto":
            axes = self._class_axis(values, shape)
        values = np.ascontiguousarray(np.moveaxis(values, 0, 2) if axes == "first" else values)
        kind = kind if kind != "auto" else "probabilities" if fits else "logits"
        return Reading(values, kind, axes, np.arange(max(values.shape[2], 2)))

    def _class_axis(self, values: np.ndarray, shape: tuple[int, int]) -> str:
        """By the first sign that tells the two orders apart."""
        stored = values.shape
        maps = {"last": stored[:2], "first": stored[1:]}
        some = {"last": values[::7, ::7], "first": np.moveaxis(values[:, ::7, ::7], 0, 2)}
        slopes = {axes: math.log(rows / columns) for axes, (rows, columns) in maps.items()}
        wanted, scale = math.log(shape[0] / shape[1]), full_scale(values.dtype)
        signs = (
            lambda axes: np.allclose(some[axes].sum(axis=2, dtype=np.float64), scale, rtol=0.05),
            lambda axes: maps[axes] == tuple(shape),
            lambda axes: min(abs(slopes[axes] - wanted), abs(slopes[axes])) < _SAME_SHAPE,
            lambda axes: 4 * some[axes].shape[2] <= min(maps[axes]),
        )
        for sign in signs:
            if len(found := [axes for axes in maps if sign(axes)]) == 1:
                return found[0]
        raise ValueError(f"{self.name} is {stored}, and its classes may come first or last. Choose its axes.")


def _as_shares(values: np.ndarray) -> np.ndarray:
    """Probabilities that were saved in per cent, or as 0..255 in a wider type, on the scale 0..1. Others unchanged."""
    if values.ndim == 3 and full_scale(values.dtype) == 1 and (some := values[::7, ::7]).min() >= 0:
        for sums in some.sum(axis=2, dtype=np.float64), values[:, ::7, ::7].sum(axis=0, dtype=np.float64):
            for whole in (each for each in (100, 255) if np.allclose(sums, each, rtol=0.03)):
                return values / np.float32(whole)
    return values


def read_output(path: AnyPath) -> Output:
    """From NPY, NPZ, TIFF or PNG. A batch of one is taken out of its batch."""
    path = Path(path)
    with reading(path, OUTPUT_SUFFIXES):
        values, palette, is_picture = _stored(path)
        while values.ndim > 2 and 1 in (values.shape[0], values.shape[-1]):
            values = values[0] if len(values) == 1 else values[..., 0]
        if values.ndim not in (2, 3) or not values.size:
            raise Unreadable(f"its shape is {values.shape}. Save one image's (H, W, classes) or (classes, H, W).")
        if values.ndim == 2:
            may_be_mask = whole_numbers(values) is not None
        else:
            may_be_mask = is_picture and not np.allclose(values.sum(axis=2), full_scale(values.dtype), rtol=0.02)
        return Output(path.name, values, mask_of(path.name, values, palette) if may_be_mask else None)


def _stored(path: Path) -> tuple[np.ndarray, dict[int, Colour], bool]:
    """The numbers, any palette, and whether they are a picture's."""
    suffix = path.suffix.lower()
    if suffix in (".npy", ".npz"):
        return read_array(path) if suffix == ".npy" else _only_array(path), {}, False
    if suffix in TIFF_SUFFIXES:
        from latticescope.io.tiff import read_stack

        if (stack := read_stack(path)) is not None:
            return as_numbers(stack, "A network's output"), {}, False
    return stored_samples(path), palette_of(path), True


def _only_array(path: Path) -> np.ndarray:
    from latticescope.io.npy import arrays_in

    arrays = arrays_in(path, _ARRAY_NAMES)
    if len(maps := [each for each in arrays.values() if each.ndim >= 2]) != 1:
        raise Unreadable(f"it holds {', '.join(arrays) or 'nothing'}. Name the network's output prob.")
    return native_numbers(maps[0])


def write_probabilities(path: AnyPath, probabilities: np.ndarray, *, overwrite: bool = False) -> None:
    """(H, W, L) float32 as NPY, as `prob` in an NPZ, or as a TIFF with a page for each class."""
    suffix = output_suffix(path, PROBABILITY_SUFFIXES)
    with replacing(path, overwrite=overwrite) as temporary, CheckedFile(temporary) as file:
        if suffix == ".npy":
            np.save(file, probabilities)
        elif suffix == ".npz":
            np.savez(file, prob=probabilities)
        else:
            from tifffile import imwrite

            pages = np.moveaxis(probabilities, 2, 0)
            imwrite(file, (each.tobytes() for each in pages), shape=pages.shape, dtype=pages.dtype, photometric=1)
