"""Labelled images as users keep them: a subfolder for each class."""

import re
from collections.abc import Collection
from pathlib import Path

from latticescope.coding.training import Examples
from latticescope.io import IMAGE_SUFFIXES, images_among
from latticescope.io.errors import AnyPath

_TRAINING_NAME = re.compile(r"(.*?)train(?:ing)?(.*)")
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


def of_other_types(folder: AnyPath) -> str:
    """A sentence on the files that cannot be read as images, or none. Photos of another type may be among them."""
    suffixes = [path.suffix.lower() for path in files_under(Path(folder), None)]
    others = [each for each in suffixes if each not in (*IMAGE_SUFFIXES, *_CLUTTER)]
    kinds = ", ".join(sorted(set(others))[:6])
    return f"Left out {len(others):,} file{'s' * (len(others) > 1)} of another type: {kinds}." if others else ""


def left_out(folder: AnyPath) -> str:
    """Sentences on the files that `read_classes` does not use, or none."""
    used = {image for examples in read_classes(folder) if examples for image in examples.images}
    if not (strays := [path.relative_to(folder) for path in files_under(Path(folder)) if path not in used]):
        return of_other_types(folder)
    which = f"{strays[0]}, which is" if len(strays) == 1 else f"{len(strays):,} images, such as {strays[0]}, that are"
    return f"{of_other_types(folder)} Left out {which} outside the class folders in use.".lstrip()


def read_classes(folder: AnyPath) -> tuple[Examples, Examples | None]:
    """The images to train on, and any to score on: a folder that is split into `train` and `test` stays split."""
    folder = Path(folder)
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder. Name one with a subfolder of images for each class.")
    training, tests = _split(_unwrapped(folder))
    examples = _examples(_unwrapped(training))
    if len(classes := examples.classes.tolist()) < 2:
        raise ValueError(f"{training} must hold a subfolder of images for each of two or more classes.")
    labelled = [(path, others) for path in tests if (others := _examples(_unwrapped(path, classes))).images]
    if not labelled:
        return examples, None
    # A competition's test images are in a folder such as `unknown`, beside labelled ones for validation.
    held_out, others = min(labelled, key=lambda each: set(classes).isdisjoint(each[1].classes.tolist()))
    if unknown := sorted(set(others.classes.tolist()) - set(classes)):
        raise ValueError(f"{held_out} has the class {unknown[0]!r}, which {training} lacks. Give them the same names.")
    return examples, Examples(others.images, examples.classes, examples.classes.searchsorted(others.labels))


def _unwrapped(folder: Path, classes: Collection[str] = ()) -> Path:
    """Past the lone folders that an archive unpacks into."""
    only, *others = _branches(folder) or [folder]
    return folder if others or only.name in classes or not _branches(only) else _unwrapped(only, classes)


def _split(folder: Path) -> tuple[Path, list[Path]]:
    """Where to train, and where to score: folders named alike but for one word, as `seg_train` and `seg_test` are."""
    named = {path.name.lower(): path for path in _branches(folder)}
    for name, path in named.items():
        if (match := _TRAINING_NAME.fullmatch(name)) and _branches(path):
            if tests := [named[each] for word in _HELD_OUT_NAMES if (each := word.join(match.groups())) in named]:
                return path, tests
            if not any(match.groups()):
                raise ValueError(
                    f"{path} could be one class, or the training images of all. "
                    "Name that folder to train on its subfolders, or rename it if it is a class."
                )
    return folder, []


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__MACOSX"))]


def _branches(folder: Path) -> dict[Path, list[Path]]:
    return {path: images for path in _entries(folder) if path.is_dir() and (images := files_under(path))}


def _examples(folder: Path) -> Examples:
    pairs = [(image, branch.name) for branch, images in _branches(folder).items() for image in images]
    return Examples.of([image for image, _ in pairs], [name for _, name in pairs])
