"""`python -m tests.app.teaching.fuzz SECONDS [SEED]`: open damaged lectures, and keep those that are handled badly.

A lecture must be refused in one line, or else open, name only its own files and survive being saved again. Either way
nothing is written outside its place, and it takes under a second.
"""

import io
import random
import shutil
import sys
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from latticescope_app.document.lectures import INDEX, open_lecture, save_lecture
from latticescope_app.workspaces import workspaces
from tests.app.fuzz import SAVED, main, read, verdict_on
from tests.io import damage

ORIGINAL = SAVED / "version-1.lslecture"
NAMES = [
    "../up", "../../up", "data/../../up", "data\\..\\..\\up", "data", "data/", "data//a", "data/./a", "data/a/", "a",
    "C:up", "data/C:up", "data/nul", "data/.. ", "data/a.study", "data/" + "a" * 300, "data/" + "a/" * 1200 + "a",
    "data/é", INDEX, f"{INDEX}/a",
]  # fmt: skip
METHODS = [*[zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED] * 20, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=lambda: zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content, method())
    return buffer.getvalue()


def spoiled(content, chance):
    """Half the time near the end, where a zip lists its members."""
    start = chance.randrange(max(len(content) - chance.choice([600, len(content)]), 0), len(content))
    noise = chance.choice([chance.randbytes(chance.randrange(1, 5)), b"\xff" * 4, b"\0" * 2])
    return content[:start] + noise + content[start + chance.choice([len(noise)] * 8 + [0, 10**9]) :]


def damaged_lecture(members, chance):
    members, kind = dict(members), chance.random()
    name = chance.choice(list(members))
    if kind < 0.55:
        members[INDEX] = damage.in_json(members[INDEX], chance)
    elif kind < 0.65:
        members[name] = spoiled(members[name], chance)
    elif kind < 0.8:
        other = chance.choice([*NAMES, f"{name}/a", name.upper(), name.rpartition("/")[0] or "b"])
        members[other] = members.pop(name) if chance.random() < 0.3 else b"more"
    whole = zipped(members, lambda: chance.choice(METHODS))
    return spoiled(whole, chance) if kind >= 0.8 else whole


def words_and_work(steps):
    return [(each.title, each.text, each.to_try, each.page.classes, each.page.strokes) for each in steps]


def check(path, folder):
    """Returns whether it opened. `folder` does not exist yet."""
    (place := folder / "a/b/place").mkdir(parents=True)
    steps = ()
    try:
        steps = open_lecture(path, place).steps
    except OSError as error:
        assert str(error).startswith("Cannot open") and "\n" not in str(error)
    assert [len(list(each.iterdir())) for each in (folder, folder / "a", folder / "a/b")] == [1, 1, 1]
    for step in steps:
        assert all(Path(each).resolve().is_relative_to(place.resolve()) for each in step.page.paths)
        if workspace := workspaces().get(step.workspace):
            with suppress(OSError, ValueError):  # which the window shows as a message
                step.page_in(workspace, read(workspace, step.source_in(workspace)))
    if steps:
        save_lecture(folder / "again.lslecture", steps, place)
        (other := folder / "other").mkdir()
        assert words_and_work(open_lecture(folder / "again.lslecture", other).steps) == words_and_work(steps)
    return bool(steps)


def trials(folder, seed):
    """Yields for each lecture whether it opened, or else what went wrong."""
    chance, path, members = random.Random(seed), folder / "trying.lslecture", members_of(ORIGINAL)
    assert check(ORIGINAL, folder / "room")  # which loads the samples and the libraries
    for number in count():
        shutil.rmtree(folder / "room")
        path.write_bytes(damaged_lecture(members, chance))
        yield verdict_on(path, number, lambda path: check(path, folder / "room"))


if __name__ == "__main__":
    main(trials, "lectures", *sys.argv[1:])
