"""`.lscope` files: a document as JSON. docs/documents.md describes the format."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from latticescope.io import replacing
from latticescope.points.classes import PointClass
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.strokes import Strokes

SUFFIX = ".lscope"
VERSION = 1
DAMAGE = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError  # what reading it raises
_SLICE = 20_000  # indices that are encoded at once. In between, the window's thread may run


def save_document(path: Path, document: Document, *, origin: Source | None = None, overwrite: bool = False) -> None:
    """origin: for a copy of unsaved work, the document's own file."""
    folder = path.absolute().parent
    pages = {name: page_to_json(page, folder) for name, page in document.pages.items()}
    stored = {"format": "latticescope", "version": VERSION, "workspace": document.workspace, "pages": pages}
    if origin:
        stored["origin"] = _source_to_json(origin, folder)
    text = encoded(stored)
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def load_document(path: Path) -> Document:
    """The document as it was stored. Its inputs are not read, and its pages not yet checked against them."""
    with _parsed(path) as stored:
        pages = {name: page_from_json(page, path.absolute().parent) for name, page in stored["pages"].items()}
        return Document(of_type(str, stored["workspace"]), pages)


def load_origin(path: Path) -> Source | None:
    """Only for the window's own copies: from any other file, it would let that file choose where Save writes."""
    with _parsed(path) as stored:
        origin = stored.get("origin")
        return origin and Source(path=of_type(str, origin["path"]), digest=of_type(str, origin["sha256"]))


@contextmanager
def _parsed(path: Path) -> Iterator[dict[str, Any]]:
    """Whatever the block stumbles on is damage to the file."""
    try:
        stored = decoded(path.read_bytes())
        if stored["format"] != "latticescope":
            raise ValueError(stored["format"])
        if (version := stored["version"]) <= VERSION:
            yield stored
            return
    except OSError as error:
        raise OSError(f"Cannot open {path}: {error.strerror}. Check the name.") from None
    except DAMAGE:
        raise OSError(f"Cannot open {path}: it is damaged, or not a LatticeScope document. Use another copy.") from None
    raise OSError(
        f"Cannot open {path}: its format is version {version}, and this release reads {VERSION}. Upgrade LatticeScope."
    )


def decoded(content: bytes) -> Any:
    return json.loads(content, parse_float=_finite, parse_constant=_finite)


def _finite(text: str) -> float | None:
    """Any other number could not be saved again."""
    return number if math.isfinite(number := float(text)) else None


def encoded(value: Any) -> str:
    """As `json.dumps`, which would hold the GIL for all of a million strokes."""
    if isinstance(value, np.ndarray):
        slices = (json.dumps(value[start : start + _SLICE].tolist())[1:-1] for start in range(0, len(value), _SLICE))
        return f"[{', '.join(slices)}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(key)}: {encoded(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(encoded, value))}]" if isinstance(value, tuple) else json.dumps(value, allow_nan=False)


def page_to_json(page: Page, folder: Path | None) -> dict[str, Any]:
    """folder: the document's, if its paths are also to be stored as seen from there."""
    optional = {
        "attachments": {role: _source_to_json(each, folder) for role, each in page.attachments.items()},
        "relative_paths": {key: seen for key, path in page.view_paths.items() if (seen := _relative(path, folder))},
    }
    return {
        "source": _source_to_json(page.source, folder),
        **{key: value for key, value in optional.items() if value},
        "parameters": page.parameters,
        "resolved": page.resolved,
        "probe": page.probe,
        "view": dict(page.view),
        "classes": tuple(asdict(each) | {"strokes": page.strokes.of(each.number)} for each in page.classes),
    }


def page_from_json(stored: dict[str, Any], folder: Path | None) -> Page:
    """With no `folder`, its files are not looked for."""
    classes, painted = [], {}
    for each in of_type(list, stored["classes"]):
        classes.append(PointClass(each["number"], of_type(str, each["name"]), each["code"]))
        painted[each["number"]] = np.array([of_type(int, index) for index in each["strokes"]], np.int64)
    view = {key: value for key, value in stored["view"].items() if _is_shallow(value)}
    for key, relative in stored.get("relative_paths", {}).items():
        if folder and isinstance(view.get(key), str):
            view[key] = _found(view[key], relative, folder, os.path.exists)
    return Page(
        _source_from_json(stored["source"], folder),
        {name: _within_floats(value) for name, value in stored["parameters"].items()},
        tuple(classes),
        Strokes.from_classes(painted),
        None if stored["probe"] is None else of_type(int, stored["probe"]),
        view,
        {key: of_type(str, value) for key, value in stored["resolved"].items()},
        {role: _source_from_json(each, folder) for role, each in stored.get("attachments", {}).items()},
    )


def _within_floats(value: Any) -> Any:
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise OverflowError(value)
    return value


def _is_shallow(value: Any, levels: int = 4) -> bool:
    """Whether it is nested no deeper than an entry of a view can be."""
    if isinstance(value, list):
        return levels > 0 and all(_is_shallow(each, levels - 1) for each in value)
    return not isinstance(value, dict)


def _source_to_json(source: Source, folder: Path | None) -> dict[str, Any]:
    if source.sample:
        return {"sample": source.sample}
    stored: dict[str, Any] = {"path": source.path, "sha256": source.digest}
    if source.columns:
        stored["columns"] = list(source.columns)
    if relative := _relative(source.path, folder):
        stored["relative_path"] = relative
    return stored


def _source_from_json(stored: dict[str, Any], folder: Path | None) -> Source:
    if "sample" in stored:
        return Source(sample=_named(stored["sample"]))
    path, digest = _named(stored["path"]), of_type(str, stored["sha256"])
    return Source(
        path=_found(path, stored.get("relative_path", path), folder, Source(digest=digest).could_be)
        if folder
        else path,
        digest=digest,
        columns=tuple(of_type(str, each) for each in of_type(list, stored.get("columns", []))),
    )


def _relative(path: str, folder: Path | None) -> str | None:
    with suppress(ValueError):  # on Windows, no path leads from one drive to another
        return Path(os.path.relpath(path, folder)).as_posix() if folder else None
    return None


def _found(path: str, relative: str, folder: Path, is_there: Callable[[str], bool]) -> str:
    """It may have moved with the document, stayed behind, or been gathered into the document's folder."""
    places = os.path.normpath(folder / relative), path, str(folder / Path(relative).name)
    return next(filter(is_there, places), path)


def _named(value: Any) -> str:
    if not of_type(str, value) or "\0" in value:
        raise ValueError(value)
    return value


def of_type(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value
