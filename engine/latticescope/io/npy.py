"""NumPy's files, as images and as clouds. Pickles are never loaded."""

import math
import warnings
from collections.abc import Callable, Collection, Sequence
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy_format

from latticescope.io.atomic import CheckedFile
from latticescope.io.columns import AXES, CHANNELS, Columns, cloud_at, cloud_from, renamed
from latticescope.io.errors import CUT_SHORT, Unreadable, require_room
from latticescope.io.limits import require_few_columns, require_room_for_pixels, require_room_for_points
from latticescope.io.pixels import Encoding
from latticescope.io.roles import MOST_UNNAMED, AmbiguousColumns
from latticescope.io.tables import PREVIEWED_ROWS, cloud_of
from latticescope.operators.arrays import full_scale
from latticescope.points.cloud import Cloud

_COORDINATES = ("xyz", "points", "positions", "coords", "coord", "vertices", "pos")  # the names of arrays in an NPZ
_COLOURS = ("rgb", "colors", "colours", "color", "colour")


def _header(file: IO[bytes], size: int) -> tuple[tuple[int, ...], np.dtype]:
    """The shape and type of the array in a file of `size` bytes, which must hold all of it."""
    if file.read(len(npy_format.MAGIC_PREFIX)) != npy_format.MAGIC_PREFIX:
        raise Unreadable("it is not a NumPy file. Give it its true suffix, or save it again.")
    is_old = file.read(2) == b"\x01\x00"
    length = file.read(2 if is_old else 4)
    if (header_bytes := int.from_bytes(length, "little")) > size:
        raise Unreadable(CUT_SHORT)
    with warnings.catch_warnings(action="ignore"):  # of headers from Python 2
        parse = npy_format.read_array_header_1_0 if is_old else npy_format.read_array_header_2_0
        shape, _, dtype = parse(BytesIO(length + file.read(header_bytes)))
    if dtype.hasobject:
        raise Unreadable("it holds Python objects, which could run code. Save plain arrays of numbers.")
    if file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise Unreadable(CUT_SHORT)
    return shape, dtype


def _described(path: Path) -> tuple[tuple[int, ...], np.dtype]:
    with path.open("rb") as file:
        return _header(file, path.stat().st_size)


