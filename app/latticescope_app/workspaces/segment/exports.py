"""A page's result, after all its iterations, as a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from latticescope import io
from latticescope.backend.devices import to_host
from latticescope.io.errors import output_suffix
from latticescope.io.outputs import write_probabilities
from latticescope.io.pydensecrf import write_pydensecrf
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Page
from latticescope_app.document.strokes import require_two_classes
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.outcome import Stage
from latticescope_app.workspaces.segment.pictures import backdrop, overlay
from latticescope_app.workspaces.segment.settings import EXPORTS, FOREGROUND, OUTPUT, values_of
from latticescope_app.workspaces.segment.solving import Solution


def export(page: Page, given: Photo, solved: Callable[[], tuple[Solution, Key]], path: Path, overwrite: bool) -> None:
    what = page.view["export"]
    output_suffix(path, EXPORTS[what])
    io.check_writable(path, overwrite)
    if OUTPUT not in page.attachments:
        if what == "pydensecrf":
            raise ValueError("pydensecrf's settings are those of a CRF on a network's output. Load one first.")
        require_two_classes(page.strokes.class_count)
    if what == "pydensecrf":
        return write_pydensecrf(path, values_of(page), overwrite=overwrite)
    solution, key = solved()
    if what == "probabilities":
        probabilities, order = to_host(solution.refined.probabilities()), solution.labels.argsort()
        return write_probabilities(path, probabilities.take(order, axis=2), overwrite=overwrite)
    columns = Stage.of(solution.refined, solution.refined.inference.iterations).columns
    if what == "labels":
        return io.write_labels(path, solution.labels.take(columns), palette=key.palette, overwrite=overwrite)
    if what == "overlay":
        picture = overlay(backdrop(given), columns, key.colours_of(solution.labels))
        return io.write_image(path, picture, overwrite=overwrite)
    like = given.source.path if Path(given.source.path).is_file() else None
    picture = _cut_out(given, _kept(solution, columns, int(page.view["keep"])))
    return io.write_image(path, picture, like=like, overwrite=overwrite)


def _kept(solution: Solution, columns: np.ndarray, label: int) -> np.ndarray:
    """The foreground is all but the class that has most of the frame."""
    if label == FOREGROUND:
        frame = np.concatenate([columns[0], columns[-1], columns[:, 0], columns[:, -1]])
        kept = columns != np.bincount(frame).argmax()
    else:
        kept = (solution.labels == label).take(columns)
    if not kept.any():
        wanted = "differs from the background" if label == FOREGROUND else f"has the label {label}"
        raise ValueError(f"No pixel {wanted}, so the cut-out would be empty. Choose another class.")
    return kept


def _cut_out(given: Photo, kept: np.ndarray) -> np.ndarray:
    """What is cut away is black too, so that it does not travel on hidden under the alpha."""
    has_alpha = colour_channels(given.image) < given.image.shape[2]
    return (given.image if has_alpha else np.dstack([given.image, kept])) * kept[..., None]
