"""Masks as data sets ship them: grey, with a palette, or with a colour for each class."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from latticescope.io.errors import AnyPath, Unreadable, reading
from latticescope.io.images import TIFF_SUFFIXES
from latticescope.io.labels import LABEL_SUFFIXES, Colour, read_array, stored_samples, voc_palette
from latticescope.io.values import quantised, unit_colours, whole_numbers
from latticescope.operators.arrays import full_scale

MASK_SUFFIXES = (*LABEL_SUFFIXES, ".bmp", ".gif")
VOID = 255  # the usual label to ignore

_MOST_COLOURS = 256
_VOC_CLASSES = 21
_MANY_LEVELS = 32
_RAMPS = 0.45  # the share of steps that the next pixel continues. In noise it is a third, and in labels near 0
_BUSIEST = 0.08  # the share of a mask's pixels that differ from the next


@dataclass(frozen=True, eq=False)
class Mask:
    """0 is a class like any other."""

    name: str  # for messages
    labels: np.ndarray  # (H, W) integers
    palette: Mapping[int, Colour] = field(default_factory=dict)
    is_colour_coded: bool = False  # then its numbers are not the file's own
    is_numbered: bool = True  # or else they only count its colours

    @cached_property
    def numbers(self) -> np.ndarray:
        """Those that it holds, ascending."""
        is_small = self.labels.dtype == np.uint8
        return np.flatnonzero(np.bincount(self.labels.ravel())) if is_small else np.unique(self.labels)

    @property
    def is_binary(self) -> bool:
        """Black and white, in which 255 is the object and is not to be ignored."""
        return self.numbers.tolist() == [0, VOID] and self.palette.get(VOID, (255, 255, 255)) == (255, 255, 255)

    @cached_property
    def is_soft(self) -> bool:
        """Grey levels that are amounts and not classes: they run up to nearly white, or rise and fall in ramps."""
        white, levels = full_scale(self.labels.dtype), self.numbers
        if self.palette or white == 1 or len(levels) <= _MANY_LEVELS:
            return False
        steps = np.sign(np.diff(self.labels[::4].astype(np.int64)))
        on_ramps = np.count_nonzero(steps[:, 1:] * steps[:, :-1] > 0)
        return bool(levels[-2] > 0.85 * white or on_ramps > _RAMPS * np.count_nonzero(steps))

    def in_colours(self, colours: Mapping[int, Colour], ignored: int = VOID) -> "Mask":
        """A colour-coded mask, numbered as these classes are. Black, white or VOC's void is ignored if it is none."""
        if not (colours and self.is_colour_coded):
            return self
        spare = dict.fromkeys([(0, 0, 0), (255, 255, 255), (224, 224, 192)], ignored)
        numbers = spare | {colour: number for number, colour in colours.items()}
        own = [self.palette[number] for number in self.numbers.tolist()]
        for colour in set(own) - numbers.keys():
            raise ValueError(f"{self.name} holds the colour {colour}, which no class has. Add it to the class names.")
        labels = np.array([numbers[each] for each in own])[self.numbers.searchsorted(self.labels)]
        return replace(self, labels=labels, palette=colours, is_numbered=True)

    def require_shape(self, shape: tuple[int, ...]) -> None:
        if self.labels.shape != tuple(shape):
            (height, width), (rows, columns) = shape, self.labels.shape
            raise ValueError(f"{self.name} is {columns} × {rows}, and the image {width} × {height}. They must match.")

    def as_truth(self, shape: tuple[int, int], classes: Collection[int], ignored: int) -> tuple[np.ndarray, int | None]:
        """The labels to score a result with these class numbers against, and the one among them to leave out."""
        self.require_shape(shape)
        if not self.is_numbered:
            raise ValueError(
                f"{self.name} codes its classes as colours, and does not say which is which. "
                "Give class names with their colours."
            )
        if set(classes) == {0, 1} and self.is_soft:  # a black and white mask with smoothed edges
            return (self.labels > full_scale(self.labels.dtype) / 2).astype(np.uint8), None
        scored = set(self.numbers.tolist()) - {ignored}
        if set(classes) == {0, 1} and (self.is_binary or scored == {0, VOID}):
            return np.where(self.labels == VOID, 1, self.labels), ignored
        if not scored:
            raise ValueError(f"{self.name} holds only the ignored label {ignored}.")
        return self.labels, None if self.is_binary and ignored == VOID and VOID in classes else ignored


