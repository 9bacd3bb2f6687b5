"""A filter's mass as discs: at rest on the vertices, and on its way from one stage to the next."""

import numpy as np

from latticescope import locate
from latticescope.lattice.basis import blur_neighbours
from latticescope.lattice.stages import BLUR_SHARE, Trace
from latticescope_app.views.colours import by_value
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.lattice.lens import Lens
from latticescope_app.workspaces.lattice.passes import discs

SAMPLES, SPLAT, FIRST_BLUR, SLICE, DIVIDE = 0, 1, 2, 5, 6


def sample_radius(lens: Lens) -> float:
    return float(np.clip(0.06 * lens.scale, 1.8, 4))


def outlined(places: np.ndarray, radii: np.ndarray, colours: np.ndarray, opacity: float, theme: Theme) -> np.ndarray:
    """Discs that show against the canvas whatever their colour. Tiny ones need no outline."""
    large = radii > 2.5
    outlines = discs(places[large], radii[large] + 1, theme.rgb("text"), 0.55 * opacity, rings=True)
    return np.vstack([outlines, discs(places, radii, colours, opacity)])


class Flow:
    """A disc's area is its mass, and its colour the mean value that it carries."""

    def __init__(self, trace: Trace, positions: np.ndarray, values: np.ndarray, lens: Lens, theme: Theme) -> None:
        self._trace, self._positions, self._values, self._lens, self._theme = trace, positions, values, lens, theme
        self._pose, self._most = lens.pose, trace.sums[0, :, -1].max()

    def vertices(self) -> np.ndarray:
        sums, pose = self._trace.sums[:, 1:], self._pose
        along = np.clip(pose.progress - SPLAT, 0, len(sums) - 1)
        now = sums[int(along)] + (sums[int(np.ceil(along))] - sums[int(along)]) * (along % 1)
        opacity = min(3 * pose.progress, 1) * (1 - 0.45 * pose.reached(SLICE) - 0.4 * pose.reached(DIVIDE))
        radii = self._radii(now[:, -1] * pose.reached(SPLAT)).clip(min(0.2 * self._lens.scale, 3))
        return outlined(self._lens.at(self._trace.grid.vertices), radii, _colours(now), opacity, self._theme)

    def leaks(self) -> list[np.ndarray]:
        """Those of the blur in view are bright."""
        made, pose = [], self._pose
        for stage, leak in enumerate(self._trace.leaks, FIRST_BLUR):
            if opacity := max(pose.passing(stage), 0.3 * (pose.reached(stage) - pose.reached(SLICE))):
                radii = self._radii(leak.mass) + min(0.1 * self._lens.scale, 1.5)
                made.append(discs(self._lens.at(leak.vertices), radii, self._theme.rgb("leak"), opacity, rings=True))
        return made

    def samples(self, positions: np.ndarray) -> np.ndarray:
        """Drawn at `positions`."""
        trace, pose = self._trace, self._pose
        values = np.where(pose.progress > SLICE - 0.5, trace.result[:, 0], self._values)
        opacity = 1 - 0.65 * (pose.reached(FIRST_BLUR) - pose.reached(SLICE))
        weighed = np.sqrt(3 * trace.sliced[:, -1] / trace.sliced[:, -1].max())
        radii = sample_radius(self._lens) * (1 + (weighed - 1) * pose.passing(SLICE))
        # While the vertices hold the values, the samples are plain dots.
        plain = pose.reached(SPLAT) - pose.reached(SLICE)
        colours = (1 - plain) * by_value(values) + plain * np.array(self._theme.rgb("text"))
        return discs(self._lens.place(positions), radii * (1 - 0.45 * plain), colours, opacity)

    def travellers(self) -> list[np.ndarray]:
        stage, along = int(np.ceil(self._pose.progress)), self._pose.progress % 1
        if not along or stage == DIVIDE:
            return []
        trace, lens = self._trace, self._lens
        if stage in (SPLAT, SLICE):
            location = locate(self._positions)
            start, end = lens.place(self._positions)[:, None], lens.at(location.vertices)
            radii = 1.5 * sample_radius(lens) * np.sqrt(location.weights)
            colours = by_value(self._values)[:, None]
            if stage == SLICE:
                start, end, colours = end, start, _colours(trace.sums[-1, trace.grid.rows_of(location.vertices)])
        else:
            vertices, sums = trace.grid.vertices, trace.sums[stage - FIRST_BLUR, 1:]
            start, end = lens.at(vertices), lens.at(blur_neighbours(vertices)[:, stage - FIRST_BLUR])
            radii, colours = self._radii(BLUR_SHARE * sums[:, -1]), _colours(sums)
        return [discs(start + along * (end - start), radii, colours, min(8 * along * (1 - along), 1))]

    def _radii(self, mass: np.ndarray) -> np.ndarray:
        return min(0.45 * self._lens.scale, 28) * np.sqrt(mass / self._most)


def _colours(sums: np.ndarray) -> np.ndarray:
    return by_value(sums[..., 0] / np.maximum(sums[..., 1], 1e-30))
