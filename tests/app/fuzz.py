"""`python -m tests.app.fuzz SECONDS [SEED]`: open damaged documents, and keep those that are handled badly.

A document must be refused in one line, or else open and survive being saved again, within a second.
"""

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
from tests.io import damage

SAVED = Path(__file__).with_name("saved")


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
        path.write_bytes(damage.in_json(chance.choice(originals), chance))
        yield verdict_on(path, number, check)


def verdict_on(path, number, check):
    """What `check` returns, or else where a copy of the file is kept and what went wrong."""
    began = time.thread_time()
    try:
        with warnings.catch_warnings(action="error"):
            verdict = check(path)
        assert time.thread_time() - began < 1, "It took over a second"
    except Exception:
        return f"{shutil.copy(path, path.with_stem(f'finding-{number}'))}\n{traceback.format_exc(-2)}"
    return verdict


def main(trials, what, seconds, seed="0"):
    opened = 0
    for done, verdict in enumerate(trials(Path(tempfile.mkdtemp()), int(seed)), 1):
        opened += verdict is True
        if isinstance(verdict, str):
            print(verdict, flush=True)
        if time.process_time() > float(seconds):
            sys.exit(print(f"{done:,} {what}, of which {opened:,} opened"))


if __name__ == "__main__":
    main(trials, "documents", *sys.argv[1:])
