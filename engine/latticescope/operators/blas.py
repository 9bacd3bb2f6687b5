"""Small dense algebra between kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)
_limiting = Lock()  # the limit is the whole process's


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads spin for a while after any work, which halves the speed of the kernels that follow."""
    with _limiting, _libraries().limit(limits=1, user_api="blas"):
        yield