def read_mask(path: AnyPath) -> Mask:
    """A colour-coded mask gets PASCAL VOC's numbers if it has that set's colours. See `Mask.in_colours` for others."""
    path = Path(path)
    with reading(path, MASK_SUFFIXES):
        if path.suffix.lower() != ".npy":
            return mask_of(path.name, stored_samples(path), palette_of(path))
        values = read_array(path)
        return mask_of(path.name, values if values.ndim == 2 else values.squeeze())


def mask_of(name: str, samples: np.ndarray, palette: Mapping[int, Colour] | None = None) -> Mask:
    """From (H, W) numbers or (H, W, 3) colours. Call it inside `reading`."""
    if (labels := whole_numbers(samples)) is None:
        raise Unreadable("it holds fractions, not labels. Save the labels as integers.")
    if labels.ndim == 2:
        return Mask(name, labels, palette or {})
    if labels.shape[2:] != (3,) or labels.dtype.kind != "u":
        raise Unreadable(f"its shape is {labels.shape}. Save one label or one RGB colour for each pixel.")
    red, green, blue = np.moveaxis(quantised(labels, np.uint8), 2, 0).astype(np.int32)
    packed = red << 16 | green << 8 | blue
    codes = np.unique(packed)
    if len(codes) > _MOST_COLOURS:
        raise Unreadable(f"it has {len(codes):,} colours, too many for classes. Save it with no smoothing or JPEG.")
    colours = [(code >> 16, code >> 8 & 255, code & 255) for code in codes.tolist()]
    usual = {tuple(voc_palette()[number].tolist()): number for number in (*range(_VOC_CLASSES), VOID)}
    is_voc = all(each in usual for each in colours)
    places = codes.searchsorted(packed)
    if not is_voc and _is_smoothed(places, len(codes)):
        raise Unreadable(f"its edges are smoothed, into {len(codes)} colours. Use a hard pencil, and do not resize it.")
    first = codes[0] > 0  # so that only black is ever 0, which strokes take for unmarked
    numbers = np.array([usual[each] if is_voc else place + first for place, each in enumerate(colours)])
    own = dict(zip(numbers.tolist(), colours, strict=True))
    return Mask(name, numbers[places], own, is_colour_coded=True, is_numbered=is_voc)


def _is_smoothed(places: np.ndarray, count: int) -> bool:
    """Whether most colours are only fringes, which lie between two others. A thin line has one on both sides."""
    is_between = np.zeros(places.shape, bool)
    for marks, lines in (is_between, places), (is_between.T, places.T):
        marks[1:-1] |= (lines[:-2] != lines[1:-1]) & (lines[1:-1] != lines[2:]) & (lines[:-2] != lines[2:])
    fringes = 2 * np.bincount(places[is_between], minlength=count) > np.bincount(places.ravel())
    return bool(2 * fringes.sum() > count and is_between.mean() < 0.25)


def looks_like_mask(path: Path) -> bool:
    """Whether a PNG is grey or has a palette, and is nearly all flat patches."""
    from latticescope.io.pictures import _opened

    with reading(path, (".png",)), _opened(path) as picture:
        rows = np.asarray(picture)[::8] if picture.mode in ("P", "L", "1") else None
    return rows is not None and int(np.sum(rows[:, 1:] != rows[:, :-1])) <= max(_BUSIEST * rows.size, len(rows))


def palette_of(path: Path) -> dict[int, Colour]:
    """Empty if the picture has none."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        from tifffile import TiffFile

        with TiffFile(path) as file:
            stored = file.pages.first.colormap
        table: np.ndarray = np.zeros((0, 3)) if stored is None else quantised(unit_colours(*stored), np.uint8)
    else:
        from latticescope.io.pictures import _opened

        with _opened(path) as picture:
            table = np.reshape(picture.getpalette() or [] if picture.mode == "P" else [], (-1, 3))
    return {number: (red, green, blue) for number, (red, green, blue) in enumerate(table.tolist())}
