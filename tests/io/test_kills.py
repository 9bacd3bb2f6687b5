import os
import subprocess
import sys

import pytest

# Each child saves over one file without end, by turns in two versions, until it is killed.
SCRIPT = """if True:
    import os, random, signal, sys, time, numpy as np, latticescope as ls
    from pathlib import Path
    from latticescope_app.document.files import save_document
    from latticescope_app.document.page import Document, Page, Source

    def save(path, version):
        rng = np.random.default_rng(version)
        if path.suffix == ".lscope":
            page = Page(Source(sample="town"), view={"numbers": rng.random(5000).tolist()})
            save_document(path, Document("cloud", {"cloud": page}), overwrite=True)
        elif path.stem == "photo":
            ls.write_image(path, rng.integers(0, 256, (200, 200, 3), np.uint8), overwrite=True)
        elif path.stem == "labels":
            ls.write_labels(path, rng.integers(0, 9, (300, 300)), overwrite=True)
        else:
            ls.write_cloud(path, ls.Cloud(rng.random((5000, 3))), overwrite=True)

    def content(path):
        return ls.read_cloud(path).xyz.tobytes() if path.stem == "scan" else path.read_bytes()

    folder, chance, intact = Path(sys.argv[1]), random.Random(0), 0
    names = "a.lscope photo.png photo.jpg photo.tif labels.npy scan.las scan.ply scan.pcd scan.csv scan.npz"
    for path in (folder / name for name in names.split()):
        wholes = [(save(path, version), content(path))[1] for version in (0, 1)]
        for _ in range(10):
            if not (child := os.fork()):
                try:
                    while True:
                        save(path, 0), save(path, 1)
                finally:
                    os._exit(1)
            # Until it is stopped with a save under way.
            while True:
                time.sleep(chance.uniform(0, 0.01))
                os.kill(child, signal.SIGSTOP)
                assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
                if partial := list(folder.glob(".partial-*")):
                    break
                os.kill(child, signal.SIGCONT)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            partial[0].unlink()
            intact += content(path) in wholes
    print(intact)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="starting 100 processes without fork takes minutes")
def test_a_hundred_kills_during_saves_lose_nothing(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True, timeout=300)
    assert done.stdout.split() == ["100"], done.stderr
