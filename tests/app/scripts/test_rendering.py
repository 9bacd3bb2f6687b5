from pathlib import Path

from numpy.testing import assert_array_equal

import latticescope as ls
from latticescope_app.cli import main
from tests.app.scripts.copying import run


def test_render_writes_the_script_and_replaces_no_file(qapp, files):
    words = ["render", str(files["colour"]), "out.py", "--set=sigma_space=3"]
    assert main(words) == 0
    assert main(words) == 1
    script = run(Path("out.py").read_text(encoding="utf-8"))
    assert_array_equal(script.result, ls.bilateral(ls.read_image(files["colour"]), 3))
