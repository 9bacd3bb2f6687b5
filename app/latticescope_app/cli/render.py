"""`latticescope render`: its arguments, which are checked before a display is looked for."""

import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable

from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.display import has_display, run_on_virtual_display
from latticescope_app.shell.export.formats import CLIPS, FIGURES, RATE, SECONDS, SIDES, VIEWS, check_format, check_size

TAKES_ANY_SETTING = True
SCRIPT = ".py"
_FOR_CLIPS = "sweep", "seconds", "fps"
_PASSED_ON = "view", "size", "scale", "theme", "input", "step", "device", *_FOR_CLIPS


def declare(parser: Parser) -> None:
    parser.add_argument(
        "what",
        metavar="WHAT",
        help="a workspace, as its tab in lower case, a lesson, or a document, a lecture, an image or a cloud",
    )
    parser.add_output("a figure (.png, .svg, .pdf), a clip (.gif, .mp4) or the script of Copy as Python (.py)")
    parser.add_argument(
        "--view",
        choices=VIEWS,
        type=str.lower,
        help="both is the picture beside its explanation. Default window for a PNG, and otherwise both.",
    )
    parser.add_argument(
        "--size",
        metavar="WxH",
        help="in pixels, or a width alone. Default: the view's size in a window of 1280x720.",
    )
    parser.add_argument(
        "--scale",
        metavar="N",
        type=_number(float, 0.1, 25),
        help="pixels for each of the window's. Default: what makes a larger size the same figure, sharper.",
    )
    parser.add_argument("--theme", choices=("dark", "light"), default="dark")
    parser.add_argument("--input", metavar="NAME", help="a sample or a file for the workspace to show")
    parser.add_argument("--step", metavar="N", type=_number(int, 1, 9999), help="of a lesson or a lecture. Default 1.")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a parameter, an entry of the view or the probe, as in sigma_space=4. May be repeated.",
    )
    clips = parser.add_argument_group("clips, which play the stages, or if there are none sweep the first slider")
    clips.add_argument("--sweep", metavar="KEY[=FROM:TO]", help="move this slider, by default from end to end")
    length = "the clip's length. Default 1.6 for each stage, or 4 for a sweep."
    clips.add_argument("--seconds", metavar="N", type=_number(float, *SECONDS), help=length)
    clips.add_argument("--fps", metavar="N", type=_number(int, 1, 50), help=f"frames a second. Default {RATE}.")


def _number(kind: type, low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = float(text.replace(",", "."))
        if not (low <= value <= high and value == kind(value)):
            raise ArgumentTypeError(f"must be a {'whole ' * (kind is int)}number from {low} to {high}, not {text!r}")
        return kind(value)

    return number


def run(arguments: Namespace) -> int:
    if arguments.other_settings:
        from latticescope_app.cli.overrides import as_overrides

        arguments.set = [*as_overrides(arguments.other_settings), *arguments.set]
    suffix, size = arguments.output.suffix.lower(), _size(arguments.size)
    if suffix not in (suffixes := [*FIGURES, *CLIPS, SCRIPT]):
        raise UsageError(f"Cannot write {arguments.output}. End its name in one of {', '.join(suffixes)}.")
    for flag in (each for each in _FOR_CLIPS if suffix not in CLIPS and getattr(arguments, each) is not None):
        raise UsageError(f"--{flag} is for a clip. End the name of {arguments.output} in {' or '.join(CLIPS)}.")
    check_format(suffix)
    if len(size) == 2:
        check_size(suffix, *size)
    if not has_display():
        flags = [f"--{flag}={value}" for flag in _PASSED_ON if (value := getattr(arguments, flag)) is not None]
        flags += [*(f"--set={setting}" for setting in arguments.set), *["--overwrite"] * arguments.overwrite]
        return run_on_virtual_display(
            ["-m", "latticescope_app", "render", *flags, "--", arguments.what, str(arguments.output)]
        )
    from latticescope_app.cli.rendering import render

    render(arguments, size)
    return 0


def _size(text: str | None) -> tuple[int, ...]:
    """Nothing, a width, or a width and a height."""
    sides = [] if text is None else re.split(r"\s*[xX×]\s*", text.strip(), maxsplit=1)
    if not all(side.isdecimal() and int(side) in SIDES for side in sides):
        raise UsageError(f"--size must be like 1280x720 or 1280, each from {SIDES[0]} to {SIDES[-1]}, not {text!r}.")
    return tuple(map(int, sides))
