"""The `latticescope` command. Only the commands that draw import Qt."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from latticescope_app.cli import settings
from latticescope_app.cli.arguments import COMMANDS, Parser, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, or else 1 for a failure and 2 for a bad command line, having printed one line on it."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    try:
        command = import_module(f"{__name__}.{name or 'window'}")
        parser = Parser(f"latticescope {name}".strip(), description=COMMANDS.get(name))
        command.declare(parser)
        parser.add_device()
        if name:
            settings.declare(parser)
        with settings.blamed(parsed := settings.parse(name, command, parser, words)):
            return _run(command, parsed)
    except (ValueError, OSError, MemoryError) as error:
        print(f"latticescope: {' '.join(str(error).splitlines()) or 'Out of memory.'}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


def _run(command: ModuleType, arguments: Namespace) -> int:
    from latticescope.io import noticing
    from latticescope_app.document.placement import Placement, device_for, placing

    with placing(Placement(arguments.device, is_one_off=True)) as placement, noticing() as notices:
        if not getattr(arguments, "scheduler", None):
            device_for(0)  # refuse a GPU that is not there before any work
        status = command.run(arguments)
    for notice in notices:
        print(f"latticescope: {notice}", file=sys.stderr)
    if placement.note:
        print(f"latticescope: {placement.note}.", file=sys.stderr)
    return int(status or 0)
