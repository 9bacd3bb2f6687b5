from queue import Queue
from threading import Event
from types import SimpleNamespace

from latticescope_app.shell import compiling
from latticescope_app.workspaces import workspaces


def test_workspaces_that_are_aside_compile_afterwards_and_one_at_a_time(monkeypatch, tmp_path):
    started = Queue()

    def launch(command, **_):
        ended = Event()
        started.put((command[-1], ended))
        return SimpleNamespace(wait=ended.wait, terminate=ended.set)

    monkeypatch.setattr(compiling, "subprocess", SimpleNamespace(Popen=launch, DEVNULL=None))
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compiling, "may_have_gpu", lambda: False)
    compilation = compiling.Compilation(workspaces())
    compilation.work_ahead()
    batches = [["filter", "cloud"], *([name] for name, each in workspaces().items() if each.is_aside)]
    for names in batches:
        running = dict(started.get(timeout=10) for _ in names)
        assert (list(running), started.qsize()) == (names, 0)
        for ended in running.values():
            ended.set()
    compilation.stop()
