"""`.lslecture` files: a zip of captured steps and their data. docs/documents.md describes the format.

An open lecture lives in a folder of its own, its `place`, which is laid out as the zip is.
"""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from latticescope.io import replacing
from latticescope.tuning.study import STUDY_SUFFIXES
from latticescope_app.document import gathering
from latticescope_app.document.files import DAMAGE, decoded, encoded, of_type, page_from_json, page_to_json
from latticescope_app.document.lessons import Lesson, Step

SUFFIX = ".lslecture"
VERSION = 1
INDEX, DATA = "lecture.json", "data"
MOST_STEPS, MOST_CHARACTERS = 1000, 2000  # the latter of each text
MOST_INDEX_BYTES = 128 << 20
_FORMAT = "latticescope-lecture"
_TEXTS = {"title": "title", "text": "text", "try": "to_try", "highlight": "highlight", "workspace": "workspace"}
_WORTH_DEFLATING = ".json", ".txt", ".csv", ".tsv", ".xyz", ".pts", ".asc"  # others gain little, and slowly


class _Refusal(Exception):
    """A sound file that cannot be taken."""


def save_lecture(path: Path, steps: Sequence[Step], place: Path, *, overwrite: bool = False) -> None:
    """The steps' pages have been `gathered` into `place / DATA`."""
    index, files = _index_of(steps, place), files_of(steps)
    total, done = sum(each.stat().st_size for each in files), 0
    try:
        gathering.check_size(len(files), total)
        _check_index_size(len(index))
    except (ValueError, _Refusal) as error:
        raise ValueError(f"Cannot write {path}. {error} Delete some steps.") from None
    with replacing(path, overwrite=overwrite) as temporary, ZipFile(temporary, "w") as archive:
        archive.writestr(_member(INDEX, len(index)), index)
        for each in files:
            member = _member(each.relative_to(place).as_posix(), each.stat().st_size)
            with each.open("rb") as source, archive.open(member, "w") as target:
                done = gathering.pour(source, target, f"Saving {path.name}", done, total)


def open_lecture(path: Path, place: Path) -> Lesson:
    """Unpack it into `place`, an empty folder that must last as long as its steps are shown."""
    with _naming_faults(path), ZipFile(path) as archive:
        _check_index_size((index := archive.getinfo(INDEX)).file_size)
        stored = _stored(archive.read(_checked(index)))
        _unpack(archive, place, f"Reading {path.name}")
        return Lesson(title=path.stem, steps=_steps_of(stored, place))


def save_draft(steps: Sequence[Step], place: Path) -> None:
    """Beside its data, so that a crash loses nothing."""
    with replacing(place / INDEX, overwrite=True) as temporary:
        temporary.write_bytes(_index_of(steps, place))


def load_draft(place: Path) -> tuple[Step, ...]:
    with _naming_faults(place / INDEX):
        return _steps_of(_stored((place / INDEX).read_bytes()), place)


def files_of(steps: Sequence[Step]) -> list[Path]:
    paths = {Path(each) for step in steps if step.page for each in step.page.paths}
    inner = {each for path in paths for each in path.rglob("*")}
    return sorted(each for each in paths | inner if not each.is_dir())


def _member(name: str, size: int) -> ZipInfo:
    """With no date and no owner."""
    member = ZipInfo(name)
    member.file_size, member.external_attr = size, 0o644 << 16
    member.compress_type = ZIP_DEFLATED if name.lower().endswith(_WORTH_DEFLATING) else ZIP_STORED
    return member


