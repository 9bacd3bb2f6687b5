"""What a user should know of a write that succeeded."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_heard: ContextVar[list[str] | None] = ContextVar("notices", default=None)


@contextmanager
def noticing() -> Iterator[list[str]]:
    """Gather the block's notices, which would otherwise be logged as warnings."""
    notices: list[str] = []
    token = _heard.set(notices)
    try:
        yield notices
    finally:
        _heard.reset(token)


def notify(sentence: str) -> None:
    if (notices := _heard.get()) is None:
        logging.getLogger("latticescope").warning(sentence)
    else:
        notices.append(sentence)
