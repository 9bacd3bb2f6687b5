"""What OpenGL draws: the tiling of the plane, and any number of discs on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from vispy import gloo

from latticescope import locate
from latticescope.lattice.basis import elevation, lattice_scale
from latticescope_app.views.colours import rgb_of
from latticescope_app.views.opengl import program
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens

_LARGEST_DISC_PX = 30  # OpenGL need not draw points much larger


class Tiling(NamedTuple):
    """How strongly each part is drawn, from 0 to 1."""

    tint: float = 0.2
    edges: float = 0.22
    cells: float = 0
    vertices: float = 1
    opacity: float = 1  # of all of it
    largest_vertex_px: float = 10

    def vertex_radius(self, lens: Lens) -> float:
        return min(self.largest_vertex_px, 0.2 * lens.scale)

    def strengths(self, lens: Lens, pixel: float) -> tuple[float, float, float, float]:
        """Edges a few pixels apart would drown the rest, and vertices closer than that would only shimmer."""
        sparse, resolved = min(lens.scale / 24, 1), float(np.clip(lens.scale / pixel / 2 - 1, 0, 1))
        return self.tint * resolved, self.edges * sparse, self.cells * sparse, self.vertices * resolved


def rim_sigmas(lens: Lens) -> float:
    """Seen from the side, the plane is a disc that fades out at this distance. From above it fills the view."""
    return max(lens.area.width(), lens.area.height()) / lens.scale * (0.58 + 2 * (1 - lens.pose.tilt) ** 3)


def inside_rim(lens: Lens, positions: np.ndarray) -> np.ndarray:
    """(k,) the opacity of what lies on the plane at (k, 2) positions."""
    return np.clip((0.95 - np.linalg.norm(positions - lens.centre[:2], axis=1) / rim_sigmas(lens)) * 6, 0, 1)


def set_tiling(shader: gloo.Program, tiling: Tiling, lens: Lens, theme: Theme, pixel: float) -> None:
    # float32 would not place a far vertex, so the shader works from a near one.
    middle = locate(lens.centre[None, :2])
    steps = lens.shift(np.eye(2), 2) @ elevation(2).T
    shader["u_middle"], shader["u_middle_px"] = middle.elevated[0] - middle.vertices[0, 0], lens.place(lens.centre[:2])
    shader["u_across"], shader["u_down"] = steps
    shader["u_to_x"], shader["u_to_y"] = lens.along(np.eye(3) - 1 / 3).T
    shader["u_edge_gaps"] = 3 / np.linalg.norm(steps - np.roll(steps, -1, axis=1), axis=0)
    shader["u_edge_px"], shader["u_pixel"] = lens.scale, pixel
    shader["u_rim"], shader["u_radius"] = rim_sigmas(lens) * lattice_scale(2), tiling.vertex_radius(lens)
    shader["u_strengths"], shader["u_opacity"] = tiling.strengths(lens, pixel), tiling.opacity
    shader["u_ink"], shader["u_plane"] = theme.rgb("text"), theme.rgb("plane")
    for remainder in range(3):
        shader[f"u_hue_{remainder}"] = rgb_of(theme.nth("remainders", remainder))


def discs(
    places: np.ndarray, radii: ArrayLike, colours: ArrayLike, opacity: ArrayLike = 1, *, rings: bool = False
) -> np.ndarray:
    """(k, 8) for `DiscPass`, from (..., 2) places on the screen. The rest is for each of them, or for all."""
    made = np.empty((*places.shape[:-1], 8), np.float32)
    made[..., :2], made[..., 2], made[..., 3] = places, np.minimum(radii, _LARGEST_DISC_PX), rings
    made[..., 4:7], made[..., 7] = colours, opacity
    return made.reshape(-1, 8)


def in_sight(layers: Sequence[np.ndarray], size: tuple[int, int]) -> np.ndarray:
    """(k, 8) the discs that show. Later layers lie on top."""
    drawn = np.vstack([np.empty((0, 8), np.float32), *layers])
    half = np.divide(size, 2)
    return drawn[(drawn[:, 7] > 0) & (np.abs(drawn[:, :2] - half) < half + drawn[:, 2:3]).all(1)]


class DiscPass:
    def __init__(self) -> None:
        self._program = program("discs.vert", "discs.frag")

    def draw(self, drawn: np.ndarray, size: tuple[int, int], pixel: float) -> None:
        if len(drawn):
            self._program["a_disc"], self._program["a_colour"] = drawn[:, :4].copy(), drawn[:, 4:].copy()
            self._program["u_view_size"], self._program["u_pixel"] = size, pixel
            gloo.set_state(blend=True, blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"))
            self._program.draw("points")