def _index_of(steps: Sequence[Step], place: Path) -> bytes:
    def stored(step: Step) -> dict[str, Any]:
        assert step.page is not None
        page = step.page.relocated(lambda path: Path(path).relative_to(place).as_posix())
        texts = {key: getattr(step, name) for key, name in _TEXTS.items()}
        return texts | {"page": page_to_json(page, None), "files": tuple(step.page.view_paths)}

    return f"{encoded({'format': _FORMAT, 'version': VERSION, 'steps': tuple(map(stored, steps))})}\n".encode()


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    damage = "it is damaged, or not a LatticeScope lecture. Use another copy."
    try:
        yield
    except _Refusal as refusal:
        raise OSError(f"Cannot open {path}. {refusal}") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise OSError(f"Cannot open {path}: {error.strerror}. Check the name.") from None
    except (*DAMAGE, OSError, BadZipFile, EOFError, RuntimeError, zlib.error):
        raise OSError(f"Cannot open {path}: {damage}") from None


def _check_index_size(size: int) -> None:
    if size > MOST_INDEX_BYTES:
        raise _Refusal(f"Its steps and strokes take over {MOST_INDEX_BYTES >> 20} MB, more than a lecture holds.")


def _stored(content: bytes) -> dict[str, Any]:
    stored: dict[str, Any] = decoded(content)
    if stored["format"] != _FORMAT:
        raise ValueError(stored["format"])
    if (version := of_type(int, stored["version"])) > VERSION:
        raise _Refusal(f"Its format is version {version}, and this release reads {VERSION}. Upgrade LatticeScope.")
    return stored


def _checked(member: ZipInfo) -> ZipInfo:
    """Other methods would unpack a block whole before its stated size could be held to."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(member.compress_type)
    return member


def _unpack(archive: ZipFile, place: Path, step: str) -> None:
    """Each member becomes a new plain file, whatever it claims to be, and no larger than it states."""
    members = [each for each in archive.infolist() if each.filename != INDEX and not each.is_dir()]
    total, done = sum(each.file_size for each in members), 0
    try:
        gathering.check_size(len(members), total)
    except ValueError as error:
        raise _Refusal(str(error)) from None
    if total > shutil.disk_usage(place).free:
        raise _Refusal(f"Its data take {total / 2**20:,.0f} MB, and {place} has less room. Free some.")
    for member, path in [(_checked(each), _within(place, each.filename)) for each in members]:
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, path.open("xb") as target:
            done = gathering.pour(source, target, step, done, total)


def _within(place: Path, name: str) -> Path:
    """A study would name files elsewhere."""
    top, *parts = name.split("/")
    if top != DATA or not parts or parts != [*map(gathering.portable, parts)] or name.lower().endswith(STUDY_SUFFIXES):
        raise ValueError(name)
    return place.joinpath(top, *parts)


def _steps_of(stored: dict[str, Any], place: Path) -> tuple[Step, ...]:
    def found(name: str) -> str:
        if not (path := _within(place, name)).exists():
            raise ValueError(name)
        return str(path)

    def step(stored: dict[str, Any]) -> Step:
        page, texts = page_from_json(stored["page"], None), {name: _text(stored[key]) for key, name in _TEXTS.items()}
        page = replace(page, view={key: value for key, value in page.view.items() if not _leads_out(value)})
        return Step(page=page.relocated(found, of_type(list, stored["files"])), **texts)  # type: ignore[arg-type]

    if len(of_type(list, stored["steps"])) > MOST_STEPS:
        raise _Refusal(f"It has {len(stored['steps']):,} steps, and a lecture holds {MOST_STEPS:,} at most.")
    if not stored["steps"]:
        raise _Refusal("It has no steps. Use another copy.")
    return tuple(map(step, stored["steps"]))


def _text(value: Any) -> str:
    if len(of_type(str, value)) > MOST_CHARACTERS:
        raise _Refusal(f"A caption has {len(value):,} characters, and may have {MOST_CHARACTERS:,} at most.")
    return str(value.encode(errors="replace").decode())


def _leads_out(value: object) -> bool:
    """Windows' rules for a path cover the others'."""
    return isinstance(value, str) and bool((path := PureWindowsPath(value)).anchor or ".." in path.parts)
