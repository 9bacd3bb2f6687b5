"""Checks on the sizes that a LAZ file states. lazrs allocates what they say, and ends the program if it cannot."""

import os
import struct
from typing import BinaryIO

import laspy
import lazrs

from latticescope.io.errors import CUT_SHORT, Unreadable, require_room

_DAMAGED = "its compressed points and its header disagree, so it is damaged. Copy or download it again."
_UNCHUNKED, _LAYERED = 1, 3  # compressors
_LAYERS = {10: 9, 11: 1, 12: 2, 13: 1}  # by the type of item; extra bytes have one each
_ITEMS_OFFSET = 34


def check_chunks(file: BinaryIO, header: laspy.LasHeader) -> int:
    """Returns how many there are."""
    found = header.vlrs.get("LasZipVlr")
    if not found:
        raise Unreadable(_DAMAGED)
    stored = found[0].record_data
    vlr, compressor, size = lazrs.LazVlr(stored), stored[0], header.point_format.size
    if vlr.item_size() != size:
        raise Unreadable(_DAMAGED)
    if compressor == _UNCHUNKED:
        return 1
    start, chunks = header.offset_to_point_data + 8, _chunks(file, header, vlr)
    most = sum(points for points, _ in chunks)
    last = 0 if vlr.uses_variable_size_chunks() else vlr.chunk_size() - 1  # how many the last chunk may lack
    if not most - last <= header.point_count <= most:
        raise Unreadable(_DAMAGED)
    require_room(2 * size * max(points for points, _ in chunks), "One chunk of its points")
    if compressor != _LAYERED:
        return len(chunks)
    items = struct.iter_unpack("<3H", stored[_ITEMS_OFFSET:][: 6 * stored[_ITEMS_OFFSET - 2]])
    layers, count = sum(_LAYERS.get(kind, item_bytes) for kind, item_bytes, _ in items), 0
    for _, chunk_bytes in (each for each in chunks if each[0]):
        file.seek(start + size)  # past the first point, which is not compressed
        points, *layer_bytes = struct.unpack(f"<{1 + layers}I", file.read(4 + 4 * layers))
        if sum(layer_bytes) > chunk_bytes:
            raise Unreadable(_DAMAGED)
        start, count = start + chunk_bytes, count + points
    if count != header.point_count:
        raise Unreadable(_DAMAGED)
    return len(chunks)


def _chunks(file: BinaryIO, header: laspy.LasHeader, vlr: lazrs.LazVlr) -> list[tuple[int, int]]:
    """The points and the bytes of each."""
    start, end = header.offset_to_point_data, os.fstat(file.fileno()).st_size
    file.seek(start)
    (table,) = struct.unpack("<q", file.read(8))
    if table == -1:  # from a writer that could not go back
        file.seek(end - 8)
        (table,) = struct.unpack("<q", file.read(8))
    if not start + 8 < table <= end - 8:
        raise Unreadable(CUT_SHORT)
    file.seek(table + 4)
    if int.from_bytes(file.read(4), "little") > (table - start) // header.point_format.size + 1:
        raise Unreadable(_DAMAGED)
    file.seek(start)
    chunks = lazrs.read_chunk_table(file, vlr)
    if not chunks or sum(chunk_bytes for _, chunk_bytes in chunks) > table - start:
        raise Unreadable(_DAMAGED)
    return chunks
