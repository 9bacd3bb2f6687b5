"""A pretend airborne laser scanner, which turns simple solids and plants into labelled points.

Saved documents hold indices into what it makes. So its only source of chance is `RandomState`'s uniform
stream, which NumPy has frozen, and whether a point exists is decided by arithmetic and square roots alone,
never by the platform's maths library. Lengths are in metres and colours in 0..255.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.points.cloud import Cloud

OTHER, GROUND, VEGETATION, BUILDING = 1, 2, 5, 6  # ASPRS codes

_SPACING = 0.38  # between pulses, which makes 7 a square metre
_WALL_SPACING = 0.6
_CELL = 0.5  # of the maps of canopy and shadow
_NOISE = (0.03, 0.03, 0.02)


@dataclass(frozen=True)
class Plot:
    """A rectangle on the ground. Places and directions in plan are complex: a product turns one."""

    centre: complex
    heading: complex  # of length 1, along the plot
    length: float
    width: float

    def place(self, along: ArrayLike, across: ArrayLike) -> np.ndarray:
        return self.centre + self.heading * (np.asarray(along) + 1j * np.asarray(across))

    def part(self, along: float, across: float, length: float, width: float, turn: complex = 1) -> "Plot":
        return Plot(complex(self.place(along, across)), self.heading * turn, length, width)


@dataclass(frozen=True)
class Solid:
    """Walls under a roof that is flat, gabled or hipped."""

    plot: Plot
    eaves: float  # above sea level
    pitch: float = 0  # rise over run
    hipped: bool = False

    def top(self, along: np.ndarray, across: np.ndarray) -> np.ndarray:
        run = self.plot.width / 2 - abs(across)
        if self.hipped:
            run = np.minimum(run, self.plot.length / 2 - abs(along))
        return self.eaves + self.pitch * run

    def hidden(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        """The indices of the points inside, where no pulse reaches."""
        plot, skin = self.plot, 0.01
        reach = (plot.length + plot.width) / 2
        near = np.flatnonzero(abs(x - plot.centre.real) < reach)
        local = (x[near] + 1j * y[near] - plot.centre) * plot.heading.conjugate()
        within = (abs(local.real) < plot.length / 2 - skin) & (abs(local.imag) < plot.width / 2 - skin)
        return near[within & (z[near] < self.top(local.real, local.imag) - skin)]


def terrain(places: ArrayLike) -> np.ndarray:
    """The height of the ground."""
    x, y = np.real(places), np.imag(places)
    return 4 + 1.5 * wave(x / 150 + 0.4) + 1.1 * wave((y + 0.4 * x) / 95) + 0.2 * wave((x - 2 * y) / 60)


def wave(turns: np.ndarray) -> np.ndarray:
    """Nearly a sine, of period 1. The real one differs between platforms."""
    phase = 2 * (turns - np.floor(turns)) - 1
    return 4 * phase * (abs(phase) - 1)


class Scanner:
    """Collects the points of one thing after another, and then makes a cloud of those that can be seen."""

    def __init__(self, seed: int) -> None:
        self.uniform = np.random.RandomState(seed).uniform
        self._solids: list[Solid] = []
        self._parts: list[tuple[np.ndarray, ...]] = []

    def noise(self, *shape: int) -> np.ndarray:
        """Bell-shaped, with a standard deviation of 1."""
        first, second, third = self.uniform(-1, 1, (3, *shape))
        return first + second + third

    def pulses(self, length: float, width: float, spacing: float = _SPACING) -> np.ndarray:
        """(2, n) places that cover a rectangle about the origin, in loose rows."""
        counts = np.array([[max(1, round(side / spacing))] for side in (length, width)])
        cells = np.indices(counts.ravel().tolist()).reshape(2, -1)
        return ((cells + self.uniform(0.1, 0.9, cells.shape)) / counts - 0.5) * [[length], [width]]

    def add(self, code: int, places: np.ndarray, z: np.ndarray, rgb: ArrayLike, intensity: ArrayLike) -> None:
        count = len(places)
        each = np.broadcast_to(rgb, (count, 3)), np.broadcast_to(intensity, count), np.full(count, code)
        self._parts.append((places, z, *each))

    def solid(self, code: int, solid: Solid, roof_rgb: ArrayLike, wall_rgb: ArrayLike) -> None:
        self._solids.append(solid)
        self._roof(code, solid, roof_rgb)
        self._walls(code, solid, wall_rgb)

    def _roof(self, code: int, solid: Solid, rgb: ArrayLike) -> None:
        plot = solid.plot
        along, across = self.pulses(plot.length, plot.width, _SPACING / max(1, np.sqrt(solid.pitch)))
        z = solid.top(along, across)
        sunward = (-1 - 1j) * plot.heading.conjugate() * 0.01
        fall = (z - solid.top(along + sunward.real, across + sunward.imag)) / 0.01
        light = 1 + 0.2 * fall.clip(-1, 1)
        self.add(code, plot.place(along, across), z, np.multiply.outer(light, rgb), self.uniform(700, 1500))

    def _walls(self, code: int, solid: Solid, rgb: ArrayLike) -> None:
        plot = solid.plot
        floor = float(terrain(plot.centre)) - 1
        height = solid.eaves + solid.pitch * plot.width / 2 - floor
        for outward, side, depth in ((1, plot.width, plot.length), (1j, plot.length, plot.width)):
            for facing in (outward, -outward):
                sideways, up = self.pulses(side, height, _WALL_SPACING)
                local, z = facing * (depth / 2 + 1j * sideways), floor + height / 2 + up
                places = plot.place(local.real, local.imag)
                exists = (z > terrain(places) + 0.2) & (z < solid.top(local.real, local.imag))
                self.add(code, places[exists], z[exists], rgb, 800)

    def lobe(self, place: complex, z: float, radius: float, half_height: float, rgb: ArrayLike) -> None:
        """A rounded mass of leaves, most of which are met near its top."""
        x, y, up = self.uniform(-1, 1, (3, int(62 * radius * (radius + half_height))))
        depth = 1 - np.sqrt(x * x + y * y + up * up)
        met = (depth > 0) & (depth < self.uniform(0.1, 0.45, len(x))) & (up > self.uniform(-1.3, 0.3, len(x)))
        x, y, up = x[met], y[met], up[met]
        self._leaves(place + radius * (x + 1j * y), z + half_height * up, 0.9 + 0.3 * up, rgb)

    def cone(self, place: complex, z: float, radius: float, height: float, rgb: ArrayLike) -> None:
        """A conifer's crown, in tiers of branches."""
        x, y = self.uniform(-1, 1, (2, int(22 * radius * height)))
        out = np.sqrt(x * x + y * y)
        x, y, out = x[out < 1], y[out < 1], out[out < 1]
        up = (1 - out) * self.uniform(0.8, 1, len(x)) + 0.04 * wave(5 * out)
        self._leaves(place + radius * (x + 1j * y), z + height * up, 0.8 + 0.5 * up, rgb)

    def hedge(self, plot: Plot, height: float, rgb: ArrayLike) -> None:
        along, across = self.pulses(plot.length, plot.width, 0.24)
        places, sunk = plot.place(along, across), self.uniform(0, 0.9, len(along))
        up = 1 - sunk * sunk * sunk
        self._leaves(places, terrain(places) + height * up + 0.07 * self.noise(len(up)), 0.5 + 0.5 * up, rgb)

    def trunk(self, place: complex, height: float) -> None:
        count = int(6 * height)
        places = place + 0.12 * (self.noise(count) + 1j * self.noise(count))
        self.add(VEGETATION, places, terrain(place) + self.uniform(0.3, height, count), (96, 80, 62), 600)

    def _leaves(self, places: np.ndarray, z: np.ndarray, light: np.ndarray, rgb: ArrayLike) -> None:
        dapple = 1 + 0.1 * self.noise(len(z))
        self.add(VEGETATION, places, z, np.multiply.outer(light * dapple, rgb), self.uniform(300, 1300, len(z)))

    def cloud(self) -> Cloud:
        places, z, rgb, intensity, codes = (np.concatenate(each) for each in zip(*self._parts, strict=True))
        xyz = np.column_stack([places.real, places.imag, z])
        depth = _depth_in_canopy(xyz, codes)
        seen = (codes == VEGETATION) | (depth < 1.5) | (self.uniform(size=len(z)) < 0.45)
        for solid in self._solids:
            seen[solid.hidden(places.real, places.imag, z)] = False
        xyz, rgb, intensity, codes, depth = (each[seen] for each in (xyz, rgb, intensity, codes, depth))
        return Cloud(
            np.round(xyz + self.noise(len(xyz), 3) * _NOISE, 3),
            self._photograph(xyz, rgb),
            self._echoes(intensity, codes, depth) | {"classification": codes.astype(np.uint8)},
        )

    def _photograph(self, xyz: np.ndarray, rgb: np.ndarray) -> np.ndarray:
        light = 1 - np.outer(_shade(xyz), (0.36, 0.33, 0.24))  # the sky makes shadows blue
        grain = 1 + 0.05 * self.noise(len(xyz), 1) + 0.03 * self.noise(len(xyz), 3)
        x, y, _ = xyz.T
        patches = 1 + np.outer(wave(x / 11 + 0.5 * wave(y / 19)) * wave(y / 9 + x / 37), (0.13, 0.07, 0.08))
        return (rgb * light * grain * patches).clip(0, 255).astype(np.uint8)

    def _echoes(self, intensity: np.ndarray, codes: np.ndarray, depth: np.ndarray) -> dict[str, np.ndarray]:
        """Leaves split a pulse: what lies under them is a later and weaker return."""
        number = 1 + (depth > 1.5) + (depth > self.uniform(4, 14, len(depth)))
        later = (codes == VEGETATION) * self.uniform(0.3, 2.3, len(depth)).astype(int)
        strength = intensity * (1 + 0.15 * self.noise(len(depth))) / np.sqrt(number)
        return {
            "intensity": strength.astype(np.uint16),
            "return_number": number.astype(np.uint8),
            "number_of_returns": (number + later).astype(np.uint8),
        }


def _height_map(xyz: np.ndarray, counted: np.ndarray | slice) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """The highest counted point of each cell, and every point's cell."""
    cells = tuple(((axis - axis.min()) / _CELL).astype(int) for axis in xyz.T[:2])
    heights = np.zeros([index.max() + 1 for index in cells])
    np.maximum.at(heights, tuple(index[counted] for index in cells), xyz[counted, 2])
    return heights, cells


def _depth_in_canopy(xyz: np.ndarray, codes: np.ndarray) -> np.ndarray:
    heights, cells = _height_map(xyz, codes == VEGETATION)
    return heights[cells] - xyz[:, 2]


def _shade(xyz: np.ndarray) -> np.ndarray:
    """From 0 in the sun to 1 in shadow. The sun is in the south-west."""
    heights, cells = _height_map(xyz, slice(None))
    shadow = np.zeros_like(heights)  # how high the shadow reaches
    for row in range(1, len(heights)):
        shadow[row, 1:] = np.maximum(shadow[row - 1, :-1], heights[row - 1, :-1]) - 2 * _CELL
    return (shadow[cells] - xyz[:, 2]).clip(0, 1.5) / 1.5
