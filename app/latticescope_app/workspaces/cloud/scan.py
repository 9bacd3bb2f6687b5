"""A cloud that has been read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latticescope import Cloud, io
from latticescope.operators import Stages
from latticescope.segment import geometry_fields
from latticescope_app.document.page import Page
from latticescope_app.document.strokes import Strokes
from latticescope_app.document.workspace import Input
from latticescope_app.views.scene import MOST_SHOWN, Scene
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.fields import COLOUR, CONFIDENCE, GEOMETRY_FIELDS, HEIGHT, LABELS, Colouring

# Each sample's first camera, and the place whose nearest point is probed.
_SAMPLE_VIEWS = {
    "town": ([28.0, 42.0, 3.05, 0.0, -0.03, -0.14], [-7.8, 2.8, 11.5]),
    "motorcycle": ([-8.0, 14.0, 1.85, -0.03, -0.2, -0.1], [0.2, 2.23, 0.6]),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan(Input):
    cloud: Cloud

    @cached_property
    def scene(self) -> Scene:
        return Scene.of(self.cloud)

    @cached_property
    def stored_fields(self) -> dict[str, np.ndarray]:
        """Those that vary, and so are worth seeing."""
        stored = self.cloud.fields.items()
        return {fields.stored_name(name): each for name, each in stored if each.ndim == 1 and (each != each[0]).any()}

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

    @property
    def note(self) -> str:
        if len(self.scene.shown) == MOST_SHOWN < self.count:
            return f"Showing {len(self.scene.shown):,} of {self.count:,} points"
        if unplaced := self.count - len(self.scene.shown):
            return f"{unplaced:,} of {self.count:,} points have no position"
        return "Generated scan" if self.source.sample == "town" else ""

    def colouring(self, name: str, stages: Stages) -> Colouring | None:
        """By a field that needs no labels. None shows the points' own colours."""
        shown = self.scene.shown
        if name in self.stored_fields:
            colour = fields.by_code if name == fields.stored_name("classification") else fields.by_value
            return colour(name, self.stored_fields[name][shown])
        if name in GEOMETRY_FIELDS:
            return fields.by_value(name, geometry_fields(self.cloud, stages)[name][shown])
        if name == HEIGHT or self.cloud.rgb is None:
            title = HEIGHT if name == HEIGHT else f"{HEIGHT}, until there are labels"
            return fields.by_value(title, self.cloud.xyz[shown, 2])
        return None
