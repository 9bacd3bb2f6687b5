"""What the topics on a manifold share: a camera, the samples behind everything, and a descriptor to drag."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope_app.workspaces.coding.drawing import Drawing, Spot
from latticescope_app.workspaces.coding.studies.manifolds import Manifold
from latticescope_app.workspaces.coding.studies.study import index_of
from latticescope_app.workspaces.coding.topics.topic import Topic

_ZOOMS = 0.5, 16
_DEPTH_RELUCTANCE = 0.02  # keeps a drag on the layer of the roll that it is on


class Space(Topic):
    unit = 0.56  # of a pane's side

    @property
    def manifold(self) -> Manifold:
        return self.findings.manifold

    @property
    def origin(self) -> str:
        return "the photo's patches, projected" if self.manifold.patches else "generated points"

    @cached_property
    def rotation(self) -> np.ndarray:
        """(dim, dim): to across, up and, for the roll, towards the eye."""
        if self.manifold.samples.shape[1] == 2:
            return np.eye(2)
        yaw, pitch = self.page.view["turn"]
        about_y = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        return about_y @ [[1, 0, 0], [0, np.cos(pitch), np.sin(pitch)], [0, -np.sin(pitch), np.cos(pitch)]]

    @property
    def camera(self) -> tuple[float, ...]:
        return self.page.view["zoom"], *self.page.view["centre"], *self.page.view["turn"]

    def panes(self, area: QRectF) -> list[QRectF]:
        """Where the manifold is drawn."""
        raise NotImplementedError

    def on_screen(self, points: np.ndarray, pane: QRectF) -> np.ndarray:
        flat = (points @ self.rotation)[..., :2] - self.page.view["centre"]
        return flat * self._scale(pane) + pane.center().toTuple()

    def draw_samples(self, drawing: Drawing, pane: QRectF) -> None:
        """Those of the roll that lie further back are fainter."""
        samples, size = self.manifold.samples, 1.6 if pane.width() < 300 else 2.4
        places, depths = self.on_screen(samples, pane), (samples @ self.rotation)[:, 2:].sum(axis=1)
        for opacity, layer in (0.25, depths < -0.2), (0.45, np.abs(depths) <= 0.2), (0.75, depths > 0.2):
            drawing.dots(places[layer], drawing.colour("muted", opacity), size)
        self.draw_rim(drawing, pane)

    def draw_rim(self, drawing: Drawing, pane: QRectF) -> None:
        if self.manifold.rim is not None:
            drawing.curve(self.on_screen(self.manifold.rim, pane), "solid", 1.3)

    def offer_drag(self, drawing: Drawing, pane: QRectF, point: np.ndarray) -> None:
        drawing.spots.append(Spot(pane, partial(self._move_point, pane, [point])))

    def zoom(self, place: QPointF, area: QRectF, factor: float) -> None:
        if pane := next((each for each in self.panes(area) if each.contains(place)), None):
            now, under = self._zoom, self._flat(place, pane)
            zoom = float(np.clip(now * factor, *_ZOOMS))
            self.editor.look(zoom=zoom, centre=(under + (self.page.view["centre"] - under) * now / zoom).tolist())

    def swing(self, by: QPointF, area: QRectF) -> None:
        view, moved = self.editor.page.view, np.array(by.toTuple())
        if len(self.rotation) == 3:
            self.editor.look(turn=(view["turn"] - moved / 120).tolist())
        elif panes := self.panes(area):
            self.editor.look(centre=(view["centre"] - moved / self._scale(panes[0])).tolist())

    @property
    def _zoom(self) -> float:
        return float(np.clip(self.page.view["zoom"], *_ZOOMS))

    def _scale(self, pane: QRectF) -> np.ndarray:
        return np.array([1, -1]) * self._zoom * self.unit * min(pane.width(), pane.height())

    def _flat(self, place: QPointF, pane: QRectF) -> np.ndarray:
        return np.array((place - pane.center()).toTuple()) / self._scale(pane) + self.page.view["centre"]

    def _move_point(self, pane: QRectF, trail: list[np.ndarray], place: QPointF) -> None:
        """On the roll it takes the depth of the surface there, and among patches it becomes the probe."""
        flat, seen = self._flat(place, pane), self.manifold.samples @ self.rotation
        misses = np.square(seen[:, :2] - flat).sum(axis=1)
        if self.manifold.patches:
            self.editor.look(along=-1)
            return self.editor.pin(index_of(self.photo, self.manifold.patches.places[misses.argmin()]))
        misses += _DEPTH_RELUCTANCE * np.square(seen - trail[-1] @ self.rotation)[:, 2:].sum(axis=1)
        trail[-1] = (np.r_[flat, seen[misses.argmin(), 2:]] @ self.rotation.T).clip(-1, 1)
        return self.editor.look(along=-1, point=[*trail[-1].tolist(), 0.0][:3])
