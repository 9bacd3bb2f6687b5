import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

import latticescope as ls

ROOT = Path(__file__).parent.parent


def test_the_wheel_alone_draws_the_window(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    script = """if True:
        import sys
        sys.path.insert(0, "installed")
        from latticescope_app.cli import main
        assert main(["render", "filter", "out.png"]) == 0
        ours = [module for name, module in sys.modules.items() if name.startswith("latticescope")]
        print({"installed" in module.__file__ for module in ours})
    """
    environment = os.environ | {"LATTICESCOPE_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "{True}", done.stderr
    assert ls.read_image(tmp_path / "out.png")[400, 360].argmax() == 0  # the astronaut's orange suit
