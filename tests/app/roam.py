"""`python -m tests.app.roam COUNT [SEED]`: a long run of the random user, with a verdict on memory."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from PySide6.QtWidgets import QApplication

import latticescope
import latticescope_app
from latticescope_app.shell.application import application
from latticescope_app.workspaces import workspaces
from tests.app import driver, memory
from tests.app.monkey import Monkey

_WARMING_ACTIONS = 2000  # by which most panels are built and most caches full
_NOT_IN_THE_WINDOW = ("latticescope.torch", "latticescope.backend", "latticescope_app.__main__")


def load_all_code():
    """Or the first use of a rare feature, late in the run, would load a library and pass for growth."""
    for package in latticescope, latticescope_app:
        for each in walk_packages(package.__path__, f"{package.__name__}."):
            if not each.name.startswith(_NOT_IN_THE_WINDOW):
                import_module(each.name)
    for workspace in workspaces().values():
        workspace.rehearse()


def roam(folder, count, seed, caches):
    """Returns how many faults it met, counting growth in memory as one."""
    application()
    load_all_code()
    window = driver.open_window(folder)
    monkey, readings, step = Monkey(window, folder, seed), [], max(count // 20, 1)
    for done in range(step, count + 1, step):
        monkey.run(step)
        monkey.tidy()
        readings.append(memory.reading_of(caches))
        sizes = ", ".join(f"{size:,} MB {name}" for name, size in readings[-1]._asdict().items())
        counts = f"{len(QApplication.allWidgets()):,} widgets, {len(sys.modules):,} modules"
        print(f"{done:,} actions, {len(monkey.faults)} faults, {sizes}, {counts}", flush=True)
    window.session.close()
    print(f"Actions: {dict(monkey.counts)}\nDialogs: {dict(monkey.dialogs)}")
    if count < _WARMING_ACTIONS * 2:
        print("Too few actions to judge memory")
        return len(monkey.faults)
    print(f"Memory {'GREW' if memory.has_grown(readings) else 'is steady'}, in MB: {memory.growth_of(readings)}")
    return len(monkey.faults) + memory.has_grown(readings)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, memory.small_caches() as caches:
        sys.exit(roam(Path(scratch), int(sys.argv[1]), int([*sys.argv, 0][2]), caches))
