"""Read and write labels and strokes: whole numbers, which no scaling or lossy format may touch."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from latticescope.io.atomic import CheckedFile, replacing
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.images import TIFF_SUFFIXES, decoder_for
from latticescope.io.values import whole_numbers
from latticescope.operators.arrays import as_numbers

LABEL_SUFFIXES = (".png", *TIFF_SUFFIXES, ".npy")

Colour = tuple[int, int, int]


def read_labels(path: AnyPath) -> np.ndarray:
    """Integers: a picture's (H, W) palette indices or grey values, or the array in an NPY file."""
    path = Path(path)
    with reading(path, LABEL_SUFFIXES):
        values = read_array(path) if path.suffix.lower() == ".npy" else _grey(stored_samples(path))
        labels = whole_numbers(values)
        if labels is None:
            raise Unreadable("it holds fractions, not labels. Save the labels as integers.")
        return labels


def read_array(path: Path) -> np.ndarray:
    from latticescope.io import npy

    return native_numbers(npy.array_in(path))


def native_numbers(values: np.ndarray) -> np.ndarray:
    if values.size == 0:
        raise Unreadable("its array is empty. Export it again.")
    if values.dtype.kind not in "biuf":
        raise Unreadable(f"its array holds {values.dtype}. Save plain numbers.")
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def stored_samples(path: Path) -> np.ndarray:
    """A picture's (H, W) indices or grey values, or its (H, W, 3) colours if they are not all grey."""
    samples = decoder_for(path).read_samples(path, as_labels=True)
    if samples.ndim == 2:
        return samples
    if samples.shape[2] in (2, 4):  # strokes painted on a clear layer
        samples = np.where(samples[..., -1:] > 0, samples[..., :-1], 0)
    return samples if (samples != samples[..., :1]).any() else samples[..., 0].copy()


def _grey(samples: np.ndarray) -> np.ndarray:
    if samples.ndim > 2:
        raise Unreadable("its classes are coded as colours. Save it as a palette or grey picture of class numbers.")
    return samples


def write_labels(
    path: AnyPath, labels: ArrayLike, *, palette: Mapping[int, Colour] | None = None, overwrite: bool = False
) -> None:
    """Save (H, W) labels as PNG or TIFF, or labels of any shape as NPY.

    A picture of labels up to 255 keeps the `palette`. In a PNG, any colour that it lacks is PASCAL VOC's.
    """
    suffix = output_suffix(path, LABEL_SUFFIXES)
    numbers = whole_numbers(as_numbers(labels, "labels"))
    if numbers is None or numbers.size == 0:
        raise ValueError("labels must be one or more whole numbers.")
    if suffix != ".npy":
        numbers = _as_picture(path, numbers)
    with replacing(path, overwrite=overwrite) as temporary:
        if suffix == ".npy":
            with CheckedFile(temporary) as file:
                np.save(file, numbers)
        else:
            _write_picture(temporary, numbers, suffix, palette or {})


def _as_picture(path: AnyPath, labels: np.ndarray) -> np.ndarray:
    if labels.ndim != 2:
        raise ValueError(f"Cannot write {path}: labels of shape {labels.shape} are no picture. Save them as NPY.")
    if labels.min() < 0 or labels.max() > 65535:
        raise ValueError(f"Cannot write {path}: a picture holds labels from 0 to 65535 only. Save them as NPY.")
    return np.ascontiguousarray(labels, np.min_scalar_type(labels.max()))


def _write_picture(path: Path, labels: np.ndarray, suffix: str, palette: Mapping[int, Colour]) -> None:
    from tifffile import imwrite

    from latticescope.io import pictures, tiff

    table = np.array([palette.get(number, usual) for number, usual in enumerate(voc_palette().tolist())], np.uint8)
    if suffix in TIFF_SUFFIXES and palette and labels.dtype == np.uint8:
        with CheckedFile(path) as file:
            imwrite(file, labels, photometric="palette", colormap=table.T.astype(np.uint16) * 257, metadata=None)
    elif suffix in TIFF_SUFFIXES:
        tiff.write(path, labels, None)
    elif labels.dtype == np.uint8:
        pictures.write_palette_png(path, labels, table)
    else:
        pictures.write_png(path, labels, None)


def voc_palette() -> np.ndarray:
    """(256, 3) PASCAL VOC colours: a label's bits are dealt to red, green and blue in turn."""
    bits = (np.arange(256)[:, None] >> np.arange(9)) & 1
    return (np.array([128, 64, 32]) @ bits.reshape(256, 3, 3)).astype(np.uint8)
