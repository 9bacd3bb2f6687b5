import gc
import platform

import numpy as np
import pytest

from latticescope.operators import Stages
from latticescope_app.workspaces import workspaces
from tests.app import memory
from tests.app.enclosure import enclosed_in
from tests.app.monkey import Monkey


def test_a_random_user_meets_no_fault_in_any_workspace(window, tmp_path):
    monkey = Monkey(window, tmp_path, seed=0)
    for _ in workspaces():
        monkey.run(25)
        monkey.change_tab()
    window.banner.hide()
    assert monkey.faults == {}
    assert monkey.counts.keys() == workspaces().keys()


def test_the_random_user_cannot_write_outside_its_folder(tmp_path):
    (folder := tmp_path / "own").mkdir()
    with enclosed_in(folder, (reports := []).append):
        (folder / "a").write_text("kept")
        for write in (tmp_path / "b").touch, (tmp_path / "c").mkdir, lambda: (folder / "a").rename("../a"):
            with pytest.raises(PermissionError):
                write()
    assert len(reports) == 3
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it asks glibc's allocator")
def test_memory_that_is_kept_is_growth_unless_the_stages_count_it(monkeypatch):
    def readings(keep):
        stages = Stages()
        return [(keep(stages, size), memory.reading_of([stages]))[1] for size in range(20 << 17, (20 << 17) + 4)]

    monkeypatch.setattr(gc, "collect", int)  # which is slow among so many tests' objects
    kept = []
    assert memory.has_grown(readings(lambda _, size: kept.append(np.ones(size))))
    assert not memory.has_grown(readings(lambda stages, size: stages.run(np.ones, size)))
