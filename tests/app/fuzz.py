"""`python -m tests.app.fuzz SECONDS [SEED]`: open damaged documents, and keep those that are handled badly.

A document must be refused in one line, or else open and survive being saved again, within a second.
"""

import json
import random
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from functools import cache
from itertools import count
from pathlib import Path

from latticescope_app.document.files import load_document, save_document
from latticescope_app.shell.reopening import reopen

SAVED = Path(__file__).with_name("saved")
VALUES = [
    None, True, 0, -1, 1, 2, 0.5, 2**31, 2**63, 10**400, 1e308, float("nan"), float("-inf"), "", "town", "1", "\0",
    "\ud800", "a" * 5000, ".", "..", "inputs", "inputs/photo.png", "inputs/points.txt", [], [[]], [0, 0], ["x"],
    [None], {}, {"sample": "coffee"}, {"path": 1}, json.loads("[" * 300 + "]" * 300),
]  # fmt: skip


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def damaged(content, chance):
    """Mostly as sound JSON, which gets further."""
    if chance.random() < 0.15:
        start = chance.randrange(len(content))
        return content[:start] + chance.randbytes(chance.randrange(3)) + content[start + chance.choice([0, 1, 9999]) :]
    stored = json.loads(content)
    places = list(places_in(stored))
    texts = [json.dumps(owner[key]) for owner, key in chance.sample(places, 9)]
    for owner, key in chance.sample(places, chance.choice([1, 1, 2, 4])):
        value = json.loads(chance.choice(texts)) if chance.random() < 0.25 else chance.choice(VALUES)
        if isinstance(owner, dict) and chance.random() < 0.2:
            owner[chance.choice([*owner, "", "filter", "truth", "columns", "attachments", "origin"])] = owner.pop(
                key, 0
            )
        else:
            owner[key] = value
    return json.dumps(stored).encode()


@cache
def read_sample(workspace, source):
    return workspace.load(source)


def read(workspace, source):
    return read_sample(workspace, source) if source.sample else workspace.load(source)


def work_in(document):
    return {name: (page.parameters, page.classes, page.strokes, page.probe) for name, page in document.pages.items()}


def check(path):
    """Returns whether it opened."""
    try:
        document = reopen(path, read).document
    except OSError as error:
        assert str(error).startswith("Cannot open") and "\n" not in str(error)
        return False
    save_document(path.with_name("again.lscope"), document, overwrite=True)
    assert work_in(load_document(path.with_name("again.lscope"))) == work_in(document)
    return True


def trials(folder, seed):
    """Yields for each document whether it opened, or else what went wrong."""
    shutil.copytree(SAVED / "version-1-with-files", folder, dirs_exist_ok=True)
    chance, path = random.Random(seed), folder / "trying.lscope"
    originals = [each.read_bytes() for each in sorted(SAVED.rglob("*.lscope"))]
    for content in originals:  # which loads the samples and the libraries
        path.write_bytes(content)
        assert check(path)
    for number in count():
        path.write_bytes(damaged(chance.choice(originals), chance))
        began = time.thread_time()
        try:
            with warnings.catch_warnings(action="error"):
                verdict = check(path)
            assert time.thread_time() - began < 1, "It took over a second"
        except Exception:
            verdict = f"{shutil.copy(path, folder / f'finding-{number}.lscope')}\n{traceback.format_exc(-2)}"
        yield verdict


if __name__ == "__main__":
    opened = 0
    for done, verdict in enumerate(trials(Path(tempfile.mkdtemp()), int([*sys.argv, 0][2])), 1):
        opened += verdict is True
        if isinstance(verdict, str):
            print(verdict, flush=True)
        if time.process_time() > float(sys.argv[1]):
            sys.exit(print(f"{done:,} documents, of which {opened:,} opened"))
