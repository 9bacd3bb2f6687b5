"""What one topic keeps in the page and computes on the workers. No Qt."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from latticescope.operators import Parameter, Stages
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Outcome
from latticescope_app.workspaces.dilation.scene import Scene


@dataclass(frozen=True, eq=False, kw_only=True)
class Found(Outcome):
    findings: Any

    @property
    def lack(self) -> str:
        """Why the canvas has only a notice, which is no picture to render."""
        return getattr(self.findings, "lack", "")


@dataclass(frozen=True, eq=False)
class Explanation:
    found: Found
    index: int
    details: Any


class Study:
    """All topics share one page, so no two may use the same name for a parameter or an entry of the view."""

    name: ClassVar[str]  # on its tab
    tip: ClassVar[str]
    sliders: ClassVar[tuple[Parameter, ...]] = ()
    others: ClassVar[tuple[Parameter, ...]] = ()  # parameters that its own controls or gestures edit
    choices: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # entries of the view: options and their tooltips
    view: ClassVar[Mapping[str, Any]] = {}  # further entries, and the default of a choice if that is not its first
    explains: ClassVar[bool] = False  # whether the picture must wait for `explain`

    def sliders_in_use(self, page: Page) -> Collection[str]:
        return [each.name for each in self.sliders]

    def wanted(self, page: Page) -> object:
        """The parts of a page that `compute` depends on."""
        parameters = [page.parameters[each.name] for each in (*self.sliders, *self.others)]
        return parameters, [page.view[key] for key in self.choices]

    def draft(self, page: Page, scene: Scene) -> tuple[Any, tuple[str, ...]] | None:
        """A quick stand-in for `compute`, where that is slow."""
        return None

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Any, tuple[str, ...]]:
        """Its findings, and facts for the status bar."""
        raise NotImplementedError

    def explain(self, found: Found, scene: Scene, index: int, stages: Stages) -> Any:
        """Details about the probed pixel that are too slow to work out while drawing."""
        return None

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        """For export: an image from 0 to 1."""
        raise ValueError(f"{self.name} exports a table. End the name with .csv.")

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        """For export: rows, of which the first names the columns."""
        raise ValueError(f"{self.name} exports a picture. End the name with .png.")

    def rehearse(self, page: Page, scene: Scene) -> None:
        """Reach every kernel, from the first page of a small scene."""
        stages = Stages()
        findings, facts = self.compute(page, scene, stages)
        self.explain(Found(page=page, facts=facts, findings=findings), scene, 0, stages)


def whole(name: str, label: str, low: int, high: int, default: int, help: str = "", **more: str) -> Parameter:
    return Parameter(name=name, label=label, low=low, high=high, scale="integer", default=default, help=help, **more)


def entry(page: Page, key: str, count: int) -> int:
    """An entry of the view that picks one of `count` things. A stored or typed one may be any number."""
    return min(max(int(page.view[key]), 0), count - 1)
