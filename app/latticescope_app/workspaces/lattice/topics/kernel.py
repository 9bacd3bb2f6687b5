"""The kernel that splat, blur and slice amount to, beside the Gaussian."""

from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from latticescope.lattice.basis import lattice_scale
from latticescope.lattice.response import mean_variances, variances_at
from latticescope_app.views import colours
from latticescope_app.views.figures import LINE, Align
from latticescope_app.views.lettering import number, numbers
from latticescope_app.views.plot import Curve, Plot
from latticescope_app.views.theme import Theme
from latticescope_app.views.tracing import Tracer
from latticescope_app.workspaces.lattice import studies
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.notes import Notes
from latticescope_app.workspaces.lattice.passes import Tiling
from latticescope_app.workspaces.lattice.paths import trace_contours
from latticescope_app.workspaces.lattice.settings import CHOICES
from latticescope_app.workspaces.lattice.sketch import Sketch
from latticescope_app.workspaces.lattice.studies import KERNEL_SIGMAS, Kernel, decibels
from latticescope_app.workspaces.lattice.topics import marks
from latticescope_app.workspaces.lattice.topics.topic import Topic

_DIFFERENCE = 2
_PARTS = "glow", "accent", "glow"  # the colours of splat, blur and slice
_LARGEST_DIFFERENCE = 0.2  # the end of its colour scale


class KernelTopic(Topic):
    title, span_sigmas = "How Gaussian it is", 8.5
    captions = (
        "<b>This is what the filter does to a single 1 at the point</b>, where no vertex is absent. It is linear "
        "across each triangle. Drag the point: the shape changes a little, and the width hardly at all.",
        "<b>This is the Gaussian that it stands for</b>, exp(−‖<i>p</i> − <i>q</i>‖²/2). Summing it directly would "
        "take every pair of points.",
        "<b>The lattice less the Gaussian.</b> The two have the same total, and on average the same variance. A "
        "filter averages over many points, so its result is closer than any one kernel is.",
    )

    @property
    def kernel(self) -> Kernel:
        return studies.kernel(*self.position.tolist())

    @property
    def followed(self) -> np.ndarray:
        return self.position

    def tiling(self, lens: Lens) -> Tiling:
        return Tiling(tint=0, edges=0.16, vertices=0.7, largest_vertex_px=3)

    def draw(self, sketch: Sketch) -> None:
        lens, painter = sketch.lens, sketch.painter
        corner, other = lens.place(self.position + KERNEL_SIGMAS * np.array([[-1, 1], [1, -1]]))
        for which in range(3):
            if opacity := lens.pose.passing(which):
                with sketch.faded(0.88 * opacity):
                    _draw_map(painter, QRectF(QPointF(*corner), QPointF(*other)), self.kernel, which, sketch.theme)
        point = lens.place(self.position)
        for radius in 1, 2:
            sketch.circle(point, radius * lens.scale, None, sketch.colour("text", 0.45), 1)
            sketch.label(point + radius * lens.scale * np.array([-0.71, -0.71]), f"{radius}σ", away=[-1, -1], gap=0)
        marks.draw_edges(sketch, lens.at(self.steps.vertices))
        marks.draw_vertices(sketch, self.steps.vertices, named=False)
        sketch.point(point)
        if self.stage == _DIFFERENCE:
            sketch.legend(colours.sign_legend("Lattice − Gaussian", _LARGEST_DIFFERENCE, sketch.theme))
        else:
            sketch.legend(colours.value_legend("Weight"))

    def _draw_tiles(self, notes: Notes, painter: QPainter, area: QRectF) -> None:
        for which, (tile, name) in enumerate(zip(notes.divide(area, 3), CHOICES["map"], strict=True)):
            _draw_map(painter, tile.adjusted(0, 0, 0, -LINE), self.kernel, which, notes.theme, opaque=True)
            colour = "text" if which == self.stage else "muted"
            notes.write(tile.adjusted(0, tile.height() - LINE, 0, 0), name, colour, Align.AlignHCenter)

    def explain(self, notes: Notes) -> None:
        kernel = self.kernel
        notes.section("Side by side", f"{decibels(kernel.quality)}, out to {KERNEL_SIGMAS}σ")
        notes.add(105 + LINE, partial(self._draw_tiles, notes))
        notes.section("Across the middle")
        along, middle = np.linspace(-KERNEL_SIGMAS, KERNEL_SIGMAS, len(kernel.exact)), len(kernel.exact) // 2
        curves = [
            Curve("lattice", along, kernel.lattice[middle], "weight", "filled"),
            Curve("Gaussian", along, kernel.exact[middle], "text", "dashed"),
        ]
        Plot(curves, {-2: "−2σ", 0: "0", 2: "2σ"}, {0: "0", 0.5: "0.5", 1: "1"}).add_to(notes, 140)
        here, mean = variances_at(self.steps), mean_variances(2)
        notes.section("Variances add up", "along each axis, in lattice units")
        notes.stack([(size, name, colour) for size, name, colour in zip(here, here._fields, _PARTS, strict=True)])
        notes.header("splat", "+ blur", "+ slice", "= kernel")
        notes.cells("here", numbers([*here, sum(here)]), "weight")
        notes.cells("average", numbers([*mean, sum(mean)]))
        notes.cells("", ["(d+1)²/12", "(d+1)²/2", "(d+1)²/12", "α²"], "muted", boxed=False)
        notes.text(
            f"The picture itself measures {number(kernel.variance)}. A splat spreads least on a vertex, and most "
            f"between them. Scaling positions by α = {number(lattice_scale(2), 3)} makes the average exactly one σ²."
        )


def _draw_map(painter: QPainter, area: QRectF, kernel: Kernel, which: int, theme: Theme, opaque: bool = False) -> None:
    """Unless `opaque`, it fades out where it is 0."""
    if isinstance(painter, Tracer):
        trace_contours(painter, area, _shares(kernel, which), partial(_shades, which, theme, opaque))
    else:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, _image(kernel, which, theme, opaque))


@lru_cache(6)
def _image(kernel: Kernel, which: int, theme: Theme, opaque: bool) -> QImage:
    return colours.image_of(*_shades(which, theme, opaque, _shares(kernel, which)))


def _shares(kernel: Kernel, which: int) -> np.ndarray:
    if which == _DIFFERENCE:
        return (kernel.lattice - kernel.exact) / _LARGEST_DIFFERENCE
    return kernel.exact if which else kernel.lattice


def _shades(which: int, theme: Theme, opaque: bool, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Colours and opacities."""
    shades = colours.by_sign(shares, theme) if which == _DIFFERENCE else colours.by_value(shares)
    return shades, np.minimum(opaque + 12 * np.abs(shares), 1)
