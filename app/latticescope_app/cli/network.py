"""`latticescope segment --model`."""

import sys
from argparse import Namespace

from latticescope import io
from latticescope.networks import MODELS, relabelled
from latticescope.networks.relabel import spares
from latticescope.segment.model import SUFFIX, StrokeModel
from latticescope_app.cli.arguments import Parser
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.placement import on_best_device
from latticescope_app.workspaces.cloud.models import classes_of, read_model, relabelled_by_strokes
from latticescope_app.workspaces.cloud.saving import check_classes_fit, save_classes


def declare(parser: Parser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME",
        help=f"label a cloud with no strokes: {', '.join(MODELS)}, a file from `latticescope train`, "
        f"or a {SUFFIX} file of what the strokes on another tile taught",
    )
    parser.add_argument(
        "--relabel-all",
        action="store_true",
        help="with --model, also replace classes above 6, such as water and noise, and low and medium vegetation",
    )


def run(arguments: Namespace) -> None:
    name, output = arguments.input, arguments.output
    io.check_writable(output, arguments.overwrite)
    if name in io.PHOTOS or io.is_image(name):
        raise ValueError(f"{name} is an image, and --model labels clouds. Use --strokes.")
    model = read_model(arguments.model)
    with progress_bar("Reading"):
        cloud = io.CLOUDS[name]() if name in io.CLOUDS else io.read_cloud(name, columns=arguments.columns)
        check_classes_fit(output, cloud, classes_of(model))
        if isinstance(model, StrokeModel):
            codes = relabelled_by_strokes(cloud, model, everything=arguments.relabel_all)
        else:
            prediction = on_best_device(lambda device: model.run(cloud, device=device.NAME), len(cloud))
            codes = relabelled(cloud, prediction.labels, model.description, everything=arguments.relabel_all)
        save_classes(output, cloud, codes, overwrite=arguments.overwrite)
    if isinstance(model, StrokeModel):
        return
    if prediction.notice:
        print(f"latticescope: {prediction.notice}", file=sys.stderr)
    if spares(model.description, cloud) and not arguments.relabel_all:
        print(
            "latticescope: This model classifies whole clouds, so the points keep their classes. "
            "--relabel-all replaces them.",
            file=sys.stderr,
        )
    if model.description.task == "classification":
        print(f"{model.description.classes[prediction.beliefs[0].argmax()].name} ({prediction.beliefs[0].max():.0%})")
