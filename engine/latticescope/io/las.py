"""LAS and LAZ, through laspy. A cloud keeps its source, so that a save changes only what the user did."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import SEEK_END, BufferedReader, FileIO
from pathlib import Path
from typing import BinaryIO

import laspy
import numpy as np
from laspy import ScaleAwarePointRecord as Points
from lazrs import LazrsError

from latticescope.backend import cpu
from latticescope.io import las_points, las_records
from latticescope.io.columns import Columns
from latticescope.io.errors import Unreadable
from latticescope.io.laz_chunks import check_chunks
from latticescope.io.limits import require_room_for_points
from latticescope.io.records import require_bytes
from latticescope.operators.progress import report
from latticescope.points.cloud import Cloud

# One of LAZ's usual chunks for each thread. lazrs holds the GIL, so a larger batch would stall the window.
_BATCH_POINTS = 50_000 * cpu.THREADS
_LONGEST_HEADER_BYTES = 375
_VLR_COUNT_OFFSET, _VLR_HEADER_BYTES = 100, 54
_WAVEFORM_POINTER_OFFSET = 227

# Parts of the header, by byte, that laspy recomputes on saving.
_CREATION_DATE, _LEGACY_COUNTS = slice(90, 94), slice(107, 131)
_VERSION, _NAMES = slice(24, 26), {"system_identifier": slice(26, 58), "generating_software": slice(58, 90)}
_BOUNDS, _COUNTS_BY_RETURN = slice(179, 227), slice(255, 375)


@dataclass(frozen=True, eq=False)
class Source:
    """All that a file held."""

    header: laspy.LasHeader  # with its VLRs and EVLRs
    points: Points
    header_bytes: bytes
    records: las_records.Stored
    is_copc: bool
    waveforms: bytes  # from the start of any waveform record to the end of the file


class _WholeReader(BufferedReader):
    """laspy takes a short read for a short record."""

    def read(self, size: int | None = -1) -> bytes:
        require_bytes(self, size or 0)
        return super().read(size)


def read(path: Path) -> Cloud:
    with _WholeReader(FileIO(path)) as file:
        header_bytes = _checked_start(file)
        header = laspy.LasHeader.read_from(file, read_evlrs=True)
        if not header.are_points_compressed:
            require_bytes(file, header.point_count * header.point_format.size)
        waveforms, stored = _read_waveforms(file, header), las_records.stored_records(file, header)
    require_room_for_points(header.point_count, header.point_format.size)
    with path.open("rb") as plain:
        chunks = check_chunks(plain, header) if header.are_points_compressed else 0
    is_copc = any(each.user_id == "copc" for each in header.vlrs)
    for records in (header.vlrs, header.evlrs or []):  # these describe a layout that saving does not keep
        records[:] = [each for each in records if each.user_id not in ("copc", "laszip encoded")]
    source = Source(header, _read_points(path, header, chunks), header_bytes, stored, is_copc, waveforms)
    return Cloud(*las_points.unpack(source.points), source=source)


def _checked_start(file: BufferedReader) -> bytes:
    start = file.peek(_LONGEST_HEADER_BYTES)[:_LONGEST_HEADER_BYTES]
    if not start.startswith(b"LASF"):
        raise Unreadable("it is not a LAS or LAZ file. Give it its true suffix, or export it again.")
    require_bytes(file, int.from_bytes(start[_VLR_COUNT_OFFSET:][:4], "little") * _VLR_HEADER_BYTES)
    return start


def _read_waveforms(file: BinaryIO, header: laspy.LasHeader) -> bytes:
    start = header.start_of_waveform_data_packet_record
    if not (start and header.global_encoding.waveform_data_packets_internal):
        return b""
    file.seek(start)
    return file.read()


def _read_points(path: Path, header: laspy.LasHeader, chunks: int) -> Points:
    points = Points.zeros(header.point_count, header=header)
    records = las_points.as_bytes(points)
    if not header.are_points_compressed:
        with path.open("rb") as file:
            file.seek(header.offset_to_point_data)
            for start in range(0, len(points), 20 * _BATCH_POINTS):
                report("Reading", start / len(points))
                file.readinto(records[start : start + 20 * _BATCH_POINTS].data)
        return points
    # The parallel decoder clears room for a full chunk, whose size nothing bounds if there is only one.
    backend = laspy.LazBackend.LazrsParallel if chunks > 1 else laspy.LazBackend.Lazrs
    with laspy.open(path, read_evlrs=False, laz_backend=backend) as reader:
        for start in range(0, len(points), _BATCH_POINTS):
            report("Reading", start / len(points))
            records[start : start + _BATCH_POINTS] = las_points.as_bytes(reader.read_points(_BATCH_POINTS))
    report("Reading", 1)
    return points


def writer(cloud: Cloud, fields: Columns) -> Callable[[Path], None]:
    return partial(_write, *las_points.pack(cloud, fields), cloud.source)


def _write(header: laspy.LasHeader, points: Points, source: Source | None, path: Path) -> None:
    starts = las_records.make_plain(header, source.records if source else {})
    with path.open("wb+") as file:
        try:
            _write_points(file, header, points, compress=path.suffix.lower() == ".laz")
        except LazrsError as error:  # its only word for a full disk
            raise OSError(error) from error
        if source is not None:
            _restore_header(file, source, header, points)
            _restore_waveforms(file, source)
            las_records.restore_headers(file, starts)


def _write_points(file: BinaryIO, header: laspy.LasHeader, points: Points, *, compress: bool) -> None:
    with laspy.LasWriter(file, header, compress, closefd=False, encoding_errors="ignore") as output:
        for start in range(0, len(points), _BATCH_POINTS):
            report("Writing", start / len(points))
            output.write_points(points[start : start + _BATCH_POINTS])
        if header.evlrs:
            output.write_evlrs(header.evlrs)
    report("Writing", 1)


def _restore_header(file: BinaryIO, source: Source, header: laspy.LasHeader, points: Points) -> None:
    def unchanged(*names: str) -> bool:
        return all(np.array_equal(points[name], source.points[name]) for name in names)

    parts = [_CREATION_DATE, *[_VERSION] * (source.header.version.minor == 0)]
    for name, part in _NAMES.items():  # laspy cuts them to 31 bytes
        text, stored = getattr(header, name), source.header_bytes[part].partition(b"\0")[0]
        parts += [part] * (stored == (text.encode() if isinstance(text, str) else text))
    if unchanged("X", "Y", "Z"):
        parts += [_BOUNDS]
    if unchanged("return_number"):
        parts += [_LEGACY_COUNTS, _COUNTS_BY_RETURN] if source.header.version.minor >= 4 else [_LEGACY_COUNTS]
    for part in parts:
        file.seek(part.start)
        file.write(source.header_bytes[part])


def _restore_waveforms(file: BinaryIO, source: Source) -> None:
    if not source.waveforms:
        return
    file.seek(0, SEEK_END)
    if source.header.version.minor < 4:  # from 1.4 they are an EVLR, which laspy has written
        file.write(source.waveforms)
    start = file.tell() - len(source.waveforms)
    file.seek(_WAVEFORM_POINTER_OFFSET)
    file.write(struct.pack("<Q", start))
