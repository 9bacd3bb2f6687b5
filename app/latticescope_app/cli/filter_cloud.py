"""`latticescope filter` on a cloud."""

from argparse import Namespace
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from latticescope import io
from latticescope.filters.clouds import PARAMETERS, RGB, XYZ, bilateral_cloud
from latticescope.operators import resolve
from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.job import Terms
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


def is_cloud(name: str) -> bool:
    return name in io.CLOUDS or io.is_cloud(Path(name))


def terms(arguments: Namespace, values: Mapping[str, float], others: Collection[str]) -> Terms:
    """`values` are the parameters that were given, and `others` names any further flags that were."""
    for name in sorted({*values, *others} - _WIDTHS.keys()):
        raise UsageError(f"--{name.replace('_', '-')} is for images. A cloud takes --sigma-space and --sigma-color.")
    widths = resolve(PARAMETERS, {_WIDTHS[key]: each for key, each in values.items()})
    settings = {"what": _WORDS.get((arguments.smooth or "colour").lower(), arguments.smooth), "widths": widths}
    formats = io.CLOUD_WRITE_SUFFIXES
    return Terms(settings=settings, formats=formats, usual_format=".ply", kept_formats=formats)


def apply(arguments: Namespace, settings: Mapping[str, Any]) -> None:
    name, output, what, widths = arguments.input, arguments.output, settings["what"], settings["widths"]
    io.check_writable(output, arguments.overwrite)
    cloud = io.CLOUDS[name]() if name in io.CLOUDS else io.read_cloud(name)
    io.check_cloud_output(output, cloud)
    smooth = on_best_device(lambda device: bilateral_cloud(cloud, what, device=device.NAME, **widths), len(cloud))
    io.write_cloud(output, smooth, overwrite=arguments.overwrite)
