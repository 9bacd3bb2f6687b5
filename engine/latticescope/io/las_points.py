"""Between a cloud's arrays and the point records of LAS."""

from copy import deepcopy

import laspy
import numpy as np
from laspy import ScaleAwarePointRecord as Points

from latticescope.io.columns import AXES, CHANNELS, Columns, flattened
from latticescope.io.values import exactly_as, in_bands, quantised, unit_colours
from latticescope.points.cloud import Cloud

_STEPS = ("X", "Y", "Z")  # the coordinates as stored: whole steps of the scale, from the offset
_NOT_FINITE = "not_finite"  # an extra dimension: 1 where the coordinates only stand in
_LONGEST_NAME_BYTES = 32
_MOST_ELEMENTS = 3  # in one extra dimension


def as_bytes(points: Points) -> np.ndarray:
    """An (n, record size) view, which NumPy copies many times as fast as it does records."""
    return points.array.view(np.uint8).reshape(len(points), points.array.itemsize)


def unpack(points: Points) -> tuple[np.ndarray, np.ndarray | None, Columns]:
    """xyz, rgb and the other fields."""
    names = [name for name in points.point_format.dimension_names if name not in _STEPS + CHANNELS]
    # One that is neither bits nor scaled is a view of the records, which are kept anyway.
    views = {name: view for name in names if isinstance(view := points[name], np.ndarray)}
    firsts = {name: np.asarray(points[:1][name]) for name in names if name not in views}
    fields = {name: np.empty((len(points), *each.shape[1:]), each.dtype) for name, each in firsts.items()}
    xyz = np.empty((len(points), 3))

    def spread(rows: slice) -> None:
        band = points[rows]
        with np.errstate(all="ignore"):  # a damaged scale gives points that are not finite
            for axis, name in enumerate(AXES):
                xyz[rows, axis] = band[name]
            for name, values in fields.items():
                values[rows] = band[name]

    in_bands(spread, len(points), 4)
    fields = {name: views[name] if name in views else fields[name] for name in names}
    if _NOT_FINITE in fields:
        xyz[fields[_NOT_FINITE] == 1] = np.nan
    return xyz, _colours(points), fields


def _colours(points: Points) -> np.ndarray | None:
    if "red" not in points.point_format.dimension_names:
        return None
    stored = [points[channel] for channel in CHANNELS]
    return unit_colours(*stored) if any(each[0] or each.any() for each in stored) else None  # many surveys leave them 0


def pack(cloud: Cloud, fields: Columns) -> tuple[laspy.LasHeader, Points]:
    """A header and records of their own: the source's, if there is one, with whatever differs put in."""
    xyz, fields = _with_stand_ins(cloud.xyz, fields)
    for name in fields.keys() & {*AXES, *_STEPS, *CHANNELS}:
        raise ValueError(f"LAS reserves the name {name!r}. Rename that field.")
    if cloud.source is None:
        header = _new_header(xyz, cloud.rgb is not None, fields)
        ones = np.ones(len(cloud), np.uint8)
        fields = {"return_number": ones, "number_of_returns": ones} | _set_misfits_aside(header, fields)
    else:
        header = _copied_header(cloud.source.header)
    fields = _add_dimensions(header, fields)
    points = Points.zeros(len(cloud), header=header)
    if cloud.source is not None:  # extra dimensions that were added come last
        as_bytes(points)[:, : cloud.source.points.array.itemsize] = as_bytes(cloud.source.points)
    _put_coordinates(points, xyz)
    _put_colours(points, cloud.rgb)
    for name, values in fields.items():
        _put_field(points, name, values)
    return header, points


def _with_stand_ins(xyz: np.ndarray, fields: Columns) -> tuple[np.ndarray, Columns]:
    """LAS has no NaN. A point that is not finite lies on the first that is, withheld so that programs pass it over."""
    if _NOT_FINITE not in fields and np.isfinite(xyz).all():
        return xyz, fields
    lost = ~np.isfinite(xyz).all(axis=1)
    if lost.all():
        raise ValueError("LAS cannot hold a cloud with no finite point. Save it as PLY or PCD.")
    flags = {_NOT_FINITE: lost.astype(np.uint8), "withheld": np.where(lost, np.uint8(1), fields.get("withheld", 0))}
    return np.where(lost[:, None], xyz[np.argmin(lost)], xyz), fields | flags


