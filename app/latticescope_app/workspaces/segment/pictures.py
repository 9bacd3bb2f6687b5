"""Each view as an (H, W, 3) float32 picture, with what its colours mean. No Qt, but for the entropy's scale."""

import math

import numpy as np

from latticescope.backend.devices import device_of, to_host
from latticescope_app.document.page import Page
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.segment.classes import Key, rgb_of
from latticescope_app.workspaces.segment.outcome import Colours, Score, Stage
from latticescope_app.workspaces.segment.solving import Solution, Truth

Drawn = tuple[np.ndarray, Colours]

_TINT = np.float32(0.5)  # of a label's colour over the photo
_CONTEXT = np.float32(0.25)  # the brightness of what a view is not about
_MAP = np.float32(0.85)
_RAMP_STEPS = 255


def backdrop(given: Photo) -> np.ndarray:
    """The photo as it is shown."""
    return given.shown_colours()


def _over(photo: np.ndarray, places: np.ndarray, colours: np.ndarray, opacity: np.float32) -> np.ndarray:
    """`colours[places]` over the photo."""
    picture = (colours * (opacity / 255)).astype(np.float32).take(places, axis=0)
    picture += photo * (1 - opacity)
    return picture


def overlay(photo: np.ndarray, columns: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Each class tinted, and outlined in its colour."""
    picture, is_edge = _over(photo, columns, colours, _TINT), np.zeros(columns.shape, bool)
    gap = 1 + max(columns.shape) // 1500
    for own, other in (np.s_[gap:], np.s_[:-gap]), (np.s_[:, gap:], np.s_[:, :-gap]):
        differs = columns[own] != columns[other]
        is_edge[own] |= differs
        is_edge[other] |= differs
    edges = np.flatnonzero(is_edge)
    picture.reshape(-1, 3)[edges] = colours[columns.ravel()[edges]] / 255
    return picture


def with_strokes(picture: np.ndarray, page: Page, key: Key) -> np.ndarray:
    """In place. Each has a dark rim, so that it shows on its own class's tint."""
    (height, width), flat, painted = picture.shape[:2], picture.reshape(-1, 3), page.strokes.indices
    rows, columns = np.divmod(painted, width)
    rim = 1 + max(height, width) // 1000
    for down, across in (-rim, 0), (rim, 0), (0, -rim), (0, rim):
        flat[(rows + down).clip(0, height - 1) * width + (columns + across).clip(0, width - 1)] = 0.05
    for each in page.classes:
        flat[page.strokes.of(each.number)] = np.divide(key.colour_of(each.code), 255)
    return picture


def _legend(title: str, labels: np.ndarray, key: Key) -> Colours:
    return Colours(title, key.colours_of(labels), tuple(map(key.name_of, labels.tolist())))


def _present(solution: Solution, columns: np.ndarray) -> np.ndarray:
    """The labels that some pixel has, the commonest first."""
    counts = np.bincount(columns.ravel())
    return solution.labels[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]


def labels_view(photo: np.ndarray, solution: Solution, stage: Stage, key: Key) -> Drawn:
    picture = overlay(photo, stage.columns, key.colours_of(solution.labels))
    return picture, _legend("Labels", _present(solution, stage.columns), key)


def mixture_view(
    title: str, photo: np.ndarray, solution: Solution, shares: np.ndarray, stage: Stage, key: Key
) -> Drawn:
    """The classes' colours, mixed by their (rows, L) shares."""
    colours = device_of(shares).put((key.colours_of(solution.labels) * (_MAP / 255)).astype(np.float32))
    picture = to_host(solution.refined.on_pixels(shares @ colours)) + photo * (1 - _MAP)
    return picture, _legend(title, _present(solution, stage.columns), key)


def entropy_view(photo: np.ndarray, solution: Solution, stage: Stage) -> Drawn:
    from latticescope_app.views.theme import ramp

    bits = to_host(solution.refined.on_pixels(stage.summary.entropy)) / math.log(2)
    most = min(math.log2(max(len(solution.labels), 2)), 3)
    levels = (bits * ((_RAMP_STEPS - 1) / most)).clip(0, _RAMP_STEPS - 1).astype(np.uint8)
    colours = ramp(_RAMP_STEPS)
    return _over(photo, levels, colours, _MAP), Colours("Entropy, in bits", colours, ends=(0, round(most, 2)))


def _highlighted(title: str, photo: np.ndarray, groups: list[tuple[str, np.ndarray, str]]) -> Drawn:
    """Each group is a name, its pixels and a colour of the theme."""
    picture, colours = photo * _CONTEXT, np.array([rgb_of(token) for _, _, token in groups], np.uint8)
    names = []
    for (name, pixels, _), colour in zip(groups, colours, strict=True):
        chosen = np.flatnonzero(pixels)
        picture.reshape(-1, 3)[chosen] += (colour * ((1 - _CONTEXT) / 255)).astype(np.float32)
        names.append(f"{name}, {len(chosen):,}")
    return picture, Colours(title, colours, tuple(names))


def changes_view(photo: np.ndarray, stage: Stage, first: Stage, score: Score | None) -> Drawn:
    if score is None:
        return _highlighted("Pixels", photo, [("Changed", stage.columns != first.columns, "weight")])
    wrong = score.is_scored & ~score.is_right & ~score.was_right
    groups = [("Fixed", score.fixed, "negative"), ("Broken", score.broken, "positive"), ("Still wrong", wrong, "muted")]
    return _highlighted("Pixels", photo, groups)


def cell_view(photo: np.ndarray, labels: np.ndarray, truth: Truth, cell: list[int], key: Key) -> Drawn:
    """The pixels of one cell of the confusion matrix."""
    pixels = (truth.labels == cell[0]) & (labels == cell[1])
    return _highlighted(f"Truly {key.name_of(cell[0])}", photo, [(f"As {key.name_of(cell[1])}", pixels, "weight")])


def truth_view(photo: np.ndarray, truth: Truth, score: Score, key: Key) -> Drawn:
    labels = score.now.labels
    columns = np.where(score.is_scored, labels.searchsorted(truth.labels), len(labels))
    picture = overlay(photo, columns, np.vstack([key.colours_of(labels), np.zeros(3, np.uint8)]))
    return picture, _legend("Truth", labels[score.now.counts.any(axis=1)], key)
