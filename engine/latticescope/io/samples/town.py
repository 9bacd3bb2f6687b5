"""A generated town with its true classes, as an airborne scanner would see it. x is east and y is north.

Saved documents hold indices into this cloud: any change to it moves their strokes.
"""

import numpy as np

from latticescope.io.samples.scanner import BUILDING, GROUND, OTHER, Plot, Scanner, Solid, terrain, wave
from latticescope.points.cloud import Cloud

_LENGTH, _WIDTH = 123, 84
_LANE_X = 8  # where the lane crosses the high street
_CHURCH = Plot(-21 + 19j, 1, 24, 10)

_TILES = [(178, 92, 62), (150, 76, 58), (96, 100, 110), (190, 116, 78), (122, 100, 84), (104, 114, 88)]
_RENDERS = [(226, 214, 188), (232, 228, 218), (176, 118, 92), (214, 190, 150), (196, 198, 196)]
_LEAVES = [(96, 130, 64), (112, 142, 70), (78, 112, 64), (134, 146, 74), (100, 134, 76), (168, 128, 62)]
_PAINTS = [(190, 44, 40), (228, 230, 232), (48, 84, 150), (150, 154, 160), (58, 60, 66), (222, 180, 60)]
_STONE, _SLATE, _COPPER = (200, 190, 168), (100, 106, 120), (104, 158, 138)

# Along the high street: x, and the side (1 is north).
_HOUSES = [(x, -1) for x in (-52, -37, -22, -7, 22, 37, 52)] + [(x, 1) for x in (-52, 22, 37, 52)]
_PARKED = [
    (-48, -1),
    (-41, -1),
    (-27, 1),
    (-20, 1),
    (-12, -1),
    (19, 1),
    (25, -1),
    (33, 1),
    (44, -1),
    (51, -1),
]

# Place, and height.
_BROADLEAVES = [
    (-43 + 33j, 14), (-34 + 35j, 11), (-53 + 22j, 12), (-22 + 34j, 13), (-3 + 35j, 10), (-44 + 17j, 8),
    (-33 + 4j, 7), (-9 + 4j, 7.5), (-53 - 30j, 11), (-42 - 34j, 13), (-31 - 29j, 8), (-20 - 35j, 10),
    (30 - 22j, 7), (40 - 31j, 12), (52 - 22j, 9), (53 - 34j, 10), (45 + 21j, 7), (16 + 19j, 6.5),
]  # fmt: skip
_CONIFERS = [
    (-55 + 35j, 15),
    (-49 + 38j, 12),
    (-12 + 36j, 14),
    (-35 - 37j, 12),
    (45 - 20j, 10),
    (33 - 37j, 13),
]
_POPLARS = [(1.5 + 12j, 12), (1.5 + 18j, 13.5), (1.5 + 24j, 12.5)]


def town() -> Cloud:
    """About 100,000 points with colour, intensity, returns and their true ASPRS classification."""
    scanner = Scanner(seed=2010)
    _ground(scanner)
    _church(scanner)
    _blocks(scanner)
    _houses(scanner)
    _trees(scanner)
    _cars(scanner)
    return scanner.cloud()


def _street_y(x: np.ndarray | float) -> np.ndarray | float:
    return -5 + 0.06 * x + 0.0014 * x * x


def _beside_street(x: float, distance: float, length: float, width: float) -> Plot:
    """A plot in line with the high street, whose far side is `across > 0`."""
    slope = _street_y(x + 0.5) - _street_y(x - 0.5)
    heading = complex(1, slope) / np.sqrt(1 + slope * slope)
    centre = complex(x, _street_y(x)) + 1j * heading * distance
    return Plot(centre, heading * np.sign(distance), length, width)


def _ground(scanner: Scanner) -> None:
    x, y = scanner.pulses(_LENGTH, _WIDTH)
    from_street = abs(y - _street_y(x))
    from_kerb = np.minimum(from_street - 4, abs(x - _LANE_X) - 2.8)
    dryness = 0.5 + 0.25 * wave(x / 23 + 0.3 * wave(y / 17)) + 0.25 * wave(y / 13 + 0.4 * wave(x / 31))
    rgb = np.outer(dryness, (44, 18, 18)) + np.array([98, 132, 66])
    intensity = 1500 - 300 * dryness
    for covered, colour, strength in (
        ((x > -16) & (x < 1) & (y < -27) & (y > -39), (140, 106, 78), 1100),  # allotments
        ((x > -15) & (x < 0) & (y < -28) & (y > -38) & (wave(x / 2.5) > 0.3), (92, 124, 60), 1400),
        ((x > -40) & (x < -2) & (y > _street_y(x)) & (y < 14), (188, 174, 148), 1300),  # the square
        ((x > _LANE_X) & (x < 40) & (y > 21) & (y < 27), (112, 112, 116), 600),  # the car park
        (from_kerb < 1.7, (170, 166, 158), 1100),
        (from_kerb < 0, (100, 101, 106), 500),
        ((from_street < 0.2) & (wave(x / 5) > 0) & (abs(x - _LANE_X) > 5), (226, 226, 220), 2200),
    ):
        rgb[covered], intensity[covered] = colour, strength
    scanner.add(GROUND, x + 1j * y, terrain(x + 1j * y) - 0.12 * (from_kerb < 0), rgb, intensity)