def _copied_header(source: laspy.LasHeader) -> laspy.LasHeader:
    header = deepcopy(source)
    if header.version.minor == 0:
        header.version = laspy.header.Version(1, 1)  # the same layout, and the oldest that laspy writes
    return header


def _new_header(xyz: np.ndarray, has_colour: bool, fields: Columns) -> laspy.LasHeader:
    point_format = 6 if not has_colour else 8 if "nir" in fields else 7
    header = laspy.LasHeader(version="1.4", point_format=point_format)
    header.generating_software = "LatticeScope"
    header.global_encoding.wkt = True  # these formats require it
    low, high = np.array([(axis.min(), axis.max()) for axis in xyz.T]).T
    extents = high - low
    extents[:2] = extents[:2].max()
    # Millimetres or finer, with a million steps or more across: enough for a table top, and for degrees.
    powers = np.floor(np.log10(extents.clip(1e-3, 1e3))).astype(int)
    header.scales = np.array([float(f"1e{power - 6}") for power in powers])
    header.offsets = np.array([round(middle, -power) for middle, power in zip((low + high) / 2, powers, strict=True)])
    return header


def _set_misfits_aside(header: laspy.LasHeader, fields: Columns) -> Columns:
    """A field that its standard dimension cannot hold, such as intensity in 0..1, becomes `source_NAME`."""
    standard = {each.name: each for each in header.point_format.dimensions if each.name != "classification"}
    return {
        name if name not in standard or _fits(standard[name], values) else f"source_{name}": values
        for name, values in fields.items()
    }


def _fits(dimension: laspy.DimensionInfo, values: np.ndarray) -> bool:
    if values[0].size != dimension.num_elements:
        return False
    if dimension.kind == laspy.DimensionKind.FloatingPoint or dimension.is_scaled:
        return True
    return exactly_as(values, np.uint8 if dimension.dtype is None else dimension.dtype.base) is not None and (
        values.max() <= dimension.max
    )


def _add_dimensions(header: laspy.LasHeader, fields: Columns) -> Columns:
    """Give `header` an extra dimension for each field that it lacks. Returns the fields as stored."""
    known = set(header.point_format.dimension_names)
    stored: Columns = {}
    for name, values in fields.items():
        whole = name in known or 1 < values[0].size <= _MOST_ELEMENTS
        stored |= {name: values} if whole else flattened(name, values)
    added = [_extra_dimension(name, values) for name, values in stored.items() if name not in known]
    if added:
        header.add_extra_dims(added)
        for each in header.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs:
            if each.data_type:  # otherwise `options` is its size
                each.options &= ~(each.MIN_BIT_MASK | each.MAX_BIT_MASK)  # claim no range
    return stored


def _extra_dimension(name: str, values: np.ndarray) -> laspy.ExtraBytesParams:
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        raise ValueError(f"LAS holds names of up to {_LONGEST_NAME_BYTES} bytes. Shorten the field {name!r}.")
    return laspy.ExtraBytesParams(name, np.dtype((values.dtype.newbyteorder("<"), values.shape[1:])))


def _put_coordinates(points: Points, xyz: np.ndarray) -> None:
    for name, values, scale, offset in zip(_STEPS, xyz.T, points.scales, points.offsets, strict=True):
        steps = exactly_as(np.rint((values - offset) / scale), np.int32)
        if steps is None:
            raise ValueError(f"{name} reaches too far for LAS at a scale of {scale:g}. Save it as PLY or PCD.")
        points[name] = steps


def _put_colours(points: Points, rgb: np.ndarray | None) -> None:
    if rgb is None:
        return
    if "red" not in points.point_format.dimension_names:
        raise ValueError(f"LAS point format {points.point_format.id} has no colour. Save it as PLY or PCD.")
    stored = _colours(points)
    if stored is None or not np.array_equal(stored, rgb):
        for channel, values in zip(CHANNELS, quantised(rgb, np.uint16).T, strict=True):
            points[channel] = values


def _put_field(points: Points, name: str, values: np.ndarray) -> None:
    stored = np.asarray(points[name])
    if np.array_equal(stored, values, equal_nan=values.dtype.kind == "f"):
        return
    dimension = points.point_format.dimension_by_name(name)
    if not _fits(dimension, values):
        raise ValueError(
            f"LAS point format {points.point_format.id} holds {name} as a whole number "
            f"from {dimension.min} to {dimension.max}. Change that field, or save it as PLY or PCD."
        )
    points[name] = values.astype(stored.dtype, copy=False).reshape(stored.shape)
