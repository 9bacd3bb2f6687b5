"""Keep the BLAS to the calling thread. For many small systems its own threads cost far more than they save."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_counting = Lock()
_limits: list[Any] = []  # the setting is the whole process's, so only the last user to leave may restore it


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded() -> Iterator[None]:
    with _counting:
        _limits.append(_controller().limit(limits=1))
    try:
        yield
    finally:
        with _counting:
            _limits.pop().restore_original_limits()
