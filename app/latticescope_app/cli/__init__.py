"""The `latticescope` command. Only the commands that draw import Qt."""

import sys
from collections.abc import Sequence
from importlib import import_module

from latticescope_app.cli.arguments import COMMANDS, Parser, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, or else 1 for a failure and 2 for a bad command line, having printed one line on it."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    try:
        command = import_module(f"{__name__}.{name or 'window'}")
        parser = Parser(f"latticescope {name}".strip(), description=COMMANDS.get(name))
        command.declare(parser)
        return int(command.run(parser.parse_args(words)) or 0)
    except (ValueError, OSError, MemoryError) as error:
        print(f"latticescope: {' '.join(str(error).splitlines()) or 'Out of memory.'}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
