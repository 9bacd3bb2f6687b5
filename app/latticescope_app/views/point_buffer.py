"""Which point is at each pixel, and how far away. Drawn a few batches at a time, so a large cloud never stalls."""

import math
import time

import numpy as np
from vispy import gloo

from latticescope_app.views.camera import Camera, focal_pixels
from latticescope_app.views.opengl import Frame, program
from latticescope_app.views.scene import Scene

DEPTH_SPAN = math.log(1e5)  # the natural logarithm of the furthest distance over the nearest
_BATCH = 51_200
_LEAST_BATCHES = 4  # in a sketch, as a survey cannot be read from fewer points
_CELLS = 127  # from the middle of the scene to its edge
_BUDGET_SECONDS = 0.014


class PointBuffer:
    """`sketch` fills the front at once, thinned if need be. `refine` then builds all of it behind, and swaps."""

    def __init__(self) -> None:
        self._program = program("points.vert", "points.frag")
        self.front = self._back = Frame((1, 1))
        self._batches: dict[int, gloo.VertexBuffer] = {}
        self._batch_seconds = _BUDGET_SECONDS
        self._scene: Scene
        self._only: np.ndarray | None = None
        self._full_size = 0.0
        self.drawn = 0  # points in the front
        self._refined = self._batch_count = 0
        self._slots: np.ndarray | None = None

    def load(self, scene: Scene) -> None:
        self._scene, self._batch_seconds = scene, _BUDGET_SECONDS
        self.draw_only(None)

    def draw_only(self, slots: np.ndarray | None) -> None:
        """These of the scene's points, ascending, from the next sketch on. None is all."""
        self._only, self._batches = slots, {}
        self._refined = self._batch_count = math.ceil(self._count / _BATCH)

    @property
    def _count(self) -> int:
        return len(self._scene.shown if self._only is None else self._only)

    @property
    def is_complete(self) -> bool:
        return self._refined == self._batch_count

    def sketch(self, camera: Camera, size: tuple[int, int], point_size: float, device_ratio: float) -> None:
        if self.front.size != size:
            self.front, self._back = Frame(size, with_depth=True), Frame(size, with_depth=True)
        focal = focal_pixels(*size)
        self._program["u_to_eye"] = camera.to_eye.astype(np.float32)
        self._program["u_focal"] = 2 * focal / size[0], -2 * focal / size[1]
        self._program["u_flat_distance"] = camera.distance * camera.is_flat
        self._program["u_depth_range"] = camera.distance / 100, DEPTH_SPAN
        self._program["u_size_limits"] = (
            max(1.5 * device_ratio * point_size, 1),
            24 * device_ratio * point_size,
        )
        self._full_size = 1.7 * point_size * self._scene.spacing * focal
        count = min(self._affordable, self._batch_count)
        self.drawn = min(count * _BATCH, self._count)
        self._draw(self.front, range(count), self._full_size * math.sqrt(self._count / max(self.drawn, 1)))
        self._refined, self._slots = (count if count == self._batch_count else 0), None

    def refine(self) -> None:
        deadline = time.perf_counter() + _BUDGET_SECONDS / 2
        while not self.is_complete and time.perf_counter() < deadline:
            self._draw(self._back, range(self._refined, self._refined + 1), self._full_size)
            self._refined += 1
        if self.is_complete:
            self.front, self._back, self._slots = self._back, self.front, None
            self.drawn = self._count

    def slots(self) -> np.ndarray:
        """(height, width): the place in the scene of the point at each device pixel, or −1."""
        if self._slots is None:
            self._slots = (self.front.read().view("<i4")[..., 0] & 0xFFFFFF) - 1
        return self._slots

    @property
    def _affordable(self) -> int:
        """A new cloud begins with one batch, since its first frame must also make and upload what it draws."""
        if not self._batches:
            return 1
        return max(int(_BUDGET_SECONDS / self._batch_seconds), _LEAST_BATCHES)

    def _draw(self, target: Frame, batches: range, point_size: float) -> None:
        started = time.perf_counter()
        self._program["u_size"] = point_size
        with target:
            if batches.start == 0:
                gloo.clear(color=(0, 0, 0, 1), depth=True)
            for batch in batches:
                self._program.bind(self._batch(batch))
                self._program.draw("points")
                gloo.flush()  # software OpenGL then fills in this batch while it places the next
            gloo.finish()
        self._batch_seconds += ((time.perf_counter() - started) / max(len(batches), 1) - self._batch_seconds) / 2

    def _batch(self, batch: int) -> gloo.VertexBuffer:
        if batch not in self._batches:
            slots = np.arange(batch * _BATCH, min((batch + 1) * _BATCH, self._count))
            slots = slots if self._only is None else self._only[slots]
            # Software OpenGL is nearly twice as fast when each point lies near the last.
            cells = (self._scene.positions.take(slots, axis=0)[:, :2].clip(-1, 1) * _CELLS + _CELLS).astype(np.uint16)
            slots = slots[(cells[:, 0] >> 2 << 8 | cells[:, 1]).argsort(kind="stable")]
            vertices = np.empty(len(slots), [("a_position", np.float32, 3), ("a_number", np.float32)])
            vertices["a_position"], vertices["a_number"] = self._scene.positions.take(slots, axis=0), slots + 1
            self._batches[batch] = gloo.VertexBuffer(vertices)
        return self._batches[batch]
