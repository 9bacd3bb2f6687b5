"""A cloud that has been read."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from latticescope import Cloud, io
from latticescope.filters.clouds import RGB, XYZ, smoothable
from latticescope.operators import Stages
from latticescope.points.units import has_own_unit, in_unit
from latticescope.segment.scene import geometry_field
from latticescope_app.document.page import Page
from latticescope_app.document.strokes import Strokes
from latticescope_app.document.workspace import Input
from latticescope_app.views.scene import Scene
from latticescope_app.views.section import Section
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.fields import COLOUR, CONFIDENCE, GEOMETRY_FIELDS, HEIGHT, LABELS, Colouring

LARGEST_CODE = 255
NO_SECTION = [0.0, 0.0, 0.0, 0.0]
# Each sample's first camera, and the place whose nearest point is probed.
_SAMPLE_VIEWS = {
    "town": ([28.0, 42.0, 3.05, 0.0, -0.03, -0.14], [-7.8, 2.8, 11.5]),
    "motorcycle": ([-8.0, 14.0, 1.85, -0.03, -0.2, -0.1], [0.2, 2.23, 0.6]),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan(Input):
    cloud: Cloud
    _restated: dict[str, "Scan"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def lacks_unit(self) -> bool:
        return bool(self.source.path) and not has_own_unit(self.cloud)

    def in_unit_of(self, page: Page) -> "Scan":
        """With the unit that the user has stated, if it needs one. The same object each time."""
        if not (unit := page.view["unit"]) or not self.lacks_unit:
            return self
        if unit not in self._restated:
            restated = replace(self, cloud=in_unit(self.cloud, unit))
            if "scene" in vars(self):
                vars(restated)["scene"] = replace(self.scene, unit=unit)
            self._restated.setdefault(unit, restated)
        return self._restated[unit]

    @cached_property
    def scene(self) -> Scene:
        return Scene.of(self.cloud)

    @cached_property
    def stored_fields(self) -> dict[str, np.ndarray]:
        """Those that vary, and so are worth seeing."""
        stored = self.cloud.fields.items()
        return {fields.stored_name(name): each for name, each in stored if each.ndim == 1 and _varies(each)}

    @cached_property
    def example(self) -> Page | None:
        """A sample's finished page, but for its parameters and the rest of its view."""
        if not (sample := self.source.sample):
            return None
        (strokes, classes), (orbit, place) = io.example_strokes(sample), _SAMPLE_VIEWS[sample]
        probe = int(np.square(self.cloud.xyz - place).sum(1).argmin())
        return Page(self.source, {}, classes, Strokes.from_dense(strokes), probe, {"orbit": orbit})

    @property
    def field_names(self) -> list[str]:
        return [
            LABELS,
            CONFIDENCE,
            *[COLOUR] * (self.cloud.rgb is not None),
            HEIGHT,
            *GEOMETRY_FIELDS,
            *self.stored_fields,
        ]

    def field_or_labels(self, name: str) -> str:
        """A view may name a field that only a network, or another scan, has."""
        return name if name in self.field_names else LABELS

    @cached_property
    def codes(self) -> np.ndarray | None:
        """(n,) uint8: the file's classification, if it has one that LAS could hold."""
        if (own := self.cloud.fields.get("classification")) is None or own.ndim != 1:
            return None
        with np.errstate(invalid="ignore"):
            codes = np.ascontiguousarray(own, np.uint8)
        return codes if own.dtype == np.uint8 or np.array_equal(codes, own) else None

    @cached_property
    def codes_in_use(self) -> list[int]:
        """Other than 0, which is for points that were never classified."""
        used = np.zeros(LARGEST_CODE + 1, bool)
        used[[] if self.codes is None else self.codes] = True
        return [code for code in np.flatnonzero(used).tolist() if code]

    @cached_property
    def smoothable(self) -> list[str]:
        varying = self.stored_fields
        return [each for each in smoothable(self.cloud) if each in (RGB, XYZ) or fields.stored_name(each) in varying]

    def scene_for(self, page: Page, stages: Stages) -> Scene:
        """A cross-section shows the points that the whole has no room for."""
        if (section := section_of(page)).is_cut and len(self.scene.shown) < self.scene.placed:
            return stages.recent(Scene.within, self.scene, self.cloud, section)
        return self.scene

    @property
    def note(self) -> str:
        return self.note_on(self.scene)

    def note_on(self, scene: Scene) -> str:
        if len(scene.shown) < scene.placed:
            return f"Showing {len(scene.shown):,} of {scene.placed:,} points"
        if unplaced := self.count - self.scene.placed:
            return f"{unplaced:,} of {self.count:,} points have no position"
        return "Generated scan" if self.source.sample == "town" else ""

    def coordinates_of(self, point: int) -> str:
        """As the file has them, to its own precision."""
        steps = [1e-3] * 3 if self.cloud.header is None else np.abs(self.cloud.header.scales)
        decimals = np.ceil(-np.log10(np.clip(steps, 1e-9, 1)) - 1e-6).astype(int)
        parts = zip("xyz", self.cloud.xyz[point], decimals, strict=True)
        return "   ".join(f"{axis} {value:z.{places}f}".replace("-", "−") for axis, value, places in parts)

    def colouring(self, name: str, stages: Stages, shown: np.ndarray | None = None) -> Colouring | None:
        """Of the `shown` points, by a field that needs no labels. None shows their own colours."""
        shown = self.scene.shown if shown is None else shown
        if name in self.stored_fields:
            colour = fields.by_code if name == fields.stored_name("classification") else fields.by_value
            return colour(name, self.stored_fields[name][shown])
        if name in GEOMETRY_FIELDS:
            return fields.by_value(name, geometry_field(self.cloud, name, shown, stages))
        if name == HEIGHT or self.cloud.rgb is None:
            title = HEIGHT if name == HEIGHT else f"{HEIGHT}, until there are labels"
            return fields.by_value(title, self.cloud.xyz[shown, 2])
        return None


def section_of(page: Page) -> Section:
    return Section(*page.view["section"])


def _varies(values: np.ndarray) -> bool:
    """Most that do are found out at a glance."""
    return bool((values[:: len(values) // 1000 + 1] != values[0]).any() or (values != values[0]).any())
