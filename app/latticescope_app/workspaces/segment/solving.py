"""From a page and its attachments to a solved CRF. Each step is a stage, so a slider redoes only what follows it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from latticescope.backend.devices import Device
from latticescope.io.class_names import NamedClass
from latticescope.io.labels import Colour
from latticescope.io.masks import Mask
from latticescope.io.outputs import Output, Reading
from latticescope.operators import Probe, Stages
from latticescope.segment import DENSE_CRF, fitted
from latticescope.segment.crf import Refined
from latticescope_app.document.page import Page
from latticescope_app.document.placement import on_best_device
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.settings import NAMES, OUTPUT, TRUTH, operator_of, values_of

Attached = Callable[[str], Any]  # a role's data, or None


@dataclass(frozen=True, eq=False)
class Solution:
    refined: Refined
    labels: np.ndarray  # (L,) of each column, as files number them
    key: Key
    reading: Reading | None  # of the network's output
    probe: Callable[[int], Probe]


def solve(page: Page, given: Photo, attached: Attached, stages: Stages) -> Solution:
    """It needs an output, or strokes."""
    operator, values, shape = operator_of(page), values_of(page), given.image.shape[:2]
    names, reading, options = attached(NAMES) or (), None, {}
    if operator is DENSE_CRF:
        choices = page.view["kind"], page.view["axes"], int(page.parameters["ignore"])
        reading = stages.run(_understand, attached(OUTPUT), shape, *choices, names)
        inputs = stages.run(fitted, reading.values, shape, reading.kind), given.image
        options = {"kind": reading.kind, "confidence": page.parameters["confidence"], "unknown": -1}
        labels = reading.numbers
    else:
        inputs = given.image, stages.run(_painted, page.strokes, shape)
        codes = {each.number: each.code for each in page.classes}
        labels = np.array([codes[number] for number in np.unique(page.strokes.numbers).tolist()])

    def job(device: Device) -> Solution:
        keywords = (*values.items(), *options.items(), ("device", device.NAME))
        refined = stages.run(_run, operator.run, inputs, keywords, stages)
        # Each move of a slider would otherwise leave a whole CRF behind.
        stages.forget(lambda value: isinstance(value, Refined) and value is not refined)

        def probe(index: int) -> Probe:
            return operator.probe(*inputs, index, stages=stages, device=device.NAME, **values)

        kept = labels[: refined.inference.costs.shape[1]]  # fitting labels to a smaller photo can lose the last
        return Solution(refined, kept, key_of(page, names, reading), reading, probe)

    return on_best_device(job, given.count, stages)


def _run(run: Callable[..., Refined], inputs: tuple[Any, ...], keywords: tuple[Any, ...], stages: Stages) -> Refined:
    return run(*inputs, stages=stages, **dict(keywords))


def _painted(strokes: Any, shape: tuple[int, int]) -> np.ndarray:
    return strokes.dense(shape[0] * shape[1]).reshape(shape)


def _understand(
    output: Output, shape: tuple[int, int], kind: str, axes: str, ignored: int, names: tuple[NamedClass, ...]
) -> Reading:
    return output.understood(shape, kind, axes, ignored, _colours_in(names))


def _colours_in(names: tuple[NamedClass, ...]) -> dict[int, Colour]:
    return {each.number: each.colour for each in names if each.colour}


def key_of(page: Page, names: tuple[NamedClass, ...], reading: Reading | None) -> Key:
    own = {} if reading else {each.code: each.name for each in page.classes}
    palette = {**(reading.palette if reading else {}), **_colours_in(names)}
    return Key({each.number: each.name for each in names} | own, palette)


@dataclass(frozen=True, eq=False)
class Truth:
    labels: np.ndarray  # (H, W)
    ignored: int | None
    palette: dict[int, Colour]


def truth_of(page: Page, solution: Solution, attached: Attached, stages: Stages) -> Truth | None:
    if (mask := attached(TRUTH)) is None:
        return None
    labels = solution.labels.tolist() if solution.reading else [each.code for each in page.classes]
    colours, ignored = tuple(solution.key.palette.items()), int(page.parameters["ignore"])
    return stages.run(_truth, mask, solution.refined.shape, tuple(labels), ignored, colours)


def _truth(
    mask: Mask, shape: tuple[int, int], labels: tuple[int, ...], ignored: int, colours: tuple[Any, ...]
) -> Truth:
    mask = mask.in_colours(dict(colours), ignored)
    return Truth(*mask.as_truth(shape, labels, ignored), dict(mask.palette))
