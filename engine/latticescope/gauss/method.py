"""What the six methods have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeVar

import numpy as np

from latticescope.backend import cpu, pool
from latticescope.backend.devices import device_of
from latticescope.gauss.kernels.columns import to_columns, to_means
from latticescope.gauss.kernels.window import Window
from latticescope.gauss.points import Points
from latticescope.neighbours.tree import Tree
from latticescope.operators import Parameter, checkpoint

Result = TypeVar("Result")

EFFORT = Parameter(
    name="effort",
    label="Effort",
    low=1,
    high=5,
    scale="integer",
    default=3,
    help="Raising it makes every method but the lattice more accurate, and slower.",
)
USUAL_EFFORT = int(EFFORT.default)
_STEPS_IN_A_PART = 1 << 16  # of vector arithmetic: enough to be worth a thread
_MOST_PARTS = 256  # for each thread


class Method(ABC):
    """Built from the positions alone. It is then a linear filter of any values."""

    name: ClassVar[str]
    title: ClassVar[str]
    runs_on_gpu: ClassVar[bool] = False

    def __init__(self, points: Points, effort: int = USUAL_EFFORT) -> None:
        self.points, self.effort = points, effort

    @abstractmethod
    def filter(self, rows: np.ndarray) -> np.ndarray:
        """(n, c) weighted means of read-only float32 `rows`."""

    def weights(self) -> np.ndarray:
        """(n, n), with each input's share of output i in row i: the answer to every impulse. For a few points."""
        impulses = np.eye(self.points.count, dtype=np.float32)
        impulses.flags.writeable = False
        return self.filter(impulses)


def require_room(size_bytes: float, what: str, cause: str) -> None:
    """For a structure that outgrows any computer, where the remedy is another method."""
    try:
        cpu.require_memory(size_bytes, what)
    except ValueError:
        raise ValueError(
            f"{what} needs {size_bytes / 1e9:.3g} GB of memory, which is more than is free. "
            f"It grows with {cause}. Use another method, such as 'exact'."
        ) from None


def in_parts(work: Callable[[int, int], Result], count: int, steps: float) -> list[Result]:
    """`work(start, stop)` on all threads, in parts between which it can be cancelled. An item takes about `steps`."""

    def run(part: range) -> Result:
        checkpoint()
        return work(part.start, part.stop)

    parts = int(min(max(count * steps / _STEPS_IN_A_PART / 64, 4), _MOST_PARTS))
    return cpu.each(run, cpu.split(count, max(int(_STEPS_IN_A_PART / steps), 1), parts))


def packs(count: int) -> np.ndarray:
    """Working room for `count` packs, on whole cache lines, which the pool gives only to larger arrays."""
    return pool.empty((max(count, 512), cpu.LANES), np.float32)


def slots_for(count: int) -> int:
    """Whole packs, with room to read one from any point on."""
    return (count // cpu.LANES + 2) * cpu.LANES


def columns_of(rows: np.ndarray, order: np.ndarray, channels: int) -> np.ndarray:
    """(channels, slots) from (n, c) `rows`, in `order`."""
    device = device_of(rows)
    columns = device.empty((channels, slots_for(len(rows))), rows.dtype)
    device.launch(to_columns, columns.shape[1], rows, order, columns, grain=1 + 65536 // channels)
    return columns


def means_of(sums: np.ndarray, order: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The reverse, divided by the last channel."""
    device = device_of(sums)
    rows = device.empty(shape, np.float32)
    device.launch(to_means, len(rows), sums, order, rows, grain=1 + 65536 // len(sums))
    return rows


def window_of(tree: Tree, population: int, tolerance: float) -> Window:
    nodes = 1 << np.arange(tree.depth + 1)
    populations = np.r_[0, np.repeat(population / nodes, nodes)].astype(np.float32)
    return Window(tree, device_of(tree.names).put(populations), np.float32(tolerance))
