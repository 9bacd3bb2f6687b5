"""`latticescope classify`."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from latticescope import io
from latticescope.coding import ImageModel, load_classifier
from latticescope.coding.folders import files_under, of_other_types
from latticescope.coding.model import over_images
from latticescope.coding.tables import write_table
from latticescope.io.errors import output_suffix
from latticescope.operators.progress import hushed
from latticescope_app.cli.arguments import Parser
from latticescope_app.cli.progress import progress_bar


def declare(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a file from `latticescope train`")
    parser.add_argument("images", metavar="IMAGE", type=Path, nargs="+", help="an image, or a folder of them")
    parser.add_argument("--csv", metavar="OUT", type=Path, help="write each image's label and scores here instead")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")


def run(arguments: Namespace) -> int:
    """An image that cannot be used is named, and the rest are still labelled."""
    if arguments.csv:
        output_suffix(arguments.csv, (".csv",))
        io.check_writable(arguments.csv, arguments.overwrite)
    model = load_classifier(arguments.model)
    names = [str(each) for each in model.classes]
    paths = [path for each in arguments.images for path in _images_at(each)]
    with progress_bar("Labelling the images"):
        found = list(over_images("Labelling the images", lambda path: _scores(model, path), paths))
    scored = [(path, each) for path, each in zip(paths, found, strict=True) if not isinstance(each, str)]
    labels = [names[scores.argmax()] for _, scores in scored]
    for failure in (each for each in found if isinstance(each, str)):
        print(f"latticescope: {failure}", file=sys.stderr)
    if not arguments.csv:
        sys.stdout.writelines(f"{path}\t{label}\n" for (path, _), label in zip(scored, labels, strict=True))
    elif scored:
        rows = [[str(path), label, *scores.round(4)] for (path, scores), label in zip(scored, labels, strict=True)]
        write_table(arguments.csv, [["image", "label", *names], *rows], overwrite=arguments.overwrite)
    if len(truths := [path.parent.name for path, _ in scored]) > 1 and set(truths) <= set(names):
        print(f"{np.mean(np.equal(truths, labels)):.1%} of {len(truths):,} match their folders.", file=sys.stderr)
    return int(len(scored) < len(paths))


def _images_at(path: Path) -> list[Path]:
    if not (images := files_under(path) if path.is_dir() else [path]):
        raise ValueError(f"{path} holds no image. They can be {', '.join(io.IMAGE_SUFFIXES)}.")
    if path.is_dir() and (notice := of_other_types(path)):
        print(f"latticescope: {notice}", file=sys.stderr)
    return images


def _scores(model: ImageModel, path: Path) -> np.ndarray | str:
    try:
        with hushed():
            return model.scores([path])[0]
    except (OSError, ValueError) as error:
        return str(error)
