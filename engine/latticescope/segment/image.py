"""Segment a photo from strokes. It is solved on blocks of pixels, whose beliefs the lattice then upsamples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of, to_host
from latticescope.backend.memory import require_memory
from latticescope.mean_field import Inference, Pairwise
from latticescope.mean_field.unaries import checked_unary
from latticescope.operators import Operator, Parameter, Probe, Stages, register, resolve
from latticescope.segment.blocks import Blocks
from latticescope.segment.crf import COLDEST, ITERATIONS, TEMPERATURE, ColourWidth, Refined
from latticescope.segment.cues import appearance_of, unary_of
from latticescope.segment.strokes import Marks, checked_strokes, marks_of, seeds_of

PARAMETERS = (
    Parameter(
        name="locality",
        label="Locality",
        symbol="λ",
        low=0,
        high=30,
        scale="linear",
        default=11,
        help="Raising it favours the strokes that a pixel is joined to over those that it resembles.",
    ),
    Parameter(
        name="texture",
        label="Texture",
        symbol="τ",
        low=0,
        high=8,
        scale="linear",
        default=2.1,
        help="Raising it judges a pixel more by the mean colour and the roughness of the patch around it.",
    ),
    Parameter(
        name="rounds",
        label="Rounds",
        low=1,
        high=8,
        scale="integer",
        default=3,
        help="Raising it learns the classes' looks again from its own conclusions more times.",
    ),
    Parameter(
        name="agreement",
        label="Agreement",
        symbol="w",
        low=0,
        high=30,
        scale="linear",
        default=6,
        help="Raising it makes a pixel follow those of its colour more, and its own evidence less.",
    ),
    Parameter(
        name="agreement_space",
        label="Reach",
        symbol="θα",
        unit="%",
        low=1,
        high=40,
        scale="log",
        default=10,
        help="Raising it lets pixels of one colour agree from further apart, as a share of the picture's size.",
    ),
    ColourWidth(
        name="agreement_color",
        label="Colour width",
        symbol="θβ",
        low=0.01,
        high=0.5,
        scale="log",
        default=0.08,
        help="Raising it lets colours that differ more agree, on a scale of 0 to 1.",
    ),
    TEMPERATURE,
    ITERATIONS,
)
_NARROWEST = 1e-6


def segment_image(
    image: ArrayLike, strokes: ArrayLike, *, device: str | None = None, **parameters: float
) -> np.ndarray:
    """(H, W) a class for every pixel, numbered as the strokes are.

    image: (H, W) or (H, W, C), grey or RGB, with or without alpha. Floats are on the 0..1 scale.
    strokes: (H, W) whole numbers, 0 where unmarked. Painted pixels keep their number.
    device: "cpu" or "cuda", for the lattices and the mean-field. By default, where the arrays are.
    parameters: see `SEGMENT_IMAGE.parameters`.

    >>> segment_image(np.array([[0, 9, 250, 255]], np.uint8), [[3, 0, 0, 7]]).tolist()
    [[3, 3, 7, 7]]
    """
    home = device_of(image, strokes)
    return home.put(solve_image(image, strokes, stages=None, device=device or home.NAME, **parameters).labels())


@dataclass(frozen=True, eq=False)
class SegmentedImage(Refined):
    """Its CRF has one kernel, and a row for each block. What it gives for pixels is on the CPU."""

    blocks: Blocks
    marks: Marks

    def row_of(self, pixel: int) -> int:
        return int(self.blocks.owners[pixel])

    def on_pixels(self, rows: np.ndarray) -> np.ndarray:
        return self.blocks.on_pixels(to_host(rows))

    def columns(self, beliefs: np.ndarray, best: np.ndarray) -> np.ndarray:
        columns = self.on_pixels(best).ravel()
        for pixels, votes in self.blocks.along_boundaries(beliefs, to_host(best)):
            columns[pixels] = votes.argmax(axis=1)
        columns[self.marks.places] = self.marks.classes
        return columns.reshape(self.shape)

    def labels(self, step: int | None = None) -> np.ndarray:
        return self.marks.numbers.take(super().labels(step))

    def probabilities(self, step: int | None = None) -> np.ndarray:
        beliefs, labels = self.inference.beliefs(step), len(self.marks.numbers)
        require_memory(4.0 * len(self.blocks.owners) * labels, f"The probabilities of {labels} classes")
        rows = self.on_pixels(beliefs).reshape(-1, labels)
        for pixels, votes in self.blocks.along_boundaries(beliefs, to_host(self.inference.summary(beliefs).best)):
            rows[pixels] = votes
        rows[self.marks.places] = 0
        rows[self.marks.places, self.marks.classes] = 1
        return rows.reshape(*self.shape, labels)


def solve_image(
    image: ArrayLike, strokes: ArrayLike, *, stages: Stages | None = None, device: str = "cpu", **parameters: float
) -> SegmentedImage:
    """`segment_image`, with its reasons. With `stages`, a later call redoes only what its changes affect."""
    values, stages = resolve(PARAMETERS, parameters), stages or Stages()
    blocks = stages.run(Blocks, image, device)
    marks = marks_of(checked_strokes(strokes, blocks.image_shape), blocks.owners)
    require_memory(64.0 * len(marks.numbers) * len(blocks.looks), f"{len(marks.numbers)} classes")
    seeds = stages.run(seeds_of, marks.fingerprint(blocks.owners))
    term = stages.run(_kernel_of, blocks, values["agreement_space"], values["agreement_color"]), values["agreement"]
    settings = values["locality"], values["texture"], int(values["rounds"])
    unary = stages.run(unary_of, blocks, stages.run(appearance_of, blocks), seeds, term, *settings)
    temperature = max(values["temperature"], COLDEST)
    inference = Inference(
        checked_unary(unary, blocks.device), [term], int(values["iterations"]), temperature=temperature
    )
    return SegmentedImage((blocks.image_shape[0], blocks.image_shape[1]), inference, blocks, marks)


def _sigmas(space: float, colour: float) -> tuple[float, float]:
    return max(space / 100, _NARROWEST), max(colour, _NARROWEST)


def _kernel_of(blocks: Blocks, space: float, colour: float) -> Pairwise:
    return Pairwise(blocks.positions(_sigmas(space, colour)))


def probe_image(
    image: ArrayLike,
    strokes: ArrayLike,
    index: int,
    *,
    stages: Stages | None = None,
    device: str = "cpu",
    **parameters: float,
) -> Probe:
    """Which pixels vote on pixel `index`, whatever the strokes. The pixels of a block share its weight."""
    values, stages = resolve(PARAMETERS, parameters), stages or Stages()
    blocks, widths = stages.run(Blocks, image, device), (values["agreement_space"], values["agreement_color"])
    if not 0 <= index < len(blocks.owners):
        raise ValueError(f"There is no pixel {index} among {len(blocks.owners):,}.")
    block = int(blocks.owners[index])
    weights = to_host(stages.run(_kernel_of, blocks, *widths).weights_of(block))
    position = to_host(blocks.positions(_sigmas(*widths))[block])
    axes = ("y", "x", "brightness", "red − green", "yellow − blue")[: len(position)]
    return Probe.from_response(index, blocks.on_pixels(weights).ravel(), position, axes)


SEGMENT_IMAGE = register(Operator(name="segment_image", parameters=PARAMETERS, run=solve_image, probe=probe_image))
