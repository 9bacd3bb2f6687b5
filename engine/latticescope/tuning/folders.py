"""A batch's folders: which files are in them, and what their results are called."""

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from latticescope.tuning.ledger import holds_outputs

_HIDDEN = (".", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    results: list[Path] = field(default_factory=list)  # subfolders that were left out, as a batch writes to them
    closed: dict[Path, str] = field(default_factory=dict)  # subfolders that cannot be read, and why


def listing_of(folder: Path, output: Path, others: Collection[Path] = ()) -> Listing:
    """At any depth and in order, without hidden files, the `output` folder, those of other batches or `others`."""
    listing = Listing()

    def visit(place: Path, above: frozenset[str]) -> None:
        with os.scandir(place) as entries:
            found = sorted((each.name, _is_folder(each)) for each in entries if not each.name.startswith(_HIDDEN))
        listing.files += [place / name for name, is_folder in found if not is_folder]
        for path in (place / name for name, is_folder in found if is_folder):
            if holds_outputs(path) or is_same(path, output):
                listing.results.append(path)
            elif (real := os.path.realpath(path)) not in above and not any(is_same(path, each) for each in others):
                try:
                    visit(path, above | {real})
                except OSError as error:
                    listing.closed[path] = str(error.strerror)

    try:
        visit(folder, frozenset({os.path.realpath(folder)}))
    except OSError as error:
        raise OSError(f"Cannot read {folder}: {error.strerror}. Check the folder.") from None
    return listing


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112


def is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def output_names(suffixes: Mapping[PurePath, str]) -> dict[PurePath, PurePath]:
    """Each name with its new suffix. Where a.jpg and a.png would meet, the first becomes a.jpg.png.

    Names that differ only in case meet too, as they do on Windows and macOS.
    """
    plain = {name: name if name.suffix.lower() == each else name.with_suffix(each) for name, each in suffixes.items()}
    takers = Counter(map(folded, plain.values()))
    return {
        name: each if each == name or takers[folded(each)] == 1 else name.with_name(name.name + each.suffix)
        for name, each in plain.items()
    }


def folded(path: PurePath | str) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()
