"""One item's files, read and checked against each other."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from latticescope import io
from latticescope.io.labels import Colour
from latticescope.io.masks import VOID, read_mask
from latticescope.io.outputs import read_output
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels
from latticescope.points.cloud import Cloud
from latticescope.segment import crf, fitted
from latticescope.segment.given import read_strokes
from latticescope.segment.strokes import checked_strokes


class Options(NamedTuple):
    """What is chosen once, and never searched."""

    ignore: int = VOID  # the true label that is not scored
    kind: str = "auto"  # of a network's outputs, and the next two
    axes: str = "auto"
    confidence: float = crf.CONFIDENCE
    coding: str = "llc"
    colours: tuple[tuple[int, Colour], ...] = ()  # of the classes, for masks that are colour-coded


@dataclass(frozen=True, eq=False)
class Case:
    inputs: tuple[Any, ...]  # of the operator
    subject: np.ndarray | Cloud  # the photo or the cloud
    truth: np.ndarray
    untouched: np.ndarray  # the result of doing nothing
    remark: str = ""  # on how it was read
    keywords: dict[str, Any] = field(default_factory=dict)
    labels: np.ndarray | None = None  # the true label that each of the operator's stands for
    ignored: int | None = None
    scale: tuple[float, float] = (0, 1)  # the values that are scored as 0 and 1

    def comparable(self, result: np.ndarray) -> np.ndarray:
        """The operator's result in the truth's terms: its labels, or its scale and with no alpha."""
        if self.labels is not None:
            return self.labels.take(result)
        colours = result[..., : self.truth.shape[-1]]
        return colours if self.scale == (0, 1) else (colours - self.scale[0]) / (self.scale[1] - self.scale[0])


def refining(options: Options, photo: str, output: str, truth: str) -> Case:
    image, colours = _photo(photo), dict(options.colours)
    shape = image.shape[0], image.shape[1]
    reading = read_output(output).understood(shape, options.kind, options.axes, options.ignore, colours)
    mask = read_mask(truth).in_colours({**reading.palette, **colours}, options.ignore)
    true, ignored = mask.as_truth(shape, reading.numbers.tolist(), options.ignore)
    values = fitted(reading.values, shape, reading.kind)  # type: ignore[arg-type]
    keywords: dict[str, Any] = {"kind": reading.kind, "confidence": options.confidence, "unknown": -1}
    unary = crf.unary_of(values, shape, **keywords, device="cpu")
    remark = f"{len(reading.numbers)} classes, {reading.kind}" + f", classes {reading.axes}" * (values.ndim == 3)
    strangers = set(np.unique(true).tolist()) - {ignored, *reading.numbers.tolist()}
    if strangers and reading.kind != "labels":
        remark += f"; no class for the true label {min(strangers)}"
    before = reading.numbers.take(unary.argmin(axis=1).reshape(shape))
    return Case((values, image), image, true, before, remark, keywords, reading.numbers, ignored)


def painting(options: Options, photo: str, strokes: str, truth: str) -> Case:
    from scipy.ndimage import distance_transform_edt

    image, mask = _photo(photo), read_strokes(strokes, dict(options.colours))
    shape = image.shape[0], image.shape[1]
    mask.require_shape(shape)
    marks = checked_strokes(mask.labels, shape)
    true, ignored = (
        read_mask(truth).in_colours(dict(options.colours), options.ignore).as_truth(shape, [VOID], options.ignore)
    )
    labels, remark = _labels_under(marks, true, ignored, strokes)
    nearest = marks[tuple(distance_transform_edt(marks == 0, return_distances=False, return_indices=True))]
    return Case((image, marks), image, true, labels.take(nearest), remark, labels=labels, ignored=ignored)


def painting_points(options: Options, scan: str, strokes: str, truth: str) -> Case:
    from scipy.spatial import KDTree

    cloud = io.read_cloud(scan)
    marks = checked_strokes(io.read_labels(strokes), (len(cloud),))
    true = _classes_in(truth)
    _require_same((len(cloud),), true.shape, scan, truth)
    labels, remark = _labels_under(marks, true, options.ignore, strokes)
    places, painted = np.nan_to_num(cloud.xyz, posinf=0, neginf=0), np.flatnonzero(marks)
    nearest = marks[painted[KDTree(places[painted]).query(places)[1]]]
    return Case((cloud, marks), cloud, true, labels.take(nearest), remark, labels=labels, ignored=options.ignore)


def _classes_in(path: str) -> np.ndarray:
    if not io.is_cloud(path):
        return io.read_labels(path)
    fields = io.read_cloud(path).fields
    for name in "classification", "label":
        if name in fields:
            return np.asarray(fields[name])
    raise ValueError(f"{Path(path).name} has no field named classification or label, so it holds no truth.")


def _labels_under(marks: np.ndarray, truth: np.ndarray, ignored: int | None, path: str) -> tuple[np.ndarray, str]:
    """Data sets number strokes and truth differently, so a class stands for the label that most of it lies on."""
    numbers = np.unique(marks[marks > 0]).tolist()
    labels = np.full(numbers[-1] + 1, -1)
    for number in numbers:
        under = truth[marks == number]
        found, counts = np.unique(under[under != ignored], return_counts=True)
        if 2 * counts.sum() < len(under):
            raise ValueError(
                f"In {Path(path).name}, the strokes of class {number} lie on the ignored label {ignored}. "
                "Ignore another."
            )
        labels[number] = found[counts.argmax()]
    return labels, ", ".join(f"stroke {number} is label {labels[number]}" for number in numbers)


def restoring(options: Options, photo: str, truth: str) -> Case:
    image = _photo(photo)
    return _beside_image((image,), image, image, photo, truth)


def guiding(options: Options, photo: str, guide: str, truth: str) -> Case:
    case, deciding = restoring(options, photo, truth), _photo(guide)
    _require_same(case.truth.shape[:2], deciding.shape[:2], photo, guide)
    return replace(case, keywords={"guide": deciding})


def enlarging(options: Options, coarse: str, guide: str, truth: str) -> Case:
    from latticescope.filters.upsampling import require_same_proportions, without_missing

    values, image = _photo(coarse), _photo(guide)
    require_same_proportions(values, image)
    bilinear = fitted(without_missing(values)[0], (image.shape[0], image.shape[1]))
    return _beside_image((values, image), image, bilinear, guide, truth)


def standing_out(options: Options, photo: str, truth: str) -> Case:
    image, mask = _photo(photo), _photo(truth)[..., 0]
    _require_same(image.shape[:2], mask.shape, photo, truth)
    true = (mask > mask.max() / 2).astype(np.uint8)
    return Case((image,), image, true, np.zeros_like(true), labels=np.arange(2))


def smoothing_points(options: Options, scan: str, truth: str) -> Case:
    cloud, true = io.read_cloud(scan), io.read_cloud(truth)
    _require_same((len(cloud),), (len(true),), scan, truth)
    if cloud.rgb is None or true.rgb is None:
        raise ValueError(f"{Path(scan if cloud.rgb is None else truth).name} has no colours to score.")
    return Case((cloud, "rgb"), cloud, as_unit_floats(true.rgb), as_unit_floats(cloud.rgb))


def _beside_image(inputs: tuple[Any, ...], image: np.ndarray, untouched: np.ndarray, sized: str, truth: str) -> Case:
    """A truth that runs beyond 0..1, as depths do, is scored on its own range."""
    true = _photo(truth)
    _require_same(image.shape[:2], true.shape[:2], sized, truth)
    if (channels := colour_channels(true)) != colour_channels(untouched):
        raise ValueError(f"{Path(truth).name} has {channels} channels, and its input {colour_channels(untouched)}.")
    if not (known := true[np.isfinite(true)]).size:
        raise ValueError(f"{Path(truth).name} holds no finite value to score.")
    low, high = float(known.min()), float(known.max())
    scale = (0, 1) if (low >= 0 and high <= 1) or low == high else (low, high)
    case = Case(inputs, image, true[..., :channels], untouched, scale=scale)
    return replace(case, truth=case.comparable(true), untouched=case.comparable(untouched))


def _photo(path: str) -> np.ndarray:
    return as_pixels(io.read_image(path))


def _require_same(shape: tuple[int, ...], other: tuple[int, ...], path: str, other_path: str) -> None:
    if shape != other:
        first, second = (" × ".join(map(str, each[::-1])) + " points" * (len(each) == 1) for each in (shape, other))
        raise ValueError(f"{Path(other_path).name} is {second}, and {Path(path).name} {first}. They must match.")
