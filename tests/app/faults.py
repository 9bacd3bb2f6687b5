"""Hear of what goes wrong in the window without stopping it."""

import logging
import sys
import traceback
import warnings
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from tests.app import markup


@contextmanager
def watching(report):
    """Exceptions on any thread, warnings, and names that reach the typesetter as markup."""
    handler, logger = logging.Handler(logging.ERROR), logging.getLogger()
    handler.emit = lambda record: report(handler.format(record))
    with ExitStack() as stack:
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        stack.enter_context(warnings.catch_warnings(action="error"))
        stack.enter_context(markup.watching_rich_text(report))
        stack.enter_context(
            patch.object(sys, "excepthook", lambda *it: report("".join(traceback.format_exception(*it))))
        )
        yield