def _solid(plot: Plot, height: float, pitch: float = 0, *, hipped: bool = False) -> Solid:
    return Solid(plot, float(terrain(plot.centre)) + height, pitch, hipped)


def _church(scanner: Scanner) -> None:
    for solid, roof in (
        (_solid(_CHURCH, 8, 1.1), _SLATE),
        (_solid(_CHURCH.part(5, 0, 18, 7, turn=1j), 7.5, 1.1), _SLATE),  # the transept
        (_solid(_CHURCH.part(13, 0, 8, 7), 6, 1, hipped=True), _SLATE),  # the choir
        (_solid(_CHURCH.part(-14, 0, 6, 6), 17, 4, hipped=True), _COPPER),  # the tower and its spire
    ):
        scanner.solid(BUILDING, solid, roof, _STONE)


def _blocks(scanner: Scanner) -> None:
    for plot, height, roof, walls in (
        (Plot(26 + 34j, 1, 22, 11), 12, (150, 148, 144), _RENDERS[3]),
        (Plot(50 + 33j, 1, 13, 13), 9, (112, 132, 84), _RENDERS[1]),  # a planted roof
        (Plot(21 - 32j, 1, 13, 11), 6, (116, 116, 120), _RENDERS[2]),
    ):
        scanner.solid(BUILDING, _solid(plot, height), roof, walls)
        scanner.solid(BUILDING, _solid(plot.part(2, 1, 4, 3), height + 2), (186, 186, 184), walls)


def _houses(scanner: Scanner) -> None:
    for number, (x, side) in enumerate(_HOUSES):
        length, width, setback, height, pitch = scanner.uniform((9, 7, 12, 3.5, 0.6), (11.5, 8.5, 13, 6, 1))
        plot = _beside_street(x, side * setback, length, width)
        roof, walls = _TILES[number % len(_TILES)], _RENDERS[number % len(_RENDERS)]
        scanner.solid(BUILDING, _solid(plot, height, pitch, hipped=number % 3 == 1), roof, walls)
        chimney = _solid(plot.part(-1.2, 0.6, 0.9, 0.9), height + pitch * width / 2 + 0.8)
        scanner.solid(BUILDING, chimney, _RENDERS[2], walls)
        if number % 2 == 0:
            wing = plot.part(length / 2 - 2.6, 3.5, 7, 5, turn=1j)
            scanner.solid(BUILDING, _solid(wing, height - 0.3, pitch), roof, walls)
        _hedges(scanner, x, side, _LEAVES[number % 3])


def _hedges(scanner: Scanner, x: float, side: int, leaves: tuple[int, int, int]) -> None:
    gate = _beside_street(x, side * 6.6, 1, 1)
    scanner.hedge(gate.part(-1.5 * side, 0, 8, 0.9), scanner.uniform(1.1, 1.6), leaves)
    scanner.hedge(gate.part(-7 * side, 9, 11, 0.9, turn=1j), scanner.uniform(1.4, 2), leaves)


def _trees(scanner: Scanner) -> None:
    for number, (place, height) in enumerate(_BROADLEAVES):
        ground, leaves = float(terrain(place)), _LEAVES[number % len(_LEAVES)]
        scanner.trunk(place, 0.5 * height)
        scanner.lobe(place, ground + 0.7 * height, 0.27 * height, 0.3 * height, leaves)
        for direction in (1, 0.3 + 0.95j, -0.8 + 0.6j, -0.8 - 0.6j, 0.3 - 0.95j):
            out, up, radius = height * scanner.uniform((0.16, 0.46, 0.13), (0.26, 0.7, 0.2))
            scanner.lobe(place + out * direction, ground + up, radius, 0.9 * radius, leaves)
    for place, height in _CONIFERS:
        scanner.trunk(place, 2)
        scanner.cone(place, float(terrain(place)) + 1.8, 0.24 * height, height - 1.8, (54, 96, 66))
    for place, height in _POPLARS:
        scanner.trunk(place, 3)
        scanner.lobe(place, float(terrain(place)) + 0.57 * height, 1.6, 0.43 * height, _LEAVES[1])


def _cars(scanner: Scanner) -> None:
    plots = [_beside_street(x, side * 2.9, 4.4, 1.8) for x, side in _PARKED]
    plots += [Plot(complex(x, 24), 1j, 4.4, 1.8) for x in (22, 25, 31, 34, 37)]
    plots += [Plot(complex(_LANE_X + 1.7, y), 1j, 4.4, 1.8) for y in (-30, -19, 14)]
    for number, plot in enumerate(plots):
        paint = _PAINTS[number % len(_PAINTS)]
        scanner.solid(OTHER, _solid(plot, 0.75), paint, paint)
        scanner.solid(OTHER, _solid(plot.part(-0.3, 0, 2.4, 1.6), 1.35), paint, (60, 72, 84))
