"""A real Dask scheduler and its workers, each a process that listens on loopback only."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return found


def _dask(*words):
    command, quiet = [sys.executable, "-m", "dask", *words, *_LOOPBACK], subprocess.DEVNULL
    return subprocess.Popen(command, stdout=quiet, stderr=quiet)


@dataclass
class Cluster:
    scheduler: subprocess.Popen
    folder: Path
    workers: list = field(default_factory=list)

    @property
    def address(self):
        def written():
            try:
                return json.loads((self.folder / "scheduler.json").read_text())["address"]
            except (OSError, ValueError):
                return None

        return wait_until(written)

    def add_worker(self):
        flags = ["--nthreads", "1", "--no-nanny", "--local-directory", str(self.folder)]
        self.workers.append(_dask("worker", self.address, *flags))

    def kill_worker(self):
        _kill(self.workers.pop())

    def wait_for_workers(self):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.workers), timeout=120)


def _kill(process):
    process.kill()
    process.wait()


@contextmanager
def real_cluster(workers=2):
    with tempfile.TemporaryDirectory() as folder:
        scheduler = _dask("scheduler", "--port", "0", "--scheduler-file", str(Path(folder, "scheduler.json")))
        cluster = Cluster(scheduler, Path(folder))
        try:
            for _ in range(workers):
                cluster.add_worker()
            cluster.wait_for_workers()
            yield cluster
        finally:
            for process in *cluster.workers, scheduler:
                _kill(process)
