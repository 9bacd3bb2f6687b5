import pkgutil
import subprocess
import sys
from importlib import import_module

import latticescope as ls
from latticescope_app.cli.arguments import COMMANDS
from tests.docs.pages import EXAMPLES, INDEX, unlisted_imports

HEAVY = [
    *("numba", "cupy", "PySide6", "vispy", "pyqtgraph", "matplotlib", "torch", "optuna", "dask", "pandas"),
    *("sklearn", "skimage", "open3d", "laspy", "imagecodecs"),
    *("scipy.linalg", "scipy.ndimage", "scipy.sparse", "scipy.spatial", "scipy.special"),
]


def test_the_index_has_every_name_that_a_package_exports():
    packages = ["latticescope", *(each.name for each in pkgutil.iter_modules(ls.__path__, "latticescope."))]
    exported = {name: set(getattr(import_module(name), "__all__", ())) for name in packages}
    assert not {name: missing for name, each in exported.items() if (missing := each - INDEX.get(name, set()))}


def test_it_has_every_name_that_an_example_imports():
    assert not [name for each in EXAMPLES if each.page != "contributing.md" for name in unlisted_imports(each.code)]


def test_every_name_in_it_exists():
    for module in INDEX.keys() - {"latticescope", "latticescope.torch"}:  # whose layers may be missing PyTorch
        exec(f"from {module} import {', '.join(INDEX[module])}", found := {})
        assert found.keys() >= INDEX[module]


def test_importing_it_and_asking_for_help_load_no_heavy_library():
    script = f"""if True:
        import contextlib, io, sys
        import latticescope
        print("import", *(each for each in ["numpy", *{HEAVY}] if each in sys.modules))
        from latticescope_app.cli import main
        for command in [[], *zip({list(COMMANDS)})]:
            with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()) as said:
                main([*command, "--help"])
            print(said.getvalue().split()[0], *command, *(each for each in {HEAVY} if each in sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["import", "usage:", *(f"usage: {each}" for each in COMMANDS)], done.stderr
