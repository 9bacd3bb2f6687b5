"""The unit of a cloud's coordinates, from the CRS of its LAS file."""

import re

import numpy as np

from latticescope.points.cloud import Cloud

_MODEL_KEY, _HORIZONTAL_KEY, _VERTICAL_KEY, _GEOGRAPHIC = 1024, 3076, 4099, 2  # GeoTIFF's
_EPSG_METRES = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_UNIT = re.compile(r'(?<![A-Z])(?:LENGTH)?UNIT\[\s*"[^"]*"\s*,\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)')
_VERTICAL = re.compile(r"VERT_?CS\[|VERTCRS\[")
_DEGREES = "The cloud's coordinates are in degrees, and a network needs lengths. Project it first, to UTM for example."


def metres_per_unit(cloud: Cloud) -> np.ndarray:
    """(3,) along x, y and z. It is 1 where the file does not say."""
    records = [] if cloud.header is None else [*cloud.header.vlrs, *(cloud.header.evlrs or [])]
    texts = [each.string for each in records if each.record_id == 2112 and getattr(each, "string", "")]
    keys = {key.id: key.value_offset for each in records for key in getattr(each, "geo_keys", [])}
    across, up = _from_text(texts[0]) if texts else _from_keys(keys)
    return np.array([across, across, up])


def _from_text(text: str) -> tuple[float, float]:
    horizontal, *vertical = _VERTICAL.split(text, maxsplit=1)
    if "GEOG" in horizontal and not re.search(r"PROJ(CS|CRS)\[", horizontal):
        raise ValueError(_DEGREES)
    across = float((_UNIT.findall(horizontal) or [1])[-1]) or 1.0  # the axes' unit comes after the ellipsoid's
    return across, float((_UNIT.findall("".join(vertical)) or [across])[-1]) or across


def _from_keys(keys: dict[int, int]) -> tuple[float, float]:
    if keys.get(_MODEL_KEY) == _GEOGRAPHIC:
        raise ValueError(_DEGREES)
    across = _EPSG_METRES.get(keys.get(_HORIZONTAL_KEY, 0), 1.0)
    return across, _EPSG_METRES.get(keys.get(_VERTICAL_KEY, 0), across)
