"""A smoothed scan, and how one point of it came about."""

from dataclasses import dataclass

import numpy as np

from latticescope import Cloud
from latticescope.filters.clouds import BILATERAL_CLOUD, RGB, XYZ, FilteredCloud
from latticescope.operators import Stages
from latticescope_app.document.page import Page
from latticescope_app.document.placement import on_best_device
from latticescope_app.document.workspace import Outcome
from latticescope_app.views.scene import Scene
from latticescope_app.workspaces.cloud import fields
from latticescope_app.workspaces.cloud.explanation import PointExplanation, explain_point
from latticescope_app.workspaces.cloud.fields import HEIGHT, Colouring, Tint
from latticescope_app.workspaces.cloud.scan import Scan
from latticescope_app.workspaces.cloud.smoothing.settings import AFTER, BEFORE, CHANGE, widths_of


@dataclass(frozen=True, eq=False, kw_only=True)
class SmoothedScan(Outcome):
    what: str
    cloud: Cloud
    scene: Scene
    colouring: Colouring | Tint | None


@dataclass(frozen=True, eq=False)
class SmoothedPoint:
    point: PointExplanation
    before: np.ndarray  # (c,)
    after: np.ndarray
    names: tuple[str, ...]  # of the c


def what_of(page: Page, given: Scan) -> str:
    """A view may name what only another scan has."""
    return page.view["smooth"] if page.view["smooth"] in given.smoothable else given.smoothable[0]


def smooth(page: Page, given: Scan, stages: Stages) -> FilteredCloud:
    inputs = given.cloud, what_of(page, given), tuple(widths_of(page).items())
    return on_best_device(lambda device: stages.recent(_filter, *inputs, device.NAME, stages), given.count, stages)


def _filter(cloud: Cloud, what: str, widths: tuple, device: str, stages: Stages) -> FilteredCloud:
    return BILATERAL_CLOUD.run(cloud, what, stages=stages, device=device, **dict(widths))


def smoothed_scan(page: Page, given: Scan, stages: Stages) -> SmoothedScan:
    what, side, filtered = what_of(page, given), page.view["compare"], smooth(page, given, stages)
    scene = given.scene_for(page, stages)
    before, after = (_values(each, what, scene.shown) for each in (given.cloud, filtered.cloud))
    colouring: Colouring | Tint | None = None
    if side == CHANGE:
        change = np.linalg.norm((after - before) * (scene.stretch if what == XYZ else 1), axis=1)
        title = f"Moved by, in {scene.unit}" if what == XYZ else "Changed by"
        colouring = fields.by_value(title, change, (0, fields.usual_ends(change)[1]))
    elif what == RGB:
        colouring = Tint.of("", after, ()) if side == AFTER else None
    elif what != XYZ:
        colouring = fields.by_value(what, (after if side == AFTER else before)[:, 0], fields.usual_ends(before[:, 0]))
    elif given.cloud.rgb is None:
        colouring = given.colouring(HEIGHT, stages, scene.shown)
    if what == XYZ and side != BEFORE:
        scene = scene.showing(filtered.cloud, scene.shown)
    reach = widths_of(page)["sigma_space"] * filtered.spacing
    facts = f"σs = {reach:.3g} {scene.unit}", f"{filtered.vertex_count:,} vertices"
    return SmoothedScan(page=page, facts=facts, what=what, cloud=filtered.cloud, scene=scene, colouring=colouring)


def explain_smoothing(outcome: SmoothedScan, given: Scan, index: int, stages: Stages) -> SmoothedPoint:
    what, widths = outcome.what, widths_of(outcome.page)
    probe = on_best_device(
        lambda device: BILATERAL_CLOUD.probe(given.cloud, what, index, stages=stages, device=device.NAME, **widths),
        given.count,
        stages,
    )
    before, after = (
        each.xyz[index] if what == XYZ else _values(each, what, np.array([index]))[0]
        for each in (given.cloud, outcome.cloud)
    )
    names = {RGB: ("R", "G", "B"), XYZ: ("x", "y", "z")}.get(what, (what,))
    return SmoothedPoint(explain_point(given, probe, None), before, after, names)


def _values(cloud: Cloud, what: str, rows: np.ndarray) -> np.ndarray:
    """(rows, c) floats."""
    if what == RGB and cloud.rgb is not None:
        return cloud.rgb.take(rows, axis=0)
    return cloud.cartesian.take(rows, axis=0) if what == XYZ else cloud.fields[what][rows, None].astype(np.float64)
