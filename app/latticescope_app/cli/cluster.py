"""`--scheduler` and `--workers`, for the commands that have many items to do."""

from argparse import ArgumentTypeError, _ArgumentGroup

from latticescope.tuning.cluster import MOST_WORKERS
from latticescope_app.cli.arguments import Parser


def declare(parser: "Parser | _ArgumentGroup") -> None:
    """Pass both to `latticescope.tuning.cluster.crew`."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", metavar="N", type=_count, help="share the items among so many Dask workers on this machine")
    add(
        "--scheduler",
        metavar="ADDRESS",
        type=str.strip,
        help="share the items among the workers of a Dask scheduler, such as tcp://host:8786. "
        "They must see the same files at the same paths, on a network that you trust.",
    )


def _count(text: str) -> int:
    if not (text.strip().isdecimal() and 1 <= int(text) <= MOST_WORKERS):
        raise ArgumentTypeError(f"it must be a whole number from 1 to {MOST_WORKERS}, not {text!r}")
    return int(text)
