"""Where compiled kernels are kept between runs."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock

import platformdirs

_ENGINE = Path(__file__).parent.parent
_redirecting = Lock()


@cache
def cache_folder() -> Path:
    """A folder named after the kernels' sources, since Numba misses edits to a formula in another file."""
    import numba

    digest = hashlib.sha256(f"{numba.__version__} {_ENGINE}".encode())
    for path in sorted(_ENGINE.rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "backend" or b"@formula" in source or b"@kernel" in source:
            digest.update(source)
    root = os.environ.get("LATTICESCOPE_CACHE") or platformdirs.user_cache_dir("latticescope", appauthor=False)
    return Path(root, "kernels", digest.hexdigest()[:16])


@contextmanager
def caching() -> Iterator[None]:
    """Decorate a kernel inside this. Numba reads its folder from a global setting, which its other users share."""
    import numba

    with _redirecting:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            yield
        finally:
            numba.config.CACHE_DIR = usual
