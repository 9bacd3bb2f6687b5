"""PNG, JPEG and the other formats that Pillow opens. PNG's pixels go through libpng, which keeps 16 bits."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock

import imagecodecs
import numpy as np
from PIL import Image

from latticescope.io.atomic import CheckedFile
from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_room_for_pixels
from latticescope.io.pixels import ORIENTATION_TAG, Encoding, upright

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF")
_LABEL_MODES = ("P", "1", "L", "I;16")
_PNG_DEPTH_OFFSET = 24
_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk
_opening = Lock()


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # of flawed EXIF, which many cameras write
        with closing(_open_at_any_size(path)) as picture:
            yield picture


def _open_at_any_size(path: Path) -> Image.Image:
    """Pillow's own limit would refuse real panoramas. Ours is the memory that is free."""
    with _opening:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(path, formats=_FORMATS)
        except Image.UnidentifiedImageError:
            raise Unreadable("it is not an image, or its start is damaged. Copy or export it again.") from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _encoding(picture: Image.Image, path: Path) -> Encoding:
    with path.open("rb") as file:
        deep = picture.format == "PNG" and file.read(_PNG_HEADER_BYTES)[_PNG_DEPTH_OFFSET] == 16
    return Encoding(np.dtype(np.uint16 if deep else np.uint8), picture.info.get("icc_profile"))


def read_encoding(path: Path) -> Encoding:
    with _opened(path) as picture:
        return _encoding(picture, path)


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    """The upright first frame as grey or RGB, with any alpha. `as_labels` gives a palette's indices."""
    with _opened(path) as picture:
        channels = Image.getmodebands(_colour_mode(picture))
        require_room_for_pixels(picture.height, picture.width, channels, _encoding(picture, path).dtype.itemsize)
        if as_labels and picture.mode in _LABEL_MODES:
            samples, exif = np.array(picture), picture.getexif()
        elif picture.format == "PNG":
            samples, exif = _decode_png(picture, path.read_bytes())
        else:
            mode = _colour_mode(picture)
            samples, exif = (
                np.asarray(picture if picture.mode == mode else picture.convert(mode)),
                picture.getexif(),
            )
        orientation = exif.get(ORIENTATION_TAG)
    return upright(samples, orientation)


def _colour_mode(picture: Image.Image) -> str:
    colour = "L" if Image.getmodebase(picture.mode) == "L" else "RGB"
    return colour + "A" * picture.has_transparency_data


def _decode_png(picture: Image.Image, content: bytes) -> tuple[np.ndarray, Image.Exif]:
    # Looking for EXIF after the pixels makes Pillow decode them too, so ask only if there is some.
    exif = picture.getexif() if b"eXIf" in content else Image.Image.getexif(picture)
    return imagecodecs.png_decode(content), exif


def write_jpeg(path: Path, samples: np.ndarray, profile: bytes | None) -> None:
    with CheckedFile(path) as file:
        Image.fromarray(samples).save(file, "JPEG", quality=95, subsampling="4:4:4", icc_profile=profile)


def write_png(path: Path, samples: np.ndarray, profile: bytes | None) -> None:
    content = memoryview(imagecodecs.png_encode(samples, level=1, filter=imagecodecs.PNG.FILTER.UP))
    with path.open("wb") as file:
        file.writelines([content[:_PNG_HEADER_BYTES], _profile_chunk(profile), content[_PNG_HEADER_BYTES:]])


def _profile_chunk(profile: bytes | None) -> bytes:
    """Pillow writes profiles but not 16-bit colour, and imagecodecs the reverse."""
    if not profile:
        return b""
    chunk = b"iCCP" + b"ICC profile\0\0" + zlib.compress(profile)
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def write_palette_png(path: Path, indices: np.ndarray, palette: np.ndarray) -> None:
    picture = Image.fromarray(indices)
    picture.putpalette(palette.tobytes())
    picture.save(path, "PNG")
