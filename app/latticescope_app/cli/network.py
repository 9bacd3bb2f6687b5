"""`latticescope segment --model`."""

from argparse import Namespace
from functools import lru_cache
from pathlib import Path

import numpy as np

from latticescope import io
from latticescope.io.errors import Unreadable, reading
from latticescope.io.notices import notify
from latticescope.networks import MODELS, Model, Photo, relabelled
from latticescope.networks.network import has_image
from latticescope.networks.relabel import spares
from latticescope.points.units import UNITS, in_unit
from latticescope.segment.model import SUFFIX, StrokeModel
from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.document.page import Source
from latticescope_app.document.placement import on_best_device
from latticescope_app.workspaces.cloud.models import classes_of, read_model, relabelled_by_strokes
from latticescope_app.workspaces.cloud.saving import check_classes_fit, save_classes

PHOTO_SUFFIXES = (".npz",)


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
    parser.add_argument("--unit", choices=UNITS, help="with --model, the unit of a cloud that has no CRS. Default m.")
    parser.add_argument(
        "--photo",
        metavar="FILE",
        type=Path,
        help="for SPLATNet 2D-3D, a registered photo in place of the view from above: an NPZ of `image` and of `xyz`, "
        "what each pixel shows in the cloud's coordinates, both (H, W, 3). Or a folder of them.",
    )


def settings_of(arguments: Namespace) -> dict[str, object]:
    """A model that cannot be read is refused here. One in a file is known by its contents, wherever it lies."""
    model = _model_named(arguments.model)
    if arguments.photo and not (isinstance(model, Model) and has_image(model.description.settings)):
        raise UsageError(f"--photo is for SPLATNet 2D-3D, and {arguments.model} reads no image.")
    shipped = arguments.model if arguments.model in MODELS else ""
    return {"model": shipped, "relabel_all": arguments.relabel_all, "unit": arguments.unit}


def apply(arguments: Namespace) -> list[str]:
    name, output, model = arguments.input, arguments.output, _model_named(arguments.model)
    cloud = io.CLOUDS[name]() if name in io.CLOUDS else io.read_cloud(name, columns=arguments.columns)
    cloud = in_unit(cloud, arguments.unit) if arguments.unit else cloud
    check_classes_fit(output, cloud, classes_of(model))
    if isinstance(model, StrokeModel):
        codes = relabelled_by_strokes(cloud, model, everything=arguments.relabel_all)
        save_classes(output, cloud, codes, overwrite=arguments.overwrite)
        return []
    photo = _read_photo(arguments.photo) if arguments.photo else None
    prediction = on_best_device(lambda device: model.run(cloud, device=device.NAME, photo=photo), len(cloud))
    codes = relabelled(cloud, prediction.labels, model.description, everything=arguments.relabel_all)
    save_classes(output, cloud, codes, overwrite=arguments.overwrite)
    if prediction.notice:
        notify(prediction.notice)
    if spares(model.description, cloud) and not arguments.relabel_all:
        notify("This model classifies whole clouds, so the points keep their classes. --relabel-all replaces them.")
    if model.description.task != "classification":
        return []
    return [f"{model.description.classes[prediction.beliefs[0].argmax()].name} ({prediction.beliefs[0].max():.0%})"]


def _read_photo(path: Path) -> Photo:
    with reading(path, PHOTO_SUFFIXES), np.load(path) as archive:
        if not {"image", "xyz"} <= set(archive.files):
            raise Unreadable(f"it holds {', '.join(archive.files) or 'nothing'}. Name its arrays image and xyz.")
        return Photo(archive["image"], archive["xyz"])


def _model_named(name: str) -> Model | StrokeModel:
    """Read once for a whole batch, and again if its file changes."""
    return _read(name, Source.of_file(name).hashed().digest if Path(name).is_file() else "")


@lru_cache(1)
def _read(name: str, digest: str) -> Model | StrokeModel:
    return read_model(name)
