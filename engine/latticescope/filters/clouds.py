"""The bilateral filter on a cloud: positions (x, y, z)/σs, and colour, a field or the normal over σr."""

from dataclasses import dataclass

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
_NARROWEST = 1e-4  # points are already out of each other's reach
_FARTHEST_VALUE = 1e4  # in usual ranges. Beyond it lie marks for no data


@dataclass(frozen=True, eq=False)
class FilteredCloud:
    cloud: Cloud
    vertex_count: int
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
    sigma_value: colours run from 0 to 1, and so does a field between its 1st and 99th percentiles; normals are 1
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
    signal, lattice, _ = _space(cloud, what, stages, device, parameters)
    report("Smoothing", 0)
    values = np.hstack([signal.places, signal.likeness]) if what == XYZ else signal.likeness
    means = to_host(lattice.filter(lattice.device.put(values)))
    xyz, rgb, fields = cloud.xyz, cloud.rgb, dict(cloud.fields)
    if what == XYZ:
        # Only along the normal, or points would also slide into clumps and away from the cloud's edges.
        normals = means[:, 3:] / np.linalg.norm(means[:, 3:], axis=1, keepdims=True).clip(1e-6)
        heights = np.einsum("nk,nk->n", means[:, :3] - signal.places, normals)
        xyz = xyz.copy()
        xyz[signal.rows] += normals * heights[:, None] * (signal.spacing / stretch_of(cloud) * _units_of_xyz(cloud))
    elif what == RGB and rgb is not None:
        rgb = rgb.copy()
        rgb[signal.rows] = means.clip(0, 1)
    else:
        field = fields[what] = fields[what].copy()
        smooth = (signal.low + means[:, 0] * np.float64(signal.span)).clip(*_ends(field[signal.rows]))
        field[signal.rows] = smooth if field.dtype.kind == "f" else np.rint(smooth)
    return FilteredCloud(Cloud(xyz, rgb, fields, source=cloud.source), lattice.vertex_count, signal.spacing)


def probe_filtered_cloud(
    cloud: Cloud, what: str, index: int, *, stages: Stages | None = None, device: str = "cpu", **parameters: float
) -> Probe:
    """Which points made point `index`. One that takes no part was made by itself alone."""
    if not 0 <= index < len(cloud):
        raise ValueError(f"There is no point {index} in a cloud of {len(cloud):,}.")
    signal, lattice, sigmas = _space(cloud, what, stages, device, parameters)
    row, axes = min(int(signal.rows.searchsorted(index)), len(signal.rows) - 1), ("x", "y", "z", *signal.axes)
    if signal.rows[row] != index:
        return Probe(index, np.array([index]), np.ones(1, np.float32), np.zeros(len(axes)), axes)
    position = _positions(signal, *sigmas, slice(row, row + 1))[0]
    among_rows = Probe.from_response(index, to_host(lattice.weights_of(row)), position, axes)
    return Probe(index, signal.rows[among_rows.sources], among_rows.weights, position, axes)


def _space(
    cloud: Cloud, what: str, stages: Stages | None, device: str, parameters: dict[str, float]
) -> tuple[_Signal, Lattice, tuple[float, float]]:
    values, stages = resolve(PARAMETERS, parameters), stages or Stages()
    if what not in (choices := smoothable(cloud)):
        cause = "holds codes, which have no mean" if what.lower() in _CODES else "is not in this cloud"
        raise ValueError(f"Cannot smooth {what!r}: it {cause}. Choose one of {', '.join(choices)}.")
    sigmas = max(values[SIGMA_SPACE.name], _NARROWEST), max(values[SIGMA_VALUE.name], _NARROWEST)
    signal = stages.recent(_signal_of, cloud, what)
    return signal, stages.recent(_lattice_of, signal, sigmas, device), sigmas


def _lattice_of(signal: _Signal, sigmas: tuple[float, float], device: str) -> Lattice:
    report("Building the lattice", 0)
    return Lattice(device_named(device).put(_positions(signal, *sigmas)))


def _positions(signal: _Signal, sigma_space: float, sigma_value: float, rows: slice = slice(None)) -> np.ndarray:
    return np.hstack([signal.places[rows] / np.float32(sigma_space), signal.likeness[rows] / np.float32(sigma_value)])


def _signal_of(cloud: Cloud, what: str) -> _Signal:
    report("Measuring the cloud", 0)
    kept, places, spacing = in_spacings(cloud)
    rows = np.arange(len(cloud), dtype=np.int32)[kept]
    if what == XYZ:
        normals = local_shapes(places, knn(places, min(len(places), _NORMAL_NEIGHBOURS))[0]).normals
        return _Signal(rows, places, normals, ("nx", "ny", "nz"), spacing)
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


def _ends(values: np.ndarray) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _units_of_xyz(cloud: Cloud) -> np.ndarray:
    """(3,) of `Cloud.xyz` to one of `Cloud.cartesian`."""
    return np.ones(3) if cloud.cartesian is cloud.xyz else 1 / metres_per_degree(cloud.xyz)


BILATERAL_CLOUD = register(
    Operator(name="bilateral_cloud", parameters=PARAMETERS, run=filter_cloud, probe=probe_filtered_cloud)
)
