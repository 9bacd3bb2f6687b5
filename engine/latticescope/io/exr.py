"""OpenEXR: floats in proportion to light, or measurements such as depth."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from latticescope.io.errors import Unreadable
from latticescope.io.limits import require_room_for_pixels
from latticescope.io.pixels import Encoding
from latticescope.io.profiles import linear_profile
from latticescope.io.values import side_by_side

_NAMES = ("Y", "YA", "RGB", "RGBA")  # by the number of channels
_HALF, _FLOAT = b"\0\1\0\0\0", b"\0\2\0\0\0"  # the end of a channel's name, and its type


def _headers(path: Path) -> list[dict[str, Any]]:
    return [part.header for part in OpenEXR.File(str(path), header_only=True).parts]


def _picture_channels(header: dict[str, Any]) -> list[str]:
    """The main layer's colour, or else its brightness, with any alpha. A lone channel is grey whatever its name."""
    names = [each.name for each in header["channels"]]
    if {"RY", "BY"} <= set(names) or header["type"] in (OpenEXR.deepscanline, OpenEXR.deeptile):
        raise Unreadable("it holds deep pixels, or luminance and chroma. Export it as flat RGB.")
    layers = dict.fromkeys(name[: name.rfind(".") + 1] for name in names)
    for layer in sorted(layers, key=lambda layer: (layer != "", "combined" not in layer.lower())):
        for channels in reversed(_NAMES):
            if {layer + each for each in channels} <= set(names):
                return [layer + each for each in channels]
    if len(names) > 1:
        raise Unreadable(f"its channels ({', '.join(names)[:80]}) are not grey or RGB. Export one of them.")
    return names


def _all_of_type(path: Path, names: list[str], kind: bytes) -> bool:
    """From the header's bytes, as the library tells a channel's type only once it has decoded it."""
    with path.open("rb") as file:
        listed = file.read(1 << 17).partition(b"channels\0chlist\0")[2]
    return all(name.encode() + kind in listed[: 4 + int.from_bytes(listed[:4], "little")] for name in names)


def read_encoding(path: Path) -> Encoding:
    header = _headers(path)[0]
    names = _picture_channels(header)
    is_half = _all_of_type(path, names, _HALF)
    stated = header.get("chromaticities")
    profile = linear_profile(stated) if stated else linear_profile()
    return Encoding(np.dtype(np.float16 if is_half else np.float32), profile, stated)


def read_samples(path: Path, *, as_labels: bool = False) -> np.ndarray:
    """The first part's data window."""
    headers = _headers(path)
    names = _picture_channels(headers[0])
    for header in headers:  # the library decodes them all
        width, height = (int(high) - int(low) + 1 for low, high in zip(*header["dataWindow"], strict=True))
        require_room_for_pixels(height, width, sum(len(each["channels"]) for each in headers), 4)
    is_plain = len(headers) == 1 and len(headers[0]["channels"]) == len(names) and names[0] == "R"
    is_plain = is_plain and any(_all_of_type(path, names, each) for each in (_HALF, _FLOAT))
    parts = OpenEXR.File(str(path), separate_channels=not is_plain).parts
    if len(parts) < len(headers):  # it passes over a part that it cannot decode
        raise Unreadable("its pixels are cut short or damaged. Copy or export it again.")
    if is_plain:
        return parts[0].channels["".join(names)].pixels
    planes = [parts[0].channels[name].pixels for name in names]
    samples = side_by_side(planes, np.float32)
    return samples[..., 0] if len(planes) == 1 else samples


def write(path: Path, samples: np.ndarray, chromaticities: tuple[float, ...] | None) -> None:
    planes = np.moveaxis(np.atleast_3d(samples), 2, 0)
    channels = {name: np.ascontiguousarray(each) for name, each in zip(_NAMES[len(planes) - 1], planes, strict=True)}
    content = BytesIO()  # given a path, the library misses a disk that fills at the very end
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header | ({"chromaticities": chromaticities} if chromaticities else {}), channels).write(content)
    path.write_bytes(content.getbuffer())
