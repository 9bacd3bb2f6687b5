"""The libraries that LatticeScope is compared with. `./run` keeps them in `.peers`, apart from the product."""

import importlib
import sys
import types
from pathlib import Path

FOLDER = Path(__file__).parent.parent / ".peers"


def load(name):
    """A peer's module, or None if it is not installed."""
    package = name.partition(".")[0]
    if not (FOLDER / package).is_dir():
        return None
    if str(FOLDER) not in sys.path:
        sys.path.append(str(FOLDER))
    if package == "probreg" and package not in sys.modules:
        # Its __init__ imports plotting and registration code that the lattice does not need.
        sys.modules[package] = types.ModuleType(package)
        sys.modules[package].__path__ = [str(FOLDER / package)]
    return importlib.import_module(name)
