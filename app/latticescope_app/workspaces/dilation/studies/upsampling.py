"""The photo pooled and brought back to size, by each way of upsampling."""

from collections.abc import Collection, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.convolution import average_pool, max_pool_with_indices, max_unpool, resize, transposed_conv2d
from latticescope.convolution.resizing import resizing_matrix
from latticescope.convolution.transposed import convolution_matrix, transposed_window
from latticescope.metrics import psnr
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.views.picture import Picture
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies.reduced import SMALLEST_SIDE, reduced
from latticescope_app.workspaces.dilation.studies.study import Study, whole

FACTOR = whole(
    "up_factor", "Factor", 2, SMALLEST_SIDE, 4, "Raising it pools more away, and leaves more to guess.", symbol="s"
)
STRIDE = whole("up_stride", "Stride", 2, 4, 2, "Raising it lays the copies of the kernel further apart.", symbol="s")
KERNEL = whole("up_kernel", "Kernel", 1, 8, 3, "A multiple of the stride overlaps evenly.", symbol="k")
_SIDE = 512


class Upsampled(NamedTuple):
    """Images are (h, w, 3), or for unpooling (h, w, 1)."""

    method: str
    factor: int
    shape: tuple[int, ...]  # of the reduced photo, before it was trimmed to whole windows
    original: np.ndarray
    coarse: np.ndarray
    result: np.ndarray
    picture: Picture  # of the original: a chequered result would alias at the size that it is drawn
    psnr: float
    indices: np.ndarray | None  # of the maxima
    matrices: list[np.ndarray]  # (fine, coarse), down and across: the result is their product with `coarse`


class UpsamplingStudy(Study):
    name, tip = "Upsampling", "Unpooling, interpolation and transposed convolution"
    sliders = (FACTOR, STRIDE, KERNEL)
    choices: ClassVar = {
        "up_method": {
            "Unpool": "Each maximum goes back to its recorded index",
            "Nearest": "Each value is repeated",
            "Bilinear": "Two neighbours each way",
            "Bicubic": "Four neighbours each way",
            "Transposed": "A strided convolution's matrix, transposed",
        },
        "up_corners": {
            "Edges": "The outer edges of the corner pixels coincide: align_corners=False",
            "Centres": "The centres of the corner pixels coincide: align_corners=True",
        },
    }
    view: ClassVar = {"up_method": "Bicubic"}

    def sliders_in_use(self, page: Page) -> Collection[str]:
        return [STRIDE.name, KERNEL.name] if page.view["up_method"] == "Transposed" else [FACTOR.name]

    def compute(self, page: Page, scene: Scene, stages: Stages) -> tuple[Upsampled, tuple[str, ...]]:
        method, colours = page.view["up_method"], reduced(scene, _SIDE, stages)
        factor = int(page.parameters[(STRIDE if method == "Transposed" else FACTOR).name])
        height, width = (each // factor * factor for each in colours.shape[:2])
        original, indices, matrices = colours[:height, :width], None, list[np.ndarray]()
        if method == "Unpool":
            original = stages.run(_brightness, colours)[:height, :width]
            coarse, indices = max_pool_with_indices(original, factor)
            result = max_unpool(coarse, indices, (height, width))
        elif method == "Transposed":
            coarse = stages.run(average_pool, colours, factor)
            result, matrices = _transposed(coarse, factor, int(page.parameters[KERNEL.name]))
        else:
            coarse, aligned = stages.run(average_pool, colours, factor), page.view["up_corners"] == "Centres"
            result = resize(coarse, (height, width), method.lower(), align_corners=aligned)
            matrices = [resizing_matrix(each // factor, each, method.lower(), aligned) for each in (height, width)]
        images, quality = (original, coarse, result), psnr(result, original)
        found = Upsampled(
            method, factor, colours.shape, *images, Picture.of(original, (0, 1)), quality, indices, matrices
        )
        return found, (f"{coarse.shape[1]} × {coarse.shape[0]} to {width} × {height}",)

    def picture(self, page: Page, scene: Scene, stages: Stages) -> np.ndarray:
        return self.compute(page, scene, stages)[0].result.clip(0, 1)

    def table(self, page: Page, scene: Scene, stages: Stages) -> Sequence[Sequence[object]]:
        """The matrix along a row, or the recorded indices."""
        found = self.compute(page, scene, stages)[0]
        rows = found.matrices[1] if found.indices is None else found.indices[..., 0]
        return [[f"column {each}" for each in range(rows.shape[1])], *rows.tolist()]


def _brightness(colours: np.ndarray) -> np.ndarray:
    return colours.mean(axis=2, keepdims=True)


def _transposed(coarse: np.ndarray, stride: int, size: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Under a constant kernel that keeps the mean brightness, and cropped to `stride` times the size."""
    taps, padding, extra = np.full(size, stride / size), max(size - stride, 0) // 2, max(stride - size, 0)
    result = transposed_conv2d(coarse, np.outer(taps, taps), stride, padding, output_padding=extra)
    axes = [transposed_window(each, size, 1, stride, padding, extra) for each in coarse.shape[:2]]
    matrices = [convolution_matrix(taps, each).T[: each.length * stride] for each in axes]
    return result[: len(matrices[0]), : len(matrices[1])], matrices
