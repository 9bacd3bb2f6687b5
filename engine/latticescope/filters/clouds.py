"""The bilateral filter on a cloud: positions (x, y, z)/σs, and colour, a field or the normal over σr."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from latticescope.backend.devices import device_named, to_host
from latticescope.lattice import Lattice
from latticescope.neighbours import knn
from latticescope.operators import Operator, Parameter, Probe, Stages, register, report, resolve
from latticescope.points.cloud import Cloud
from latticescope.points.degrees import metres_per_degree
from latticescope.points.shapes import local_shapes
from latticescope.points.subsample import in_spacings, stretch_of

SIGMA_SPACE = Parameter(
    name="sigma_space",
    label="Space",
    symbol="σs",
    unit="spacings",
    low=0.5,
    high=32,
    scale="log",
    default=2,
    help="Raising it averages over more points, so larger details fade. It is in distances between neighbours.",
)
SIGMA_VALUE = Parameter(
    name="sigma_value",
    label="Likeness",
    symbol="σr",
    low=0.02,
    high=2,
    scale="log",
    default=0.15,
    help="Raising it mixes points that differ more in colour, value or facing, so stronger edges blur.",
)
PARAMETERS = (SIGMA_SPACE, SIGMA_VALUE)
RGB, XYZ = "rgb", "xyz"
# Their numbers are names, flags or times, and a mean of them would be nonsense.
_CODES = {
    *("classification", "label", "return_number", "number_of_returns", "point_source_id", "user_data", "gps_time"),
    *("synthetic", "key_point", "withheld", "overlap", "scanner_channel", "scan_direction_flag", "edge_of_flight_line"),
}
_NORMAL_NEIGHBOURS = 16
_NORMAL_LENGTH = 0.4  # so that one σr suits normals and colours
_LEEWAY = 5.0  # times the least roughness nearby, which is some three times the noise
_REACH = 5.0  # in σ: the lattice gives no weight worth counting beyond it
_TILE_POINTS = 150_000
_NO_ROWS = np.zeros(0, np.int32)
_NARROWEST = 1e-4  # points are already out of each other's reach
_FARTHEST_VALUE = 1e4  # in usual ranges. Beyond it lie marks for no data


@dataclass(frozen=True, eq=False)
class FilteredCloud:
    cloud: Cloud
    vertex_count: int  # of those built, so one that two tiles share counts twice
    spacing: float  # in the cloud's horizontal unit


@dataclass(frozen=True, eq=False)
class _Signal:
    """Of the points that take part."""

    rows: np.ndarray  # (m,) ascending
    places: np.ndarray  # (m, 3) in spacings
    likeness: np.ndarray  # (m, 1 or 3) with a range of about 1
    axes: tuple[str, ...]  # of the likeness
    spacing: float
    low: float = 0  # a field is low + likeness × span
    span: float = 1
    leeway: np.ndarray | None = None  # (m,) how far each may move, in spacings


def bilateral_cloud(
    cloud: Cloud,
    what: str = RGB,
    sigma_space: float = SIGMA_SPACE.default,
    sigma_value: float = SIGMA_VALUE.default,
    *,
    device: str = "cpu",
) -> Cloud:
    """A cloud like `cloud`, with one thing smoothed and its edges kept. All else is shared, and saves as it was.

    what: "rgb", a field's name, or "xyz", which moves each point along its normal towards the surface around it.
        A field keeps its dtype. Points and values that are not finite stay as they are, and affect nothing.
    sigma_space: in point spacings. Raising it averages over more points.
    sigma_value: colours run from 0 to 1, and so does a field between its 1st and 99th percentiles; normals are 0.4
        apart at 60°. Raising it blurs stronger edges.
    device: "cpu" or "cuda", for the lattice.

    >>> row = Cloud(np.arange(6)[:, None] * [1, 0, 0], fields={"depth": [0.0, 0.2, 0.1, 9.0, 9.2, 9.1]})
    >>> bilateral_cloud(row, "depth", 50).fields["depth"].round(1).tolist()
    [0.1, 0.1, 0.1, 9.1, 9.1, 9.1]
    """
    return filter_cloud(cloud, what, device=device, sigma_space=sigma_space, sigma_value=sigma_value).cloud


def smoothable(cloud: Cloud) -> list[str]:
    """What `bilateral_cloud` takes as `what`."""
    fields = [name for name, each in cloud.fields.items() if each.ndim == 1 and each.dtype.kind != "b"]
    return [*[RGB] * (cloud.rgb is not None), XYZ, *(name for name in fields if name.lower() not in _CODES)]


def filter_cloud(
    cloud: Cloud, what: str, *, stages: Stages | None = None, device: str = "cpu", **parameters: float
) -> FilteredCloud:
    """`bilateral_cloud`, with what it took."""
    signal, sigmas = _checked(cloud, what, stages, parameters)
    results, vertex_count, done = np.empty_like(signal.likeness), 0, 0
    for own, margin in _tiles(signal.places, np.arange(len(results), dtype=np.int32), _REACH * sigmas[0]):
        report("Smoothing", done / len(results))
        places, likeness = (each.take(np.append(own, margin), axis=0) for each in (signal.places, signal.likeness))
        lattice = Lattice(device_named(device).put(_positions(places, likeness, sigmas)))
        values = np.hstack([places - places[0], likeness]) if what == XYZ else likeness
        means = to_host(lattice.filter(lattice.device.put(values)))[: len(own)]
        results[own] = _along_normals(means[:, :3] - values[: len(own), :3], means[:, 3:]) if what == XYZ else means
        vertex_count, done = vertex_count + lattice.vertex_count, done + len(own)
    xyz, rgb, fields = cloud.xyz, cloud.rgb, dict(cloud.fields)
    if signal.leeway is not None:
        results *= (signal.leeway / np.linalg.norm(results, axis=1).clip(1e-9)).clip(max=1)[:, None]
        xyz = xyz.copy()
        xyz[signal.rows] += results * (signal.spacing / stretch_of(cloud) * _units_of_xyz(cloud))
    elif what == RGB and rgb is not None:
        rgb = rgb.copy()
        rgb[signal.rows] = results.clip(0, 1)
    else:
        field = fields[what] = fields[what].copy()
        smooth = (signal.low + results[:, 0] * np.float64(signal.span)).clip(*_ends(field[signal.rows]))
        field[signal.rows] = smooth if field.dtype.kind == "f" else np.rint(smooth)
    return FilteredCloud(cloud.replaced(xyz, rgb, fields), vertex_count, signal.spacing)


def probe_filtered_cloud(
    cloud: Cloud, what: str, index: int, *, stages: Stages | None = None, device: str = "cpu", **parameters: float
) -> Probe:
    """Which points made point `index`. One that takes no part was made by itself alone."""
    if not 0 <= index < len(cloud):
        raise ValueError(f"There is no point {index} in a cloud of {len(cloud):,}.")
    signal, sigmas = _checked(cloud, what, stages, parameters)
    row, axes = min(int(signal.rows.searchsorted(index)), len(signal.rows) - 1), ("x", "y", "z", *signal.axes)
    if signal.rows[row] != index:
        return Probe(index, np.array([index]), np.ones(1, np.float32), np.zeros(len(axes)), axes)
    reach, here = _REACH * sigmas[0], signal.places[row]
    near = np.flatnonzero(np.abs(signal.places[:, 0] - here[0]) <= reach)
    near = near[(np.abs(signal.places[near] - here) <= reach).all(axis=1)]
    positions, own = _positions(signal.places[near], signal.likeness[near], sigmas), int(near.searchsorted(row))
    weights = to_host(Lattice(device_named(device).put(positions)).weights_of(own))
    nearby = Probe.from_response(index, weights, positions[own], axes)
    return Probe(index, signal.rows[near[nearby.sources]], nearby.weights, nearby.position, axes)


def _checked(
    cloud: Cloud, what: str, stages: Stages | None, parameters: dict[str, float]
) -> tuple[_Signal, tuple[float, float]]:
    values, stages = resolve(PARAMETERS, parameters), stages or Stages()
    if what not in (choices := smoothable(cloud)):
        raise ValueError(f"Cannot smooth {what!r}: {_why_not(cloud, what)}. Choose one of {', '.join(choices)}.")
    sigmas = max(values[SIGMA_SPACE.name], _NARROWEST), max(values[SIGMA_VALUE.name], _NARROWEST)
    return stages.recent(_signal_of, cloud, what), sigmas


def _why_not(cloud: Cloud, what: str) -> str:
    if what not in cloud.fields:
        return "the cloud has no colour" if what == RGB else "it is not in this cloud"
    return (
        "it has several values for each point" if cloud.fields[what].ndim > 1 else "it holds codes, which have no mean"
    )


def _positions(places: np.ndarray, likeness: np.ndarray, sigmas: tuple[float, float]) -> np.ndarray:
    return np.hstack([places / np.float32(sigmas[0]), likeness / np.float32(sigmas[1])])


def _tiles(
    places: np.ndarray, own: np.ndarray, reach: float, margin: np.ndarray = _NO_ROWS
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows, and the others within `reach` of them. A lattice has more vertices than a scan has points, and is large."""
    sample = places[own[:: len(own) // 1000 + 1]]
    low, middle, high = np.quantile(sample, [0.05, 0.5, 0.95], axis=0)
    axis = (high - low).argmax()
    if len(own) <= _TILE_POINTS or (high - low)[axis] < 8 * reach:
        yield own, margin
        return
    # Where most points share the median, the halves would be all and nothing.
    cut = middle[axis] if low[axis] < middle[axis] else (low[axis] + high[axis]) / 2
    beyond, margin_beyond = places[own, axis] - cut, places[margin, axis] - cut
    for inside, side in (beyond < 0, 1), (beyond >= 0, -1):
        border = np.append(own[~inside & (side * beyond <= reach)], margin[side * margin_beyond <= reach])
        yield from _tiles(places, own[inside], reach, border)


def _along_normals(moves: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Or points would also slide into clumps, and away from the cloud's edges."""
    return (
        normals * (np.einsum("nk,nk->n", moves, normals) / np.einsum("nk,nk->n", normals, normals).clip(1e-9))[:, None]
    )


def _signal_of(cloud: Cloud, what: str) -> _Signal:
    report("Measuring the cloud", 0)
    kept, places, spacing = in_spacings(cloud)
    rows = np.arange(len(cloud), dtype=np.int32)[kept]
    if what == XYZ:
        normals, leeway = _surface_of(places)
        return _Signal(rows, places, normals, ("nx", "ny", "nz"), spacing, leeway=leeway)
    if what == RGB and cloud.rgb is not None:
        return _Signal(rows, places, cloud.rgb[kept], ("R", "G", "B"), spacing)
    values = cloud.fields[what][kept].astype(np.float64)
    if not len(finite := values[np.isfinite(values)]):
        raise ValueError(f"Cannot smooth {what!r}: none of its values is finite.")
    low, high = np.quantile(finite[:: len(finite) // 100_000 + 1], [0.01, 0.99], method="nearest").tolist()
    span = high - low or float(np.ptp(finite)) or 1.0
    usual = np.abs(values - low) <= _FARTHEST_VALUE * span
    likeness = ((values[usual, None] - low) / span).astype(np.float32)
    return _Signal(rows[usual], places[usual], likeness, ("value",), spacing, low, span)


def _surface_of(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Normals, and leeway. The flattest neighbour tells the noise, so a clean scan's creases are not rounded."""
    neighbours = knn(places, min(len(places), _NORMAL_NEIGHBOURS))[0]
    shapes = local_shapes(places, neighbours)
    roughness = np.ascontiguousarray(shapes.roughness)
    flattest = reduce(np.minimum, (roughness[column] for column in neighbours.T))
    return shapes.normals * np.float32(_NORMAL_LENGTH), flattest * np.float32(_LEEWAY)


def _ends(values: np.ndarray) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _units_of_xyz(cloud: Cloud) -> np.ndarray:
    """(3,) of `Cloud.xyz` to one of `Cloud.cartesian`."""
    return np.ones(3) if cloud.cartesian is cloud.xyz else 1 / metres_per_degree(cloud.xyz)


BILATERAL_CLOUD = register(
    Operator(name="bilateral_cloud", parameters=PARAMETERS, run=filter_cloud, probe=probe_filtered_cloud)
)
