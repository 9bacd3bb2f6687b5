import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import latticescope as ls
from latticescope.io import PHOTOS
from latticescope.tuning.cluster import crew
from tests.tuning.clusters import real_cluster

pytest.importorskip("distributed")

COUNT = 60


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.png")}


def started(line):
    command = [sys.executable, "-m", "latticescope_app", *line.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def hear(process, count):
    for _ in range(count):
        assert "] written" in (line := process.stdout.readline()), line + process.stdout.read()


def test_a_real_cluster_gives_the_local_results_through_the_death_of_a_worker_and_of_the_coordinator(run):
    Path("many").mkdir()
    for number in range(COUNT):
        ls.write_image(f"many/{number:02}.png", np.roll(PHOTOS["chelsea"](), 5 * number, 1)[:160, :200])
    assert run("filter many local")[0] == 0
    with real_cluster() as cluster:
        with started(f"filter many first --scheduler {cluster.address}") as coordinator:
            hear(coordinator, 10)
            coordinator.kill()
        done = contents("first")
        assert 10 <= len(done) < COUNT
        assert done.items() <= contents("local").items()
        with started(f"filter many first --scheduler {cluster.address}") as coordinator:
            said = [line for line, _ in zip(coordinator.stdout, range(len(done) + 10), strict=False)]
            cluster.kill_worker()
            assert len(contents("first")) < COUNT
            said += coordinator.stdout
        assert said[-1] == f"{COUNT - len(done)} written, {len(done)} up to date, 0 failed.\n"
        assert coordinator.returncode == 0
        assert contents("first") == contents("local")
        assert not list(Path("first").glob(".*/staging*"))
        with started(f"filter many second --scheduler {cluster.address}") as coordinator:
            hear(coordinator, 2)
            cluster.scheduler.kill()
            assert "The scheduler has gone" in coordinator.communicate(timeout=60)[0].splitlines()[-1]
        assert coordinator.returncode == 1


def test_local_workers_listen_only_on_loopback_and_give_the_local_results(run):
    Path("in/bad.png").write_text("no")
    line = "filter in {} --sigma-space 3"
    with started(line.format("spread --workers 2")) as coordinator:
        first = coordinator.stdout.readline()
        family = [parent := psutil.Process(coordinator.pid), *parent.children(recursive=True)]
        hosts = {each.laddr.ip for member in family for each in member.net_connections() if each.status == "LISTEN"}
        said = first + coordinator.stdout.read()
    assert hosts == {"127.0.0.1"}
    assert (coordinator.returncode, said.splitlines()[-1]) == run(line.format("local"))[:2]
    assert len(said.splitlines()) == 7, said
    assert contents("spread") == contents("local") != {}
    assert not psutil.wait_procs(family[1:], 10)[1]


def test_with_no_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setattr("latticescope.tuning.cluster.find_spec", lambda name: None)
    with pytest.raises(OSError, match=r"latticescope\[cluster\]"), crew(workers=2):
        pass
