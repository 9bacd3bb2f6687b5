"""The registry. Each folder here that defines `WORKSPACE` becomes a tab."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from latticescope import io
from latticescope_app.document import files, lectures
from latticescope_app.document.page import Document
from latticescope_app.document.workspace import Workspace


@cache
def workspaces() -> dict[str, Workspace]:
    found = [import_module(f"{__name__}.{folder.name}").WORKSPACE for folder in pkgutil.iter_modules(__path__)]
    return {each.name: each for each in sorted(found, key=lambda each: each.place)}


def workspace_for(path: Path, preferred: str) -> Workspace:
    """The workspace that opens this file: the preferred one if it can."""
    able = [each for each in workspaces().values() if path.suffix.lower() in each.suffixes]
    if path.suffix.lower() == ".npy":  # it goes where others of its kind do
        able = [each for each in able if (".ply" if io.is_cloud(path) else ".png") in each.suffixes]
    if not able:
        inputs = (suffix for each in workspaces().values() for suffix in each.suffixes)
        kinds = " ".join(dict.fromkeys([files.SUFFIX, lectures.SUFFIX, *inputs]))
        if path.is_dir():
            raise OSError(
                f"Cannot open {path}: it is a folder. Drop it on the Tune workspace, or use File ▸ Apply to a folder."
            )
        cause = "its type is not supported" if path.exists() else "there is no such file"
        raise OSError(f"Cannot open {path}: {cause}. Choose one of {kinds}.")
    return min(able, key=lambda each: (each.name != preferred, each.is_aside))


def check_known(document: Document) -> None:
    """Refuse a stored document that names a workspace or a sample that this release lacks."""
    for name in {document.workspace, *document.pages} - workspaces().keys():
        raise ValueError(f"There is no workspace {name!r}. Upgrade LatticeScope.")
    for name, page in document.pages.items():
        if page.source.sample and page.source.sample not in workspaces()[name].samples:
            raise ValueError(f"There is no sample {page.source.sample!r}. Upgrade LatticeScope.")
