"""Model files: safetensors, with the description as JSON in their header. Nothing is ever unpickled."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from latticescope.io.atomic import replacing
from latticescope.io.errors import AnyPath
from latticescope.networks.settings import Description, SplatSettings, TransformerSettings
from latticescope.points.classes import PointClass

FORMAT = 1
SUFFIX = ".safetensors"
_KEY = "latticescope"
_SETTINGS = {"point-transformer": TransformerSettings, "splatnet": SplatSettings}

Tensors = Mapping[str, np.ndarray]


def write_tensors(path: AnyPath, tensors: Tensors, header: Mapping[str, Any], *, overwrite: bool = False) -> None:
    arrays = {name: np.ascontiguousarray(each, np.float32) for name, each in tensors.items()}
    text = json.dumps({"format": FORMAT, **header})
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_bytes(safetensors.numpy.save(arrays, {_KEY: text, "sha256": _digest(arrays, text)}))


def read_tensors(path: AnyPath) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Raises `OSError` for a file that is missing, damaged, of another program or of a later format."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"Cannot read {path}: there is no such file.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys() if _KEY in metadata}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError) as error:
        raise OSError(f"Cannot read {path}: it is damaged, or not a safetensors file ({error}).") from None
    if _KEY not in metadata:
        raise OSError(f"Cannot read {path}: it holds no LatticeScope model. `latticescope train` makes one.")
    if metadata.get("sha256") != _digest(tensors, metadata[_KEY]):
        raise OSError(f"Cannot read {path}: it is damaged, as its checksum does not match. Copy it again.")
    header = json.loads(metadata[_KEY])
    if header.get("format") != FORMAT:
        raise OSError(f"Cannot read {path}: it has format {header.get('format')}, not {FORMAT}. Update LatticeScope.")
    return tensors, header


def description_to_json(description: Description) -> dict[str, Any]:
    network = next(name for name, kind in _SETTINGS.items() if isinstance(description.settings, kind))
    return {"network": network, **asdict(description)}


def description_from_json(fields: Mapping[str, Any]) -> Description:
    own = {name: _tuples(value) for name, value in fields.items()}
    settings = _SETTINGS[own.pop("network")](**{name: _tuples(value) for name, value in own.pop("settings").items()})
    return Description(settings, tuple(PointClass(**each) for each in own.pop("classes")), **own)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _digest(tensors: Tensors, text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(f"{name}{tensors[name].shape}{tensors[name].dtype}".encode() + tensors[name].tobytes())
    return digest.hexdigest()
