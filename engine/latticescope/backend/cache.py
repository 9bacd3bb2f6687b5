"""Where compiled kernels are kept between runs."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numba
import platformdirs

_ENGINE = Path(__file__).parent.parent


@cache
def cache_folder() -> Path:
    """A folder named after the kernels' sources, since Numba misses edits to a formula in another file."""
    digest = hashlib.sha256(f"{numba.__version__} {_ENGINE}".encode())
    for path in sorted(_ENGINE.rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "backend" or b"@formula" in source or b"@kernel" in source:
            digest.update(source)
    root = os.environ.get("LATTICESCOPE_CACHE") or platformdirs.user_cache_dir("latticescope", appauthor=False)
    return Path(root, "kernels", digest.hexdigest()[:16])
