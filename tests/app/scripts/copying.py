"""Compute a page with no window, and run its script."""

import contextlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from latticescope.operators import Stages
from latticescope_app.document.page import Source
from latticescope_app.document.script import script_of
from latticescope_app.workspaces import workspaces
from tests.docs.pages import unlisted_imports

MOST_LINES = 70
AWKWARD = "a \"b\" 'c' \\ $d {e} σ #"  # for the names of files and classes


class Case:
    """One input in one workspace. `run` changes its first page, computes that, and runs the page's script."""

    def __init__(self, workspace, source, columns=(), **attachments):
        self.workspace, self.stages = workspaces()[workspace], Stages()
        source = replace(Source.of_file(source), columns=columns) if isinstance(source, Path) else Source(source)
        self.given = self.workspace.load(source)
        self.page = self.workspace.new_page(self.given, None)
        for role, path in attachments.items():
            self.page = self.workspace.attach(self.page, self.given, role, Source.of_file(path), self.stages)

    def changed(self, **changes):
        """Of parameters, and of entries of the view."""
        parameters = {key: changes.pop(key, each) for key, each in self.page.parameters.items()}
        assert changes.keys() <= self.page.view.keys()
        page = replace(self.page, parameters=parameters, view={**self.page.view, **changes})
        return self.workspace.reopened(page, self.given)

    def text(self, **changes):
        return script_of(self.workspace, self.changed(**changes), self.given, self.stages)

    def run(self, **changes):
        """The workspace's outcome, and the script's variables."""
        page = self.changed(**changes)
        outcome = self.workspace.compute(page, self.given, self.stages)
        return outcome, run(script_of(self.workspace, page, self.given, self.stages, outcome))

    def explain(self, outcome):
        return self.workspace.explain(outcome, self.given, outcome.page.probe, self.stages)


def run(text):
    """In a new folder. It must be short, and import nothing of ours that the library's page does not list."""
    print(text)
    assert sum(not line.startswith("    ") for line in text.splitlines()) <= MOST_LINES
    assert "latticescope_app" not in text and not unlisted_imports(text)
    names = {}
    os.chdir(tempfile.mkdtemp(dir=Path.cwd()))
    with contextlib.ExitStack() as cleaning:
        exec(compile(text, "script.py", "exec"), names)
        if "home" in names:
            cleaning.enter_context(names["home"])
    return SimpleNamespace(**names, text=text)
