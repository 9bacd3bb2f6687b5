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
