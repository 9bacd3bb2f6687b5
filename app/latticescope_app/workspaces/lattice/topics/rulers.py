"""Each coordinate on a number line of its own, where rounding, ranking and mending are plain to see."""

import numpy as np
from PySide6.QtCore import QRectF

from latticescope.lattice.steps import Steps
from latticescope_app.views.lettering import indexed, number, numbers
from latticescope_app.workspaces.lattice.sketch import Sketch

_WIDTH, _ROW_PX, _UNIT_PX = 500, 33, 34
RULERS_PX = 3 * _ROW_PX + 10


def draw_rulers(sketch: Sketch, steps: Steps, *, ranked: float, mended: float) -> None:
    """Each is centred on the multiple of 3 that its coordinate rounds to. `ranked` and `mended` go from 0 to 1."""
    area = sketch.lens.area
    frame = QRectF(area.center().x() - _WIDTH / 2, area.top() - 4, _WIDTH, RULERS_PX)
    sketch.plate(frame)
    for axis, (exact, rounded, final) in enumerate(zip(steps.elevated, steps.rounded, steps.vertices[0], strict=True)):
        middle = np.array([frame.center().x() - 5, frame.top() + 16 + axis * _ROW_PX])
        ticks = middle + np.outer(np.arange(-3, 4), [_UNIT_PX, 0])
        sketch.lines(ticks[[0, -1]], "muted")
        sketch.lines(ticks[:, None] + np.multiply.outer([4, 1, 1, 4, 1, 1, 4], [[0, -1], [0, 1]]), "muted")
        for tick, text in zip(ticks[::3], numbers(rounded + np.array([-3, 0, 3])), strict=True):
            sketch.text(tick + np.array([0, 13]), text, "muted")
        start, end = middle + np.outer([exact - rounded, mended * (final - rounded)], [_UNIT_PX, 0])
        is_moved = final != rounded and mended > 0.5
        sketch.arrow(start, end, "accent" if is_moved else "text", 2)
        sketch.circle(start, 4.5, "glow", "canvas")
        sketch.text(middle + np.array([-190, 0]), f"{indexed('y', axis)} = {number(exact)}", "weight")
        if mended > 0.5:
            verdict = f"goes to {number(final)}" if is_moved else "stays"
        elif ranked > 0.5:
            verdict = f"{number(exact - rounded)} left: rank {steps.first_rank[axis]}"
        else:
            verdict = f"{indexed('r', axis)} = {number(rounded)}"
        sketch.text(middle + np.array([190, 0]), verdict, "accent" if is_moved else "text", bold=is_moved)
