"""Folders of files, paired into items, with some held out."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from latticescope import io
from latticescope.backend import cpu
from latticescope.coding.folders import files_under, read_classes
from latticescope.io.errors import AnyPath, reading
from latticescope.io.text import read_text
from latticescope.operators import report
from latticescope.tuning.batch import digest_of
from latticescope.tuning.cases import Options
from latticescope.tuning.cluster import Crew
from latticescope.tuning.pairing import partners
from latticescope.tuning.tasks import INPUTS, TASKS, Task

HELD_OUT_SHARE = 0.3
_HELD_OUT_FOLDERS = ("test", "testing", "val", "valid", "validation")
_READ_AT_ONCE = 4


class Item(NamedTuple):
    name: str  # the input's path within its folder
    paths: tuple[str, ...]  # in the order of the task's roles
    label: str = ""  # its class, for a classifier
    is_held_out: bool = False
    digest: str = ""  # of what the files hold
    size: int = 0  # in pixels or points
    remark: str = ""  # on how it was read


class LeftOver(NamedTuple):
    role: str
    name: str
    reason: str


@dataclass(frozen=True)
class Collection:
    items: tuple[Item, ...]
    left_over: tuple[LeftOver, ...] = ()
    unusable: int = 0  # how many of those, at their head, were paired and could not be used

    def require_items(self) -> None:
        """Where most pairs fail, the cause is a wrong choice, and a result on the rest would mislead."""
        if not self.items or self.unusable > len(self.items):
            first, some = self.left_over[0], "Most pairs cannot" if self.items else "No input can"
            raise ValueError(f"{some} be used. The first is {first.name}. {first.reason}")

    def split(self, held_out: float | AnyPath | None = None, seed: int = 0) -> "Collection":
        """Hold out the items that a file lists, or a seeded share. By default any in `val` or `test`, or else 30%."""
        items = self.items
        if held_out is None and 0 < sum(each.is_held_out for each in items) < len(items):
            return self
        if held_out is None or isinstance(held_out, int | float):
            names = _drawn(items, HELD_OUT_SHARE if held_out is None else held_out, seed)
        else:
            names = _listed(items, Path(held_out))
        return replace(self, items=tuple(each._replace(is_held_out=each.name in names) for each in items))


def collect(
    task: str, folders: Mapping[str, AnyPath], options: Options | None = None, team: Crew | None = None
) -> Collection:
    """Pair the files of each role's folder, and read every item once. One that cannot be used is left over.

    A folder may end in a pattern, as in `truth/*_labels.png`.
    """
    chosen = TASKS[task]
    paired = _classified(Path(folders[INPUTS])) if chosen.learns else _paired(chosen, folders)
    examine, found = partial(_examined, task, options or Options()), dict[Item, Item | LeftOver]()
    groups = [paired.items[first : first + _READ_AT_ONCE] for first in range(0, len(paired.items), _READ_AT_ONCE)]
    for group, results in (team or Crew()).map(examine, groups):
        found |= dict(zip(group, results, strict=True))
        report("Reading the pairs", len(found) / len(paired.items))
    ordered = [found[each] for each in paired.items]
    items, unusable = (
        [each for each in ordered if isinstance(each, Item)],
        [each for each in ordered if isinstance(each, LeftOver)],
    )
    return Collection(tuple(items), (*unusable, *paired.left_over), len(unusable))


def digest_of_files(paths: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(map(digest_of, paths)).encode()).hexdigest()[:16]


def require_unchanged(items: Sequence[Item]) -> None:
    for done, item in enumerate(items):
        report("Checking the files", done / len(items))
        if digest_of_files(item.paths) != item.digest:
            raise ValueError(f"The files of {item.name} have changed since they were paired. Pair the folders again.")


def _examined(task: str, options: Options, items: Sequence[Item]) -> list[Item | LeftOver]:
    def examine(item: Item) -> Item | LeftOver:
        try:
            item = item._replace(digest=digest_of_files(item.paths))
            if (load := TASKS[task].load) is None:
                return item._replace(size=io.read_image(item.paths[0]).size, remark=item.label)
            case = load(options, *item.paths)
        except (ValueError, OSError) as error:
            return LeftOver(INPUTS, item.name, str(error))
        size = case.truth.size if case.labels is not None else case.truth[..., 0].size
        return item._replace(size=size, remark=case.remark)

    return cpu.each(examine, items)


def files_in(folder: AnyPath, role: str, suffixes: Sequence[str]) -> dict[PurePath, Path]:
    """By their paths within it."""
    root, pattern = Path(folder).absolute(), "*"
    if not root.exists() and set(root.name) & set("*?["):
        root, pattern = root.parent, root.name
    if not root.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder. Name the one that holds the {role}.")
    found = [each for each in files_under(root, set(suffixes)) if each.match(pattern)]
    if role == INPUTS:
        found = io.images_among(found) if suffixes == io.IMAGE_SUFFIXES else io.clouds_among(found)
    if not found:
        raise ValueError(f"{folder} holds no {role}. They must be among {' '.join(suffixes)}.")
    return {each.relative_to(root): each for each in found}


def _paired(task: Task, folders: Mapping[str, AnyPath]) -> Collection:
    inputs, *others = (files_in(folders[role], role, suffixes) for role, suffixes in task.roles.items())
    # Where the inputs' folder holds another role's files too, those are not inputs.
    for taken_paths in (set(files.values()) for files in others):
        inputs = {name: path for name, path in inputs.items() if path not in taken_paths} or inputs
    paths, reasons, spare = {name: [str(path)] for name, path in inputs.items()}, {}, []
    for role, files in zip(list(task.roles)[1:], others, strict=True):
        found = partners(list(inputs), list(files))
        for name, own in found.items():
            if len(own) == 1:
                paths[name].append(str(files[own[0]]))
            else:
                doubt = f"Its file among the {role} could be {' or '.join(map(str, own))}. Keep one."
                reasons[name] = doubt if own else f"No file among the {role} is its own."
        taken = {each for own in found.values() for each in own}
        spare += [LeftOver(role, each.as_posix(), "No input is its own.") for each in files if each not in taken]
    items = tuple(
        Item(name.as_posix(), tuple(own), is_held_out=name.parts[0].lower() in _HELD_OUT_FOLDERS)
        for name, own in paths.items()
        if name not in reasons
    )
    return Collection(items, (*(LeftOver(INPUTS, name.as_posix(), why) for name, why in reasons.items()), *spare))


def _classified(folder: Path) -> Collection:
    root = folder.absolute()
    items = {
        path: Item(path.relative_to(root).as_posix(), (str(path),), label, is_held_out=bool(place))
        for place, examples in enumerate(read_classes(root))
        if examples
        for path, label in zip(examples.images, examples.labels.tolist(), strict=True)
    }
    strays = (path.relative_to(root).as_posix() for path in files_under(root) if path not in items)
    return Collection(tuple(items.values()), tuple(LeftOver(INPUTS, each, "It is in no class.") for each in strays))


def _drawn(items: Sequence[Item], share: float, seed: int) -> set[str]:
    """The same share of each class. An interval needs two items, and the search needs one."""
    if not 0 <= share < 1:
        raise ValueError(f"The share to hold out must be from 0 to below 1, not {share:g}.")
    classes = defaultdict(list)
    for each in sorted(items, key=lambda each: hashlib.sha256(f"{seed} {each.name!a}".encode()).digest()):
        classes[each.label].append(each.name)
    least = 0 if not share else 2 if len(classes) == 1 else 1
    return {name for own in classes.values() for name in own[: min(max(round(share * len(own)), least), len(own) - 1)]}


def _listed(items: Sequence[Item], path: Path) -> set[str]:
    """Each line begins with a name, with or without its folders and its type."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Give a list of names to hold out, or a share such as 0.3.")
    by_name = defaultdict(set)
    for item in items:
        whole = PurePath(item.name.casefold())
        for key in whole.as_posix(), whole.with_suffix("").as_posix(), whole.name, whole.stem:
            by_name[key].add(item.name)
    with reading(path, [path.suffix.lower()]):
        text, names = read_text(path), set()
    for line in text.casefold().replace("\\", "/").splitlines():
        starts = (PurePath(each.strip('" ')) for each in (line, line.split(",")[0], *line.split()[:1]))
        keys = (key for each in starts for key in (each.as_posix(), "/".join(each.parts[-2:]), each.name, each.stem))
        names |= next((by_name[key] for key in keys if key in by_name), set())
    if not 0 < len(names) < len(items):
        raise ValueError(f"{path} names {len(names)} of the {len(items)} items. List some to hold out, one to a line.")
    return names