def _load(file: Path | IO[bytes]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return np.load(file)


def array_in(path: Path) -> np.ndarray:
    shape, dtype = _described(path)
    require_room(math.prod(shape) * dtype.itemsize, f"An array of shape {shape}")
    return _load(path)


def arrays_in(path: Path, preferred: Collection[str] = ()) -> Columns:
    """Those of an NPZ, or only the first whose name is one of `preferred`."""
    arrays = {}
    with ZipFile(path) as archive:
        members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        members = [each for each in members if each.filename[:-4].lower() in preferred][:1] or members
        require_room(sum(each.file_size for each in members) * (1 if preferred else 3), "Unpacking it")
        for member in members:
            with archive.open(member) as file:
                _header(file, member.file_size)
                file.seek(0)
                arrays[member.filename.removesuffix(".npy")] = _load(file)
    return arrays


def holds_points(path: Path) -> bool:
    """Records, or a table too narrow to be a photo."""
    shape, dtype = _described(path)
    is_narrow = len(shape) == 2 and 3 <= shape[1] <= MOST_UNNAMED and full_scale(dtype) == 1 and dtype.kind != "b"
    return dtype.names is not None or is_narrow or _is_transposed(shape)


def _is_transposed(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[0] == 3 and shape[1] > MOST_UNNAMED


# Images


def read_encoding(path: Path) -> Encoding:
    dtype = _described(path)[1].newbyteorder("=")
    return Encoding(dtype if full_scale(dtype) > 1 else np.dtype(np.float32), None)


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    stored, dtype = _described(path)
    shape = stored[1:] if len(stored) == 4 and stored[0] == 1 else stored  # a batch of one
    is_planar = len(shape) == 3 and shape[2] > 4 >= shape[0]  # as PyTorch has them
    height, width, channels = (*shape[1:], shape[0]) if is_planar else (*shape, 1, 1, 1)[:3]
    if len(shape) not in (2, 3) or channels > 4 or 0 in shape or dtype.kind not in "biuf":
        raise Unreadable(f"it holds {dtype} of shape {stored}. Save (H, W) numbers, or (H, W, C) with C up to 4.")
    require_room_for_pixels(height, width, channels, dtype.itemsize)
    samples = _load(path).reshape(shape)
    samples = np.moveaxis(samples, 0, 2) if is_planar else samples
    return samples.reshape(height, width) if channels == 1 else samples


def write_array(path: Path, array: np.ndarray) -> None:
    with CheckedFile(path) as file, warnings.catch_warnings(action="ignore"):  # of names outside Latin-1
        np.save(file, array)


# Clouds


def read(path: Path, chosen: Sequence[str] = ()) -> Cloud:
    if path.suffix.lower() == ".npz":
        return _of_archive(arrays_in(path), chosen)
    shape, dtype = _described(path)
    count = math.prod(shape if dtype.names else shape[1:] if _is_transposed(shape) else shape[:-1])
    require_room_for_points(count, math.prod(shape) * dtype.itemsize // max(count, 1))
    return _of_array(_load(path), chosen)


def _of_array(array: np.ndarray, chosen: Sequence[str]) -> Cloud:
    if array.dtype.names:
        records = array.reshape(-1)
        return _of_archive({name: records[name] for name in array.dtype.names}, chosen)
    if array.ndim not in (2, 3) or array.shape[-1] < 3 or array.dtype.kind not in "iuf":
        raise Unreadable(f"it holds {array.dtype} of shape {array.shape}. Save the points as (n, 3) numbers or wider.")
    table = array.T if _is_transposed(array.shape) else array.reshape(-1, array.shape[-1])
    require_room_for_points(len(table), 0)
    require_few_columns(table.shape[1])
    if table.shape[1] == 3 and not chosen:
        with np.errstate(invalid="ignore"):  # widening a signalling NaN would warn
            return Cloud(table)
    try:
        return cloud_of(list(table.T), [""] * table.shape[1], chosen, {})
    except AmbiguousColumns as doubt:
        doubt.names, doubt.rows = ("",) * table.shape[1], table[:PREVIEWED_ROWS].astype(str).tolist()
        raise


def _of_archive(arrays: Columns, chosen: Sequence[str]) -> Cloud:
    """Arrays with a row of numbers for each point become its fields. Others say nothing of single points."""
    tables = [name for name, each in arrays.items() if each.dtype.names or (each.ndim > 1 and each.shape[-1] >= 3)]
    named = [name for wanted in _COORDINATES for name in tables if name.lower() == wanted]
    if set(AXES) <= {name.lower() for name in arrays}:
        if chosen:
            raise Unreadable("its columns have names of their own, so they cannot be assigned. Rename them in NumPy.")
        count = len(next(np.atleast_1d(each) for name, each in arrays.items() if name.lower() == "x"))
        require_room_for_points(count, 0)
        return cloud_from(_fields(arrays, count))
    if not named and len(tables) != 1:
        raise Unreadable(f"none of its arrays ({', '.join(arrays)[:80]}) is clearly the points. Name that one xyz.")
    main = (named or tables)[0]
    cloud = _of_array(arrays[main], chosen)
    rest, rgb = {name: each for name, each in arrays.items() if name != main}, cloud.rgb
    if _is_ready_colour(rest.get("rgb"), len(cloud)):
        rgb = rest.pop("rgb")
    return cloud_at(cloud.xyz, renamed(cloud.fields | _fields(rest, len(cloud))), rgb)


def _is_ready_colour(array: np.ndarray | None, count: int) -> bool:
    return (
        array is not None
        and array.shape == (count, 3)
        and array.dtype == np.float32
        and 0 <= array.min() <= array.max() <= 1
    )


def _fields(arrays: Columns, count: int) -> Columns:
    fields: Columns = {}
    for name, values in arrays.items():
        if values.shape[:1] != (count,) or values.dtype.kind not in "biuf" or not values.size:
            continue
        values = values.reshape(count, -1).astype(values.dtype.newbyteorder("="), copy=False)
        if name.lower() in _COLOURS and values.shape[1] in (3, 4):
            fields |= dict(zip((*CHANNELS, "alpha"), values.T, strict=False))
        else:
            fields[name or "_"] = values[:, 0] if values.shape[1] == 1 else values
    return fields


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    for name in fields.keys() & {*AXES, *CHANNELS, "xyz", "rgb"}:
        raise ValueError(f"the name {name!r} is that of the coordinates or the colour. Rename that field.")

    def write(path: Path) -> None:
        colours = {} if cloud.rgb is None else {"rgb": cloud.rgb}
        if path.suffix.lower() == ".npy":
            return write_array(path, _records(cloud, fields))
        # `np.savez` would take a field named `file` for its own argument.
        with CheckedFile(path) as file, ZipFile(file, "w") as archive:
            for name, values in {"xyz": cloud.xyz, **colours, **fields}.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    npy_format.write_array(member, values)
        return None

    return write


def _records(cloud: Cloud, fields: Columns) -> np.ndarray:
    colours = {} if cloud.rgb is None else dict(zip(CHANNELS, cloud.rgb.T, strict=True))
    columns = dict(zip(AXES, cloud.xyz.T, strict=True)) | colours | fields
    dtype = np.dtype([(name, values.dtype, values.shape[1:]) for name, values in columns.items()])
    return np.rec.fromarrays(list(columns.values()), dtype=dtype, shape=len(cloud))
