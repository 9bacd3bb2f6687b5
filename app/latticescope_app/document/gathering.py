"""Copy all that a page reads into one folder, so that it can be shown where the originals are not."""

import hashlib
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO

from latticescope import io
from latticescope.coding.folders import files_under
from latticescope.convolution.weights import FILE as WEIGHTS_FILE
from latticescope.io.masks import MASK_SUFFIXES
from latticescope.io.outputs import OUTPUT_SUFFIXES
from latticescope.operators import report
from latticescope.tuning.study import STUDY_SUFFIXES
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Workspace

MOST_BYTES, MOST_FILES = 4 << 30, 50_000
_CHUNK = 1 << 22
_DATA_SUFFIXES = {*io.IMAGE_SUFFIXES, *io.CLOUD_SUFFIXES, *MASK_SUFFIXES, *OUTPUT_SUFFIXES}
_NOTE_SUFFIXES = ".txt", ".csv", ".tsv"  # points, unless the folder has other data
_WEIGHTS_ENTRY = "net_folder"  # of a view. The folder may hold anything beside the one file that is read
_UNPORTABLE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|[. ]\Z|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z))', re.I
)


def portable(name: str) -> str:
    """A name that every system takes for a plain file in the folder at hand."""
    return _UNPORTABLE.sub("_", name) or "_"


def check_size(count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise ValueError(
            f"The data come to {size / 2**30:,.1f} GB in {count:,} files, and a lecture holds "
            f"{MOST_BYTES / 2**30:g} GB in {MOST_FILES:,} at most."
        )


def gathered(workspace: Workspace, page: Page, folder: Path) -> Page:
    """The page, reading from copies in `folder`. Each file or folder is copied once, as long as it does not change."""
    page = _without_idle_paths(workspace, page)
    copies: dict[Path, Path] = {}
    for path in sorted(map(Path, page.paths), key=lambda each: len(each.parts)):
        outer = next((each for each in copies if path.is_relative_to(each)), None)
        inner = outer and copies[outer].joinpath(*map(portable, path.relative_to(outer).parts))
        if path.is_relative_to(folder):
            copies[path] = path
        else:  # folders that lie one in another stay so
            copies[path] = inner if inner and inner.exists() else _copied(path, folder)
    return page.relocated(lambda path: str(copies[Path(path)]))


def check_unchanged(workspace: Workspace, page: Page) -> None:
    """Refuse a page whose files no longer hold what it was made from."""
    pairs = [(each, each.hashed()) for each in page.attachments.values() if each.digest]
    if page.source.path:
        pairs.append((page.source, workspace.load(page.source).source))
    for before, now in pairs:
        if not before.holds_the_same_as(now):
            raise ValueError(f"{before.label} has changed since it was opened. Open it again.")


def pour(source: IO[bytes], target: IO[bytes], step: str, done: int, total: int) -> int:
    """Copy, with progress. Returns how many of the `total` bytes are now done."""
    while chunk := source.read(_CHUNK):
        target.write(chunk)
        if (done + len(chunk)) // _CHUNK > done // _CHUNK:
            report(step, done / max(total, done, 1))
        done += len(chunk)
    return done


def _without_idle_paths(workspace: Workspace, page: Page) -> Page:
    """A folder that was chosen for another topic is no part of this one."""
    for key, path in page.view_paths.items():
        without = replace(page, view={**page.view, key: workspace.default_view[key]})
        if workspace.wanted(without) == workspace.wanted(page):
            page = without
        elif key == _WEIGHTS_ENTRY and Path(path).is_dir():
            page = replace(page, view={**page.view, key: str(Path(path, WEIGHTS_FILE))})
    return page


def _copied(path: Path, folder: Path) -> Path:
    files = {each: each.stat() for each in _files_of(path)}
    check_size(len(files), total := sum(each.st_size for each in files.values()))
    state = [(each, found.st_size, found.st_mtime_ns) for each, found in files.items()]
    home = folder / hashlib.sha256(repr((path, state)).encode(errors="replace")).hexdigest()[:12]
    if not home.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial, done = Path(tempfile.mkdtemp(dir=folder)), 0
        try:
            for each in files:
                copy = partial.joinpath(portable(path.name), *map(portable, each.relative_to(path).parts))
                copy.parent.mkdir(parents=True, exist_ok=True)
                with each.open("rb") as source, copy.open("xb") as target:
                    done = pour(source, target, f"Copying {path.name}", done, total)
            partial.rename(home)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return home / portable(path.name)


def _files_of(path: Path) -> list[Path]:
    """Of a folder, only those that a workspace could read."""
    if path.is_file():
        if path.suffix.lower() in STUDY_SUFFIXES:
            raise ValueError(f"{path.name} is a study, which names files elsewhere. Open its folders in its place.")
        return [path]
    if not path.is_dir():
        raise ValueError(f"{path.name} is no longer in {path.parent}. Open it from where it is now.")
    files = [each for each in files_under(path, _DATA_SUFFIXES) if each.is_file()]
    if any(each.suffix.lower() not in (*_NOTE_SUFFIXES, ".npy") for each in files):
        files = [each for each in files if each.suffix.lower() not in _NOTE_SUFFIXES]
    if not files:
        raise ValueError(f"{path} holds no photos, clouds or labels. Choose another folder.")
    return files
