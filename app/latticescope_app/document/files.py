"""`.lscope` files: a document as JSON. docs/documents.md describes the format."""

import json
import os
from contextlib import suppress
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


def save_document(path: Path, document: Document, *, overwrite: bool = False) -> None:
    pages = {name: _page_to_json(page, path.absolute().parent) for name, page in document.pages.items()}
    stored = {"format": "latticescope", "version": VERSION, "workspace": document.workspace, "pages": pages}
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text(json.dumps(stored, allow_nan=False) + "\n", encoding="utf-8")


def load_document(path: Path) -> Document:
    """The document as it was stored. Its inputs are not read, and its pages not yet checked against them."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != "latticescope":
            raise ValueError(stored["format"])
        if (version := stored["version"]) <= VERSION:
            pages = {name: _page_from_json(page, path.absolute().parent) for name, page in stored["pages"].items()}
            return Document(_of_type(str, stored["workspace"]), pages)
    except OSError as error:
        raise OSError(f"Cannot open {path}: {error.strerror}. Check the name.") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise OSError(f"Cannot open {path}: it is damaged, or not a LatticeScope document. Use another copy.") from None
    raise OSError(
        f"Cannot open {path}: its format is version {version}, and this release reads {VERSION}. Upgrade LatticeScope."
    )


def _page_to_json(page: Page, folder: Path) -> dict[str, Any]:
    attachments = {role: _source_to_json(each, folder) for role, each in page.attachments.items()}
    return {
        "source": _source_to_json(page.source, folder),
        **({"attachments": attachments} if attachments else {}),
        "parameters": dict(page.parameters),
        "resolved": dict(page.resolved),
        "probe": page.probe,
        "view": dict(page.view),
        "classes": [asdict(each) | {"strokes": page.strokes.of(each.number).tolist()} for each in page.classes],
    }


def _page_from_json(stored: dict[str, Any], folder: Path) -> Page:
    classes, strokes = [], Strokes()
    for each in stored["classes"]:
        classes.append(PointClass(each["number"], _of_type(str, each["name"]), each["code"]))
        indices = np.array([_of_type(int, index) for index in each["strokes"]], np.int64)
        strokes = strokes.painted(indices, np.int32(each["number"]).item())
    return Page(
        _source_from_json(stored["source"], folder),
        _of_type(dict, stored["parameters"]),
        tuple(classes),
        strokes,
        None if stored["probe"] is None else _of_type(int, stored["probe"]),
        _of_type(dict, stored["view"]),
        _of_type(dict, stored["resolved"]),
        {role: _source_from_json(each, folder) for role, each in stored.get("attachments", {}).items()},
    )


def _source_to_json(source: Source, folder: Path) -> dict[str, Any]:
    if source.sample:
        return {"sample": source.sample}
    stored: dict[str, Any] = {"path": source.path, "sha256": source.digest}
    if source.columns:
        stored["columns"] = list(source.columns)
    with suppress(ValueError):  # on Windows, no path leads from one drive to another
        stored["relative_path"] = Path(os.path.relpath(source.path, folder)).as_posix()
    return stored


def _source_from_json(stored: dict[str, Any], folder: Path) -> Source:
    if "sample" in stored:
        return Source(sample=_of_type(str, stored["sample"]))
    beside = Path(os.path.normpath(folder / stored.get("relative_path", stored["path"])))
    return Source(
        path=str(beside) if beside.is_file() else _of_type(str, stored["path"]),
        digest=_of_type(str, stored["sha256"]),
        columns=tuple(_of_type(str, each) for each in _of_type(list, stored.get("columns", []))),
    )


def _of_type(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value
