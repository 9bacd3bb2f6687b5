"""The shader has its own copy of `locate`. Each of its pixels is held against the engine's."""

import numpy as np
import pytest

import latticescope as ls
from latticescope.lattice.basis import lower
from latticescope_app.shell.snapshot import pixels_of
from latticescope_app.views.colours import rgb_of
from latticescope_app.workspaces.lattice.passes import rim_sigmas
from latticescope_app.workspaces.lattice.stage import Stage
from latticescope_app.workspaces.lattice.topics.embedding import Plane

EDGE_SIGMAS = 1  # between neighbouring vertices
SCENES = [
    ([0.3, 0.2], {"camera": "Flat"}),
    ([0.3, 0.2], {"camera": "3-D"}),
    ([-4, 9], {"camera": "3-D", "orbit": [125, 50], "zoom": 0.3}),
    ([1, 0.6], {"camera": "Flat", "zoom": 3}),
    ([3e7, -5e7], {"camera": "Flat", "zoom": 0.5}),
]


class Plain:
    """The bare tiling's pixels, and what `locate` says of the place at each."""

    def __init__(self, canvas):
        lens, theme, area = canvas.lens, canvas.theme, canvas.area.toRect()
        screen = np.mgrid[: area.width(), area.top() : area.bottom()].reshape(2, -1).T[::7]
        positions = lens.centre[:2] + lens.shift(screen + 0.5 - lens.middle, 2)
        kept = np.linalg.norm(positions - lens.centre[:2], axis=1) < 0.74 * rim_sigmas(lens)
        self.screen, self.found = screen[kept] + 0.5, ls.locate(positions[kept])
        self.pixels = pixels_of(canvas)[screen[kept, 1], screen[kept, 0]] / 255
        self.tiling, self.lens = canvas.topic.tiling(lens), lens
        self.hues = np.array([rgb_of(theme.nth("remainders", remainder)) for remainder in range(3)])
        self.plane, self.ink = np.array(theme.rgb("plane")), np.array(theme.rgb("text"))
        corners = lens.place(lower(self.found.vertices)) - self.screen[:, None]
        (ax, ay), (bx, by) = (np.roll(corners, turn, axis=1).T for turn in (1, 2))
        self.edge_px = (np.abs(ax * by - ay * bx) / np.hypot(ax - bx, ay - by)).min(0)
        self.vertex_px = np.linalg.norm(corners, axis=-1).min(1) - self.tiling.vertex_radius(lens)


@pytest.fixture
def scenes(lecture, monkeypatch):
    monkeypatch.setattr(Stage, "annotate", lambda *_: None)
    monkeypatch.setattr(Plane, "discs", lambda *_: [])

    def scenes(cells):
        for position, view in SCENES:
            lecture.type_point(position)
            lecture.look(**{"zoom": 1, "cells": cells, **view})
            yield Plain(lecture.canvas)

    return scenes


def test_each_pixel_has_the_weights_the_ranks_the_edges_and_the_vertices_of_locate(scenes):
    for plain in scenes("Simplices"):
        found, clear = plain.found, plain.vertex_px > 1
        is_even = (found.rank[:, 1] - found.rank[:, 0]) % 3 == 1
        lit = found.weights**3 @ (plain.hues - plain.plane) + 0.16 * is_even[:, None] * (plain.ink - plain.plane)
        inside = plain.plane + plain.tiling.tint * lit
        edge = plain.tiling.edges * np.clip(1 - plain.edge_px, 0, 1)[:, None]
        expected, sure = inside + edge * (plain.ink - inside), clear & (plain.edge_px > 0.01)
        assert sure.sum() > 10_000
        assert np.abs(plain.pixels - expected)[sure].max() < 1.1 / 255
        balls = plain.vertex_px < -1
        assert balls.sum() > 20
        remainders = (plain.pixels[balls] @ (plain.hues.T / np.linalg.norm(plain.hues, axis=1))).argmax(1)
        assert (remainders == found.weights[balls].argmax(1)).all()


def test_each_pixel_of_a_permutohedron_has_the_hue_of_its_nearest_vertex(scenes):
    for plain in scenes("Permutohedra"):
        distances = np.linalg.norm(lower(plain.found.vertices - plain.found.elevated[:, None]), axis=-1)
        first, second, _ = np.sort(distances).T
        from_wall_px = (second**2 - first**2) / 2 / EDGE_SIGMAS * plain.lens.scale
        sure = (plain.vertex_px > 1) & (plain.edge_px > 1.1) & (from_wall_px > 1.3)
        expected = plain.plane + plain.tiling.tint * (plain.hues[distances.argmin(1)] - plain.plane)
        assert sure.sum() > 10_000
        assert np.abs(plain.pixels - expected)[sure].max() < 1.1 / 255
