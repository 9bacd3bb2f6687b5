"""The winner map: a race for each dimension and filter size, all on one photo."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from latticescope import io
from latticescope.gauss.race import Finish, race
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators import report
from latticescope.operators.arrays import as_unit_floats
from latticescope_assets import FOLDER

Cell = tuple[int, int]  # (d, σs in pixels)

DIMENSIONS = range(1, MAX_DIMENSIONS + 1)
SIZES = 1, 2, 4, 8, 16, 32, 64
CELLS = [(dimensions, size) for dimensions in DIMENSIONS for size in SIZES]
PUBLISHED = range(5, 21)  # where Adams, Baek and Davis found the lattice fastest
DECIBELS = 40
SIDE, PATCH, SIGMA_PATCH = 256, 5, 0.125
SHIPPED = FOLDER / "winner-map.json"


@dataclass(frozen=True, eq=False)
class WinnerMap:
    hardware: str
    races: Mapping[Cell, list[Finish]] = field(default_factory=dict)  # the fastest first

    @classmethod
    def read(cls, path: Path) -> "WinnerMap":
        stored = json.loads(path.read_text(encoding="utf-8"))
        races = {(each["d"], each["size"]): [Finish(*row) for row in each["finishes"]] for each in stored["races"]}
        return cls(stored["hardware"], races)

    def write(self, path: Path) -> None:
        """A race to a line."""
        races = (json.dumps({"d": d, "size": size, "finishes": self.races[d, size]}) for d, size in sorted(self.races))
        text = ",\n".join(races)
        with io.replacing(path, overwrite=True) as temporary:
            temporary.write_text(f'{{"hardware": {json.dumps(self.hardware)}, "races": [\n{text}\n]}}\n', "utf-8")

    @property
    def is_whole(self) -> bool:
        return len(self.races) == len(CELLS)

    def winner(self, cell: Cell) -> str | None:
        first = self.races[cell][0] if cell in self.races else None
        return first.method if first and first.state == "finished" else None

    def lead(self, cell: Cell) -> float:
        """The second's time over the winner's. One that did not finish counts for its limit."""
        first, *others = (each.seconds for each in self.races[cell] if each.state != "inaccurate")
        return max(min(others, default=first) / first, 1)

    def shortfall(self, cell: Cell) -> float | None:
        """The lattice's accuracy, where it took the least time and was not accurate enough."""
        finishes = self.races.get(cell, [])
        own = next((each for each in finishes if each.method == "lattice" and each.state == "inaccurate"), None)
        return own.decibels if own and own.seconds <= finishes[0].seconds else None

    def wins(self, method: str, dimensions: range = DIMENSIONS) -> tuple[int, int]:
        """Out of how many races."""
        run = [cell for cell in self.races if cell[0] in dimensions]
        return sum(self.winner(cell) == method for cell in run), len(run)

    def filled(self) -> Iterator["WinnerMap"]:
        """With one more race each time. It goes from coarse to fine, so that an early stop shows the outline."""
        grown = self
        for cell in sorted(set(CELLS) - set(self.races), key=_turn):
            report(f"Racing at d = {cell[0]}, σs = {cell[1]}", len(grown.races) / len(CELLS))
            finishes = [_rounded(each) for each in race(*contest(*cell), DECIBELS)]
            grown = replace(grown, races={**grown.races, cell: finishes})
            yield grown


def contest(dimensions: int, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions and colours: the photo as one long line, then blurred, and then by ever more of each pixel's patch."""
    colours, components = _photo()
    rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1)
    if dimensions == 1:
        return (np.arange(SIDE**2, dtype=np.float64)[:, None] / size), colours
    return np.column_stack([columns / size, rows / size, components[:, : dimensions - 2]]).astype(np.float32), colours


@cache
def _photo() -> tuple[np.ndarray, np.ndarray]:
    """Colours, and the principal components of the patches in σ."""
    whole = as_unit_floats(io.PHOTOS["astronaut"]())
    photo = whole.reshape(SIDE, -1, SIDE, len(whole) // SIDE, 3).mean((1, 3))
    padded = np.pad(photo, [(PATCH // 2,) * 2] * 2 + [(0, 0)], "reflect")
    patches = sliding_window_view(padded, (PATCH, PATCH), (0, 1)).reshape(SIDE**2, -1) / (PATCH * SIGMA_PATCH)
    patches -= patches.mean(0)
    axes = np.linalg.eigh(np.cov(patches[::7].T)).eigenvectors[:, ::-1]
    return photo.reshape(-1, 3), patches @ axes[:, : MAX_DIMENSIONS - 2].astype(np.float32)


def _turn(cell: Cell) -> tuple[int, Cell]:
    return (cell[0] % 3 != 2) + SIZES.index(cell[1]) % 2, cell


def _rounded(finish: Finish) -> Finish:
    return finish._replace(
        seconds=float(f"{finish.seconds:.3g}"), decibels=finish.decibels and round(finish.decibels, 1)
    )
