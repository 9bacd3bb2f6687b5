"""TIFF, through tifffile, which decodes the samples and leaves their meaning to us."""

import math
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, imwrite

from latticescope.io.atomic import CheckedFile
from latticescope.io.errors import CUT_SHORT, Unreadable, require_room
from latticescope.io.limits import require_room_for_pixels
from latticescope.io.pixels import ORIENTATION_TAG, Encoding, upright
from latticescope.io.values import unit_colours
from latticescope.operators.arrays import as_numbers, as_unit_floats, full_scale

_STRIP_BYTES = 1 << 18
_MOST_CLASSIC_BYTES = 4_000_000_000  # offsets have 32 bits, except in BigTIFF
_COLOUR_CHANNELS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,  # CMYK
}


def read_encoding(path: Path) -> Encoding:
    with TiffFile(path) as file:
        page = file.pages.first
        dtype = np.dtype(page.dtype)
        shallow = np.dtype(np.uint8) if dtype.kind == "b" else dtype
        return Encoding(shallow if full_scale(shallow) > 1 else np.dtype(np.float32), page.iccprofile)


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    """The upright first page as grey or RGB, with any alpha. `as_labels` gives the numbers as stored."""
    with TiffFile(path) as file:
        page = file.pages.first
        samples = _decode(page, file.filehandle.size)
        if not as_labels:
            samples = _colours(samples, page)
        orientation = page.tags.valueof(ORIENTATION_TAG)
    return upright(samples[..., 0] if samples.shape[2] == 1 else samples, orientation)


def _decode(page: TiffPage, file_bytes: int) -> np.ndarray:
    """(H, W, samples)."""
    if page.axes not in ("YX", "YXS", "SYX") or page.size == 0:
        raise Unreadable("it holds no flat picture. Export one slice of it.")
    channels = 3 if page.photometric == PHOTOMETRIC.PALETTE else page.samplesperpixel
    require_room_for_pixels(page.imagelength, page.imagewidth, channels, np.dtype(page.dtype).itemsize)
    _require_whole(page, file_bytes)
    samples = as_numbers(page.asarray(), "A picture")
    return np.moveaxis(samples, 0, 2) if page.axes == "SYX" else np.atleast_3d(samples)


def read_stack(path: Path) -> np.ndarray | None:
    """All the pages or bands, or None if it is one ordinary picture."""
    with TiffFile(path) as file:
        first, pages, handle = file.pages.first, len(file.pages), file.filehandle
        handle.seek(file.pages.next_page_offset or 0)
        if handle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize):  # tifffile would leave the rest out
            raise Unreadable(CUT_SHORT)
        if pages == 1 and not (first.ndim > 2 and (np.dtype(first.dtype).kind == "f" or first.shape[2] > 4)):
            return None
        require_room(pages * first.nbytes, f"A stack of {pages} pages")
        for page in file.pages:
            _require_whole(page.aspage(), handle.size)
        return file.series[0].asarray() if len(file.series) == 1 else file.asarray(key=slice(None))


def _require_whole(page: TiffPage, file_bytes: int) -> None:
    """tifffile would fill what is missing with black."""
    ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
    is_short = page.nbytes > file_bytes if page.is_contiguous else len(ends) < math.prod(page.chunked)
    if not ends or max(ends) > file_bytes or is_short:
        raise Unreadable(CUT_SHORT)


def _colours(samples: np.ndarray, page: TiffPage) -> np.ndarray:
    model = _colour_model(page)
    count = _COLOUR_CHANNELS[model]
    if model == PHOTOMETRIC.PALETTE:
        colours = unit_colours(*np.asarray(page.colormap))[samples[..., 0].astype(np.uint16)]
    else:
        colours = _full_range(samples[..., :count], page)
    has_white = samples.dtype.kind == "b" or full_scale(samples.dtype) > 1  # measurements are never inverted
    if model == PHOTOMETRIC.SEPARATED or (model == PHOTOMETRIC.MINISWHITE and has_white):
        colours = 1 - as_unit_floats(colours)
    if model == PHOTOMETRIC.SEPARATED:
        colours = colours[..., :3] * colours[..., 3:]
    if samples.shape[2] == count or page.extrasamples[:1] == (EXTRASAMPLE.UNSPECIFIED,):
        return colours
    return _with_alpha(colours, _full_range(samples[..., count : count + 1], page), page)


def _colour_model(page: TiffPage) -> int:
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        return PHOTOMETRIC.RGB  # the JPEG decoder converts it
    if page.photometric == PHOTOMETRIC.MINISBLACK and page.samplesperpixel == 3:
        return PHOTOMETRIC.RGB  # three unnamed bands
    if page.photometric == PHOTOMETRIC.MINISBLACK and EXTRASAMPLE.UNSPECIFIED in page.extrasamples:
        raise Unreadable(f"it has {page.samplesperpixel} bands. Export one of them, or three as RGB.")
    if page.photometric not in _COLOUR_CHANNELS:
        raise Unreadable("its colours are not grey, RGB, CMYK or a palette. Export it as RGB.")
    return page.photometric


def _full_range(samples: np.ndarray, page: TiffPage) -> np.ndarray:
    """Samples of 4 or 12 bits, say, come in a wider type that they do not fill."""
    bits = page.bitspersample
    if samples.dtype.kind == "u" and isinstance(bits, int) and bits < 16 and bits != 8:
        return np.divide(samples, 2**bits - 1, dtype=np.float32)
    return samples


def _with_alpha(colours: np.ndarray, alpha: np.ndarray, page: TiffPage) -> np.ndarray:
    premultiplied = page.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,)
    if premultiplied or colours.dtype != alpha.dtype:
        colours, alpha = as_unit_floats(colours), as_unit_floats(alpha)
    if premultiplied:
        colours = np.divide(colours, alpha, out=np.zeros_like(colours), where=alpha > 0)
    return np.concatenate([colours, alpha], axis=2)


def write(path: Path, samples: np.ndarray, profile: bytes | None) -> None:
    channels = np.atleast_3d(samples).shape[2]
    rows = max(1, _STRIP_BYTES // samples[0].nbytes)
    with CheckedFile(path) as file:
        imwrite(
            file,
            (samples[start : start + rows].tobytes() for start in range(0, len(samples), rows)),
            shape=samples.shape,
            dtype=samples.dtype,
            rowsperstrip=rows,
            bigtiff=samples.nbytes > _MOST_CLASSIC_BYTES,
            photometric="rgb" if channels >= 3 else "minisblack",
            planarconfig="contig" if channels > 1 else None,
            extrasamples=["unassalpha"] if channels in (2, 4) else None,
            iccprofile=profile,
            metadata=None,
        )
