"""`latticescope render`."""

import re
from argparse import Namespace
from functools import partial
from pathlib import Path

from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.display import has_display, run_on_virtual_display

TAKES_ANY_SETTING = True
_SIDES = range(480, 8193)


def declare(parser: Parser) -> None:
    parser.add_argument(
        "what",
        metavar="WHAT",
        help="a workspace, as its tab in lower case, or a .lscope document, an image or a cloud",
    )
    parser.add_output("a PNG")
    parser.add_argument("--size", metavar="WxH", default="1280x720", help="in pixels. Default 1280x720.")
    parser.add_argument("--theme", choices=("dark", "light"), default="dark")
    parser.add_argument("--input", metavar="NAME", help="a sample or a file for the workspace to show")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a parameter, an entry of the view or the probe, as in sigma_space=4. May be repeated.",
    )


def run(arguments: Namespace) -> int:
    if arguments.other_settings:
        from latticescope_app.cli.overrides import as_overrides

        arguments.set = [*as_overrides(arguments.other_settings), *arguments.set]
    size = re.fullmatch(r"(\d+)\s*[xX×]\s*(\d+)", arguments.size)
    if not size or not all(int(side) in _SIDES for side in size.groups()):
        raise UsageError(
            f"--size must be like 1280x720, each from {_SIDES[0]} to {_SIDES[-1]}, not {arguments.size!r}."
        )
    if arguments.output.suffix.lower() != ".png":
        raise UsageError(f"Cannot write {arguments.output}: render makes PNG. End the name with .png.")
    if not has_display():
        flags = ["--size", arguments.size, "--theme", arguments.theme, *["--overwrite"] * arguments.overwrite]
        flags += [f"--device={arguments.device}", *(f"--set={setting}" for setting in arguments.set)]
        flags += [f"--input={arguments.input}"] * bool(arguments.input)
        return run_on_virtual_display(
            ["-m", "latticescope_app", "render", *flags, "--", arguments.what, str(arguments.output)]
        )
    _render(arguments, int(size[1]), int(size[2]))
    return 0


def _render(arguments: Namespace, width: int, height: int) -> None:
    from latticescope import io
    from latticescope_app.cli.overrides import overridden, split_settings
    from latticescope_app.shell.application import application
    from latticescope_app.workspaces import workspaces

    change = partial(overridden, split_settings(arguments.set))
    io.check_writable(arguments.output, arguments.overwrite)
    if arguments.what not in workspaces() and not Path(arguments.what).exists():
        raise OSError(
            f"There is no file {arguments.what}, and no such workspace. The workspaces are {', '.join(workspaces())}."
        )
    application()
    from latticescope_app.cli.progress import progress_bar
    from latticescope_app.shell.snapshot import snapshot

    with progress_bar("Rendering"):
        picture = snapshot(arguments.what, width, height, arguments.theme, source=arguments.input, change=change)
        io.write_image(arguments.output, picture, overwrite=arguments.overwrite)
