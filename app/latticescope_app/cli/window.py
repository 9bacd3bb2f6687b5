"""`latticescope [FILE...]`: the window."""

from argparse import Namespace, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path

from latticescope_app.cli.arguments import COMMANDS, Parser, UsageError
from latticescope_app.cli.display import has_display


def declare(parser: Parser) -> None:
    parser.description = "Filter photos and segment point clouds live, and see how. With no command, opens the window."
    parser.epilog = "commands:\n" + "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.add_argument(
        "files", metavar="FILE", nargs="*", type=Path, help="an image, a cloud, a .lscope document or a lecture"
    )
    parser.add_argument("--lesson", metavar="NAME", help="play a built-in lesson, or a .toml file like theirs")
    parser.add_argument("--version", action="version", version=f"latticescope {version('latticescope')}")


def run(arguments: Namespace) -> int:
    for path in arguments.files:
        if str(path) in COMMANDS and not path.exists():
            raise UsageError(f"Put the command first: latticescope {path} …")
        if not path.exists():
            raise OSError(f"There is no file {path}, and no such command. The commands are {', '.join(COMMANDS)}.")
    files = arguments.files
    if arguments.lesson is not None:
        from latticescope_app.document.lessons import lesson_path, load_lesson

        files = [*files, lesson_path(arguments.lesson)]
        load_lesson(files[-1])  # to refuse it here
    if not has_display():
        raise OSError(
            "There is no display for the window. To draw it to a file: latticescope render filter picture.png"
        )
    from latticescope_app.shell.application import run_window

    return run_window(files)
