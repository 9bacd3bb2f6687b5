"""`latticescope filter` on a cloud."""

from argparse import Namespace
from collections.abc import Collection, Mapping
from pathlib import Path

from latticescope import io
from latticescope.filters.clouds import RGB, XYZ, bilateral_cloud
from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.placement import on_best_device

_WIDTHS = {"sigma_space": "sigma_space", "sigma_color": "sigma_value"}
_WORDS = {"colour": RGB, "color": RGB, "positions": XYZ}


def declare(parser: Parser) -> None:
    parser.add_argument(
        "--smooth",
        metavar="WHAT",
        help="for a cloud: colour, which is the default, positions or a field's name. Its --sigma-space is in point "
        "spacings, with a default of 2, and its --sigma-color, with a default of 0.15, also serves fields and normals.",
    )


def is_wanted(arguments: Namespace) -> bool:
    is_cloud = arguments.input in io.CLOUDS or io.is_cloud(Path(arguments.input))
    if arguments.smooth and not is_cloud:
        raise UsageError(f"--smooth is for clouds, and {arguments.input} is not one.")
    return is_cloud


def run(arguments: Namespace, values: Mapping[str, float], others: Collection[str] = ()) -> None:
    """`values` are the parameters that were given, and `others` names any further flags that were."""
    for name in sorted({*values, *others} - _WIDTHS.keys()):
        raise UsageError(f"--{name.replace('_', '-')} is for images. A cloud takes --sigma-space and --sigma-color.")
    name, output, widths = arguments.input, arguments.output, {_WIDTHS[key]: each for key, each in values.items()}
    what = _WORDS.get((arguments.smooth or "colour").lower(), arguments.smooth)
    io.check_writable(output, arguments.overwrite)
    with progress_bar("Reading"):
        cloud = io.CLOUDS[name]() if name in io.CLOUDS else io.read_cloud(name)
        io.check_cloud_output(output, cloud)
        smooth = on_best_device(lambda device: bilateral_cloud(cloud, what, device=device.NAME, **widths), len(cloud))
        io.write_cloud(output, smooth, overwrite=arguments.overwrite)
