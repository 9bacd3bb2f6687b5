"""Labelled images as users keep them: a subfolder for each class."""

from collections.abc import Collection
from pathlib import Path

from latticescope.coding.training import Examples
from latticescope.io import IMAGE_SUFFIXES, images_among
from latticescope.io.errors import AnyPath

_TRAINING_NAMES = ("train", "training")
_CLUTTER = ("", ".db", ".ini", ".md", ".txt", ".csv", ".json", ".xml", ".safetensors")
_HELD_OUT_NAMES = ("test", "testing", "val", "valid", "validation")


def files_under(folder: Path, suffixes: Collection[str] | None = IMAGE_SUFFIXES) -> list[Path]:
    """At any depth, sorted, without what is hidden or what macOS adds to an archive."""
    found = []
    for path in _entries(folder):
        if path.is_dir():
            is_loop = folder.resolve().is_relative_to(path.resolve())
            found += [] if is_loop else files_under(path, suffixes)
        elif suffixes is None or path.suffix.lower() in suffixes:
            found.append(path)
    return images_among(found) if suffixes is IMAGE_SUFFIXES else found  # arrays beside photos are not more photos


def left_out(folder: AnyPath) -> str:
    """A sentence on the files that cannot be read as images, or none. Photos of another type may be among them."""
    suffixes = [path.suffix.lower() for path in files_under(Path(folder), None)]
    others = [each for each in suffixes if each not in (*IMAGE_SUFFIXES, *_CLUTTER)]
    kinds = ", ".join(sorted(set(others))[:6])
    return f"Left out {len(others):,} file{'s' * (len(others) > 1)} of another type: {kinds}." if others else ""


def read_classes(folder: AnyPath) -> tuple[Examples, Examples | None]:
    """The images to train on, and any to score on: a folder that is split into `train` and `test` stays split."""
    folder = Path(folder)
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder. Name one with a subfolder of images for each class.")
    branches = _branches(folder)
    if len(branches) == 1 and len(_branches(only := next(iter(branches)))) > 1:  # as an archive unpacks
        return read_classes(only)
    splits = {path.name.lower(): path for path in branches if _branches(path)}
    training = next((splits[name] for name in _TRAINING_NAMES if name in splits), folder)
    held_out = next((splits[name] for name in _HELD_OUT_NAMES if name in splits and training != folder), None)
    examples, others = _examples(training), _examples(held_out) if held_out else None
    if len(examples.classes) < 2:
        raise ValueError(f"{training} must hold a subfolder of images for each of two or more classes.")
    if others and (unknown := sorted(set(others.classes.tolist()) - set(examples.classes.tolist()))):
        raise ValueError(f"{held_out} has the class {unknown[0]!r}, which {training} lacks. Give them the same names.")
    return examples, others and Examples(others.images, examples.classes, examples.classes.searchsorted(others.labels))


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__MACOSX"))]


def _branches(folder: Path) -> dict[Path, list[Path]]:
    return {path: images for path in _entries(folder) if path.is_dir() and (images := files_under(path))}


def _examples(folder: Path) -> Examples:
    pairs = [(image, branch.name) for branch, images in _branches(folder).items() for image in images]
    return Examples.of([image for image, _ in pairs], [name for _, name in pairs])
