"""What one filter of the workspace declares and computes. No Qt."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import Device
from latticescope.filters.noise import AMOUNT, add_noise
from latticescope.filters.sums import Filtered, PixelSum
from latticescope.operators import Parameter, Stages
from latticescope_app.document.page import Page
from latticescope_app.views import photo
from latticescope_app.workspaces.filter.explanation import PixelExplanation, explain_sum
from latticescope_app.workspaces.filter.inputs import Photo

ALL_PARTS = "All"


@dataclass(frozen=True, eq=False)
class Job:
    page: Page
    given: Photo
    stages: Stages
    second: photo.Photo | None = None  # the attachment in the study's role
    device: Device = cpu
    step: int = 1  # above 1 for a draft

    def __getitem__(self, parameter: Parameter) -> float:
        return self.page.parameters[parameter.name] / (self.step if parameter.unit == "px" else 1)

    def settings(self, parameters: Sequence[Parameter]) -> dict[str, float]:
        return {each.name: self[each] for each in parameters}

    def option(self, key: str) -> str:
        """As the engine spells it."""
        return self.page.view[key].lower()

    def resident(self, image: np.ndarray) -> np.ndarray:
        """An image goes to the device once, and stays for the next move of a slider."""
        return self.stages.run(self.device.put, image)

    @property
    def image(self) -> np.ndarray:
        return self.resident(self.given.thinned if self.step > 1 else self.given.image)

    @property
    def seen(self) -> np.ndarray:
        """The image without highlights beyond the white that it is drawn with, which would darken all the rest."""
        return self.resident(self.given.without_highlights)

    @property
    def original(self) -> "Part":
        return self.like_the_photo("Original", self.given.image)

    @property
    def noisy(self) -> "Part":
        """On the CPU, and the original itself if no noise is asked for."""
        if not self[AMOUNT]:
            return self.original
        settings = self.option("noise_kind"), self[AMOUNT], self.given.shown_range
        noisy = self.stages.run(add_noise, self.given.image, *settings)
        return self.like_the_photo("Noisy", noisy)

    def like_the_photo(self, name: str, image: np.ndarray, note: str = "") -> "Part":
        return Part.like_that_of(self.given, name, image, note)


@dataclass(frozen=True, eq=False)
class Part:
    """One image that a filter shows."""

    name: str
    image: np.ndarray  # (H, W, C) float32, on either device
    shown_range: tuple[float, float] = (0, 1)
    note: str = ""
    like: Path | None = None  # the file whose depth and colour profile an export keeps
    against: "Part | None" = None  # on the CPU: what to compare it with, if not the finding's `before`

    @classmethod
    def like_that_of(cls, given: photo.Photo, name: str, image: np.ndarray, note: str = "") -> Self:
        path = Path(given.source.path)
        return cls(name, image, given.shown_range, note, path if path.is_file() else None)


@dataclass(frozen=True, eq=False)
class Finding:
    before: Part  # what the wipe and the difference compare with; on the CPU
    parts: Sequence[Part]  # as the study's `parts`
    filtered: Filtered  # of the main sum
    remarks: tuple[str, ...] = ()  # for the status bar
    scores: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # PSNR and SSIM by part


class Study(ABC):
    name: ClassVar[str]
    word: ClassVar[str]  # on the command line
    summary: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]]
    options: ClassVar[tuple[str, ...]] = ()  # the entries of the view that it heeds
    role: ClassVar[str] = ""  # of the second image that it takes
    parts: ClassVar[tuple[str, ...]] = ("Filtered",)  # the last is its result
    first_sight: ClassVar[Mapping[str, Any]] = {"part": ALL_PARTS, "compare": "Result"}
    has_draft: ClassVar[bool] = False
    keeps_kind: ClassVar[bool] = True  # its result has the photo's channels and range

    def sliders(self, page: Page) -> Sequence[Parameter]:
        return self.parameters

    @abstractmethod
    def compute(self, job: Job) -> Finding: ...

    @abstractmethod
    def explain(self, job: Job, index: int) -> PixelExplanation:
        """The job is on the CPU."""


class OneSum(Study):
    """A filter whose result is one Gaussian sum."""

    first_sight: ClassVar = {"part": "Filtered", "compare": "Wipe"}

    @abstractmethod
    def describe(self, job: Job) -> PixelSum: ...

    def divider(self, axis: str) -> str:
        """The name of the parameter that divides an axis."""
        return "sigma_space" if axis in ("x", "y") else "sigma_color"

    def compute(self, job: Job) -> Finding:
        filtered = self.describe(job).run()
        return Finding(job.original, [job.like_the_photo("Filtered", filtered.image)], filtered)

    def explain(self, job: Job, index: int) -> PixelExplanation:
        return explain_sum(self.describe(job), index, job.given.shown_range, self.divider)
