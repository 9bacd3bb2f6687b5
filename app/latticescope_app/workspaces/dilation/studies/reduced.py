"""The photo at the size that a topic works on."""

import numpy as np

from latticescope.convolution import adaptive_average_pool, resize
from latticescope.operators import Stages
from latticescope_app.workspaces.dilation.scene import Scene

LARGEST_SIDE = 768
SMALLEST_SIDE = 8


def reduced(scene: Scene, side: int, stages: Stages) -> np.ndarray:
    """(h, w, 3), averaged down until neither side is over `side`. A photo of a few pixels is enlarged."""
    return stages.run(_reduce, stages.run(_reduce, scene.colours, LARGEST_SIDE), side)  # a large one is read only once


def fitted(scene: Scene, side: int, stages: Stages) -> np.ndarray:
    """As `reduced`, and also enlarged until the longer side is `side`."""
    return stages.run(_enlarge, reduced(scene, side, stages), side)


def _enlarge(colours: np.ndarray, side: int) -> np.ndarray:
    height, width = (round(each * side / max(colours.shape[:2])) for each in colours.shape[:2])
    return colours if (height, width) == colours.shape[:2] else resize(colours, (height, width), "bilinear")


def _reduce(colours: np.ndarray, side: int) -> np.ndarray:
    scale = min(side / max(colours.shape[:2]), 1)
    height, width = (max(round(each * scale), SMALLEST_SIDE) for each in colours.shape[:2])
    return colours if (height, width) == colours.shape[:2] else adaptive_average_pool(colours, (height, width))


def cell_under(scene: Scene, pixel: tuple[int, int], shape: tuple[int, ...]) -> tuple[int, int]:
    """The (row, column) of a reduced photo that holds the photo's pixel (x, y)."""
    return int((pixel[1] + 0.5) * shape[0] / scene.height), int((pixel[0] + 0.5) * shape[1] / scene.width)


def index_under(scene: Scene, cell: tuple[float, float], shape: tuple[int, ...]) -> int | None:
    """The photo's pixel at a (row, column) of a reduced photo, which is measured from its corner."""
    return scene.index(cell[1] * scene.width / shape[1], cell[0] * scene.height / shape[0])
