"""What each topic draws over the cloud."""

from dataclasses import replace

import numpy as np

from latticescope_app.views.canvas import INK, SHADE
from latticescope_app.views.lettering import translucent
from latticescope_app.views.overlay import Dots, Lines, Mark, Neighbourhood, Overlay
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.cloud.network.explanations import (
    AttentionDetail,
    Explained,
    FieldDetail,
    LatticeDetail,
    PixelDetail,
    Surroundings,
)
from latticescope_app.workspaces.cloud.network.outcome import MOST_DOTS, Sampling
from latticescope_app.workspaces.cloud.network.palette import colours_by_code

WIDEST_LINE_PX = 7  # of the heaviest neighbour
_THINNEST_PX = 0.5
_NUMBERED_PX = 13
_NUMBERED_PICKS = 9


def probe_overlay(explained: Explained, channel: int, theme: Theme) -> Overlay | None:
    detail = explained.detail
    if isinstance(detail, AttentionDetail):
        return _attention(explained, detail, channel, theme)
    if isinstance(detail, LatticeDetail):
        return _lattice(explained, detail, theme)
    if isinstance(detail, FieldDetail):
        return Overlay([*_nodes(detail.xyz, theme), *_pin(explained.local, 13)])
    return Overlay(_pin(explained.local, 13)) if isinstance(detail, PixelDetail) else None


def sampling_overlay(sampling: Sampling, count: int, theme: Theme) -> Overlay | None:
    """The first `count` picks, unless they are too many to tell apart."""
    if count > MOST_DOTS:
        return None
    picks = sampling.first[:count]
    marks = _nodes(picks, theme)
    for place in range(min(count, _NUMBERED_PICKS)):
        pick = picks[place : place + 1]
        marks += [Dots(pick, 19, SHADE), Dots(pick, 16, theme["glow"], str(place + 1))]
    return Overlay(marks)


def _nodes(xyz: np.ndarray, theme: Theme) -> list[Mark]:
    size = float(np.clip(140 / np.sqrt(len(xyz) + 1), 3, 8))
    return [Dots(xyz, size + 2, SHADE), Dots(xyz, size, theme["glow"])]


def _pin(xyz: np.ndarray, size: float) -> list[Mark]:
    return [Dots(xyz[None], size, SHADE), Dots(xyz[None], size - 3, INK), Dots(xyz[None], size - 7, SHADE)]


def _attention(explained: Explained, detail: AttentionDetail, channel: int, theme: Theme) -> Overlay:
    xyz, weights = detail.attended.xyz, detail.attended.channel_weights[:, channel]
    shares = (weights / weights.max()).tolist()
    lines: list[Mark] = []
    dots: list[Mark] = []
    for j in [*(weights[1:].argsort() + 1).tolist(), 0]:  # the heaviest on top, and the node that attends above all
        hue = translucent(theme["glow"], 0.45 + 0.55 * shares[j])
        if j:
            lines.append(Lines(xyz[None, [0, j]], max(WIDEST_LINE_PX * shares[j], _THINNEST_PX), hue))
        # The digits are those of the sheet's rows, and only the heavier neighbours have room for them.
        size = max(5 + 15 * shares[j] ** 0.5, 0 if j else _NUMBERED_PX)
        dots += [
            Dots(xyz[j : j + 1], size + 2, SHADE),
            Dots(xyz[j : j + 1], size, theme["glow"] if j else INK, str(j) * (size >= _NUMBERED_PX + 3 * (j > 9))),
        ]
    return Overlay(near=_near(explained, detail.around, [*_pin(explained.local, 9), *lines, *dots]))


def _lattice(explained: Explained, detail: LatticeDetail, theme: Theme) -> Overlay:
    footing = detail.footing
    heaviest = int(footing.weights.argmax())
    taps, present, hue = footing.taps[heaviest, 1:], footing.present[heaviest, 1:], theme.nth("remainders", heaviest)
    spokes = np.stack(np.broadcast_arrays(footing.corners[heaviest], taps), axis=1)
    marks: list[Mark] = [
        Lines(spokes[~present], 1, translucent(hue, 0.25)),
        Lines(spokes[present], 1.3, translucent(hue, 0.8)),
        Dots(taps[~present], 6, translucent(hue, 0.3)),
        Dots(taps[present], 7, hue),
        Lines(footing.corners[np.column_stack(np.triu_indices(len(footing.corners), 1))], 2, INK),
    ]
    for remainder, (corner, weight) in enumerate(zip(footing.corners, footing.weights.tolist(), strict=True)):
        size = 13 + 10 * weight
        marks += [Dots(corner[None], size + 2, SHADE)]
        marks += [Dots(corner[None], size, theme.nth("remainders", remainder), str(remainder))]
    near = _near(explained, detail.around, [*marks, *_pin(detail.around.centre, 11)])
    return Overlay([Lines(detail.edges, 1, translucent(INK, 0.22))], replace(near, dims=False))


def _near(explained: Explained, around: Surroundings, marks: list[Mark]) -> Neighbourhood:
    size = float(np.clip(110 / np.sqrt(len(around.xyz) + 1), 3, 7))
    backdrop = [
        Dots(around.xyz[around.labels == code], size, translucent(colour, 0.42))
        for code, colour in colours_by_code(explained.outcome.classes).items()
    ]
    return Neighbourhood(around.centre, around.radius, marks, backdrop, f"Ring radius {around.radius:.3g}")
