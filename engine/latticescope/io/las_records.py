"""A LAS file's VLRs and EVLRs as they were stored. laspy tidies those that it knows, and all their headers."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import laspy

from latticescope.io.records import require_bytes

Stored = dict[tuple[Any, ...], tuple[bytes, bytes]]  # the header and the body, by what laspy makes of them

_HEADER_BYTES, _EXTENDED_HEADER_BYTES = 54, 60


def _number(file: BinaryIO, place: int, size: int) -> int:
    file.seek(place)
    return int.from_bytes(file.read(size), "little")


def _walk(file: BinaryIO) -> Iterator[tuple[int, bytes, bytes]]:
    """The place, header and body of each VLR, and then of each EVLR."""
    lists = [(_number(file, 94, 2), _number(file, 100, 4), _HEADER_BYTES)]
    if _number(file, 25, 1) >= 4:
        lists.append((_number(file, 235, 8), _number(file, 243, 4), _EXTENDED_HEADER_BYTES))
    for place, count, header_bytes in lists:
        for _ in range(count):
            file.seek(place)
            require_bytes(file, header_bytes)
            header = file.read(header_bytes)
            require_bytes(file, size := int.from_bytes(header[20:-32], "little"))
            yield place, header, file.read(size)
            place += header_bytes + size


def _identity(header: bytes) -> tuple[str, int]:
    return header[2:18].partition(b"\0")[0].decode(), int.from_bytes(header[18:20], "little")


def _key(record: Any) -> tuple[Any, ...]:
    return record.user_id, record.record_id, record.description, bytes(record.record_data_bytes())


def stored_records(file: BinaryIO, header: laspy.LasHeader) -> Stored:
    found: dict[tuple[str, int], list[tuple[bytes, bytes]]] = {}
    for _, start, body in _walk(file):
        found.setdefault(_identity(start), []).append((start, body))
    records = [each for each in [*header.vlrs, *(header.evlrs or [])] if each.user_id != "copc"]
    return {_key(each): same.pop(0) for each in records if (same := found.get((each.user_id, each.record_id)))}


def make_plain(header: laspy.LasHeader, stored: Stored) -> dict[tuple[str, int], list[bytes | None]]:
    """Give each record that is unchanged its stored body. Returns their stored headers, for `restore_headers`.

    As plain VLRs, the descriptions of extra bytes also escape laspy's faulty update of their ranges.
    """
    starts: dict[tuple[str, int], list[bytes | None]] = {}
    for records in header.vlrs, header.evlrs or []:
        for place, each in enumerate(records):
            start, body = stored.get(_key(each), (None, each.record_data_bytes()))
            records[place] = laspy.VLR(each.user_id, each.record_id, each.description if start is None else "", body)
            starts.setdefault((each.user_id[:15], each.record_id), []).append(start)
    return starts


def restore_headers(file: BinaryIO, starts: dict[tuple[str, int], list[bytes | None]]) -> None:
    file.flush()
    for place, written, _ in _walk(file):
        user, number = _identity(written)
        same = starts.get((user[:15], number))
        if same and (start := same.pop(0)) and len(start) == len(written):
            file.seek(place)
            file.write(start)
            file.flush()
