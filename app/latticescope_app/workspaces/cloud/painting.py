"""Put a colouring on the canvas, with its legend."""

import numpy as np

from latticescope_app.views.cloud_view import CloudView
from latticescope_app.views.legend import Legend
from latticescope_app.views.theme import as_bytes, class_colours, ramp
from latticescope_app.workspaces.cloud.fields import LEVELS, Colouring, Tint

_PRIMARIES = 255 * np.eye(3, dtype=np.uint8)


def show_colouring(canvas: CloudView, colouring: Colouring | Tint | None) -> None:
    """None shows the points' own colours."""
    if colouring is None:
        canvas.show_field(None, None)
    elif isinstance(colouring, Tint):
        legend = Legend(colouring.title, _PRIMARIES, colouring.names) if colouring.names else None
        canvas.show_field(None, legend, colouring.colours)
    elif colouring.ends:
        canvas.show_field(colouring.levels, Legend(colouring.title, ramp(LEVELS), ends=colouring.ends))
    else:
        colours = as_bytes(class_colours(colouring.classes).values())[:LEVELS]
        names = tuple(each.name for each in colouring.classes)
        canvas.show_field(colouring.levels, Legend(colouring.title, colours, names))
