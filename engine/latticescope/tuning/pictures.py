"""Small pictures of results, and a sweep's contact sheet."""

from collections.abc import Sequence

import numpy as np

from latticescope import io
from latticescope.operators import report
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels
from latticescope.points.cloud import Cloud
from latticescope.tuning.cases import Case
from latticescope.tuning.collection import Item
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.sweep import Sweep
from latticescope.tuning.tasks import Settings

# Beside doing nothing.
CHANGES = {"Fixed": (74, 163, 255), "Broken": (255, 148, 71), "Still wrong": (150, 156, 167)}
_SIDE = 256
_CROP = 120, 160
_CAPTION, _GAP = 34, 6


def thumbnail(problem: Problem, item: Item, settings: Settings | None, bench: Bench) -> np.ndarray:
    """(h, w, 3) uint8 of an item's result, or for a classifier of the item."""
    return photo_of(item) if problem.task.learns else picture_of(*bench.result(problem, item, settings))


def photo_of(item: Item) -> np.ndarray:
    image = as_pixels(io.read_image(item.paths[0]))
    return _rgb(image.reshape(-1, image.shape[2])[_thinned(image.shape)])


def picture_of(case: Case, result: np.ndarray) -> np.ndarray:
    """The middle of a filter's result, pixel for pixel, or the labels that were fixed and broken."""
    if isinstance(case.subject, Cloud):
        shown, backdrop = _from_above(case.subject)
    elif case.labels is None:
        top, left = (max((side - crop) // 2, 0) for side, crop in zip(result.shape, _CROP, strict=False))
        return _rgb(result[top : top + _CROP[0], left : left + _CROP[1]])
    else:
        shown = _thinned(case.subject.shape)
        backdrop = case.subject.reshape(result.size, -1)[shown]
    if case.labels is None:
        return _rgb(result[shown] * (shown >= 0)[..., None])
    truth, before, after = (each.ravel()[shown] for each in (case.truth, case.untouched, result))
    picture, was, now = _rgb(backdrop), before == truth, after == truth
    picture //= 2
    for colour, where in zip(CHANGES.values(), (now & ~was, was & ~now, ~was & ~now), strict=True):
        picture[where & (truth != case.ignored) & (shown >= 0)] = colour
    return picture


def thumbnails(problem: Problem, item: Item, swept: Sweep, bench: Bench) -> list[np.ndarray | None]:
    found: list[np.ndarray | None] = []
    for cell, score in zip(swept.cells, swept.scores, strict=True):
        report("Drawing the cells", len(found) / len(swept.cells))
        found.append(None if score is None else thumbnail(problem, item, cell, bench))
    return found


def contact_sheet(problem: Problem, swept: Sweep, pictures: Sequence[np.ndarray | None]) -> np.ndarray:
    """(H, W, 3) uint8, with each cell's values and score under it."""
    from PIL import Image, ImageDraw

    (rows, columns), (height, width) = swept.shape, next(each for each in pictures if each is not None).shape[:2]
    across, down = max(width, _SIDE) + _GAP, height + _CAPTION
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), (13, 14, 17))
    for place, (cell, score, picture) in enumerate(zip(swept.cells, swept.scores, pictures, strict=True)):
        left, top = place % columns * across + _GAP, place // columns * down + _GAP
        if picture is not None:
            sheet.paste(Image.fromarray(picture), (left, top))
        verdict = "failed" if score is None else f"{problem.score.label} {score:.{problem.score.decimals}f}"
        caption = ", ".join(f"{name} {cell[name]:g}" for name in swept.axes) + f"\n{verdict}"
        ink = (255, 217, 102) if place == swept.best else (228, 230, 234)
        ImageDraw.Draw(sheet).text((left, top + height + 2), caption, ink, font_size=11, spacing=2)
    return np.asarray(sheet)


def _rgb(pixels: np.ndarray) -> np.ndarray:
    channels = [0, 1, 2] if colour_channels(pixels) >= 3 else [0, 0, 0]
    return np.ascontiguousarray((np.nan_to_num(pixels[..., channels]).clip(0, 1) * 255).round(), np.uint8)


def _thinned(shape: tuple[int, ...]) -> np.ndarray:
    """The numbers of the pixels to show."""
    step = -(-max(shape[:2]) // _SIDE)
    return np.add.outer(np.arange(0, shape[0], step) * shape[1], np.arange(0, shape[1], step))


def _from_above(cloud: Cloud) -> tuple[np.ndarray, np.ndarray]:
    """The highest point in each cell, or −1, and its colour or its height."""
    points = np.flatnonzero(np.isfinite(cloud.xyz).all(axis=1))
    points = points[np.argsort(cloud.xyz[points, 2], kind="stable")]
    places, side = cloud.xyz[points] - cloud.xyz[points].min(axis=0), min(_SIDE, int(len(points) ** 0.5 / 2) + 1)
    x, y = (places[:, :2] * (side - 1) / (places[:, :2].max() or 1)).astype(int).T
    ranks = np.full((y.max() + 1, x.max() + 1), -1)
    np.maximum.at(ranks, (y.max() - y, x), np.arange(len(points)))
    colours = (
        0.3 + 0.7 * ranks[..., None] / len(points) if cloud.rgb is None else as_unit_floats(cloud.rgb[points[ranks]])
    )
    return np.where(ranks < 0, -1, points[ranks]), colours * (ranks >= 0)[..., None]
