"""`python -m tests.app.odd_views [WORKSPACE...]`: show each topic with a view whose free entries were edited by hand.

Each entry that has no list of options gets the same odd value. The window must draw it, or say why it cannot.
"""

import re
import sys
import tempfile
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path

from latticescope_app.shell.application import application
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces import workspaces
from tests.app import driver
from tests.app.faults import watching

ODD = [(0, ""), (-7, "x"), (2.5, "1=x -1: 7:7 ²"), (900_000_000, "9" * 30 + "=1"), (-9e8, "1:eA== 9"), (1e-300, "\0")]
_TOPICS = "topic", "show"


def odd_like(default, number, text):
    if isinstance(default, list):
        return [odd_like(each, number, text) for each in default]
    return text if isinstance(default, str) else number


def pages_of(workspace, page):
    """One for each topic or mode."""
    if workspace.name == "cloud":  # whose topics are a network's
        yield from (page, replace(page, parameters={**page.parameters, "task": 1}))
        page = replace(page, parameters={**page.parameters, "network": 1})
    key = next((each for each in _TOPICS if each in workspace.choices), "")
    for topic in workspace.choices.get(key, [None]):
        yield replace(page, view={**page.view, key: topic})


def show(window, page, number, text):
    session = window.session
    workspace = session.workspace
    free = {key: each for key, each in workspace.default_view.items() if key not in workspace.choices}
    view = {**page.view, **{key: odd_like(each, number, text) for key, each in free.items()}}
    opened = workspace.reopened(replace(page, view=view, probe=1), session.shown.given)
    session.history.set(session.document.with_page(workspace.name, opened))
    settle(window)
    driver.move(canvas := window.desk.panel.canvas, canvas.rect().center())
    window.grab()
    window.banner.hide()


def _keep(faults, values, fault):
    """One for each place in the code."""
    faults.setdefault([fault, *re.findall(r'File ".*", line \d+', fault)][-1], (values, fault.splitlines()[-6:]))


def faults_in(window, name, odd=ODD):
    faults = {}
    window.session.switch_to(name)
    settle(window)
    for page in pages_of(workspaces()[name], window.session.page):
        for values in odd:
            with watching(report := partial(_keep, faults, values)):
                try:
                    show(window, page, *values)
                except Exception:
                    report(traceback.format_exc())
    return faults


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        application()
        window, count = driver.open_window(Path(scratch)), 0
        for name in sys.argv[1:] or workspaces():
            for values, lines in faults_in(window, name).values():
                print(f"{name} {values}", *lines, sep="\n    ", flush=True)
                count += 1
            print(f"{name}: {count} faults so far", flush=True)
        window.session.close()
        sys.exit(count)
