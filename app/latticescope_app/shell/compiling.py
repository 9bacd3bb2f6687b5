"""The first start compiles each workspace's kernels in a process of its own, which leaves the window free.

Those of the workspaces that are aside follow one at a time, unless the user gets there first.
One more process does the same for a GPU, and measures it. Until it has, `auto` keeps to the CPU.
"""

import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread

from latticescope.backend.cache import cache_folder
from latticescope.backend.linker import KERNELS
from latticescope.operators import report
from latticescope_app.document.placement import Placement, placing
from latticescope_app.document.speeds import may_have_gpu, measure_speeds, stored_speeds
from latticescope_app.workspaces import workspaces

_POLL_SECONDS = 0.05
_GPU = "cuda"


class Compilation:
    def __init__(self, names: Iterable[str]) -> None:
        """A process that fails says nothing: its kernels then compile, or fail visibly, when they are used."""
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._starting, self._has_stopped = Lock(), False
        for name in names:
            if not workspaces()[name].is_aside:
                self._start(name)
        if may_have_gpu():
            self._start(_GPU)

    def _start(self, name: str) -> None:
        with self._starting:
            if not self._has_stopped and name not in self._processes and not _receipt(name).exists():
                command = [sys.executable, "-P", "-m", __name__, name]
                self._processes[name] = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def work_ahead(self) -> None:
        """Compile the rest, each once the processes before it have ended."""

        def work() -> None:
            for name in workspaces():
                for process in [each for key, each in list(self._processes.items()) if key != _GPU]:
                    process.wait()
                self._start(name)

        Thread(target=work, name="compiling", daemon=True).start()

    def wait_for(self, name: str) -> None:
        """On a worker, with progress."""
        self._start(name)
        while name in self._processes and self._processes[name].poll() is None:
            compiled = sum(1 for _ in cache_folder().glob("*/*.nbi"))
            report("Compiling for this computer, on the first start only", min(compiled / len(KERNELS), 1))
            time.sleep(_POLL_SECONDS)

    def stop(self) -> None:
        with self._starting:
            self._has_stopped = True
        for process in self._processes.values():
            process.terminate()
            process.wait()


def _receipt(name: str) -> Path:
    return cache_folder() / f"{name}.compiled"


def rehearse(name: str) -> None:
    if name == _GPU:
        if stored_speeds() is None:
            measure_speeds()
        with placing(Placement(_GPU)):
            for workspace in workspaces().values():
                workspace.rehearse()
    else:
        workspaces()[name].rehearse()
    with suppress(OSError):
        _receipt(name).touch()


if __name__ == "__main__":
    rehearse(sys.argv[1])
