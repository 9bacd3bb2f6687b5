"""`latticescope segment`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope import io
from latticescope.operators import Stages, resolve
from latticescope.points.classes import PointClass
from latticescope_app.cli import network
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.files import SUFFIX, load_document
from latticescope_app.document.page import Page
from latticescope_app.document.placement import on_best_device
from latticescope_app.document.strokes import Strokes, require_two_classes
from latticescope_app.workspaces.cloud import WORKSPACE
from latticescope_app.workspaces.cloud.scan import Scan

PARAMETERS = WORKSPACE.sliders


def declare(parser: Parser) -> None:
    parser.add_argument("input", metavar="IN", help=f"a cloud or an image, or a sample such as {WORKSPACE.samples[0]}")
    parser.add_output("for a cloud LAS, LAZ, PLY, PCD or NPY; for an image PNG, TIFF or NPY")
    parser.add_argument(
        "--strokes",
        metavar="FILE",
        type=Path,
        help=f"a {SUFFIX} document, a label PNG or an NPY, with one number for each point or pixel and 0 for unmarked",
    )
    parser.add_argument(
        "--codes",
        metavar="1=2,2=6",
        default="",
        help="the class code to write for each stroke number. Default: the document's, or else the number itself.",
    )
    network.declare(parser)
    parser.add_parameters(PARAMETERS)


def run(arguments: Namespace) -> None:
    parameters, codes = given_parameters(PARAMETERS, arguments), _parse_codes(arguments.codes)
    if (arguments.strokes is None) == (arguments.model is None):
        raise UsageError("Give one of --strokes and --model. See `latticescope segment --help`.")
    if arguments.relabel_all if arguments.model is None else parameters or codes:
        raise UsageError("--relabel-all applies only to --model, and --codes and the parameters only to --strokes.")
    if arguments.model is not None:
        return network.run(arguments)
    io.check_writable(arguments.output, arguments.overwrite)
    with progress_bar("Reading"):
        if arguments.input in io.PHOTOS or Path(arguments.input).suffix.lower() in io.IMAGE_SUFFIXES:
            if parameters or codes:
                raise UsageError("--codes and the parameters apply only to a cloud.")
            return _segment_image(arguments)
        given = WORKSPACE.load(WORKSPACE.source_named(arguments.input))
        page = _page_of_strokes(arguments.strokes, given)
        for number in codes.keys() - {each.number for each in page.classes}:
            raise UsageError(f"--codes names the number {number}, which no class of {arguments.strokes} has.")
        classes = tuple(replace(each, code=codes.get(each.number, each.code)) for each in page.classes)
        # A document may have been saved with a network in front of its strokes.
        stored = {each.name: page.parameters.get(each.name, each.default) for each in PARAMETERS}
        page = replace(page, classes=classes, parameters=resolve(WORKSPACE.operator.parameters, stored | parameters))
        return WORKSPACE.export(page, given, Stages(), arguments.output, overwrite=arguments.overwrite)


def _segment_image(arguments: Namespace) -> None:
    image = io.PHOTOS[arguments.input]() if arguments.input in io.PHOTOS else ls.read_image(arguments.input)
    marks = ls.read_labels(arguments.strokes)
    require_two_classes(Strokes.from_dense(marks.reshape(-1)).class_count)
    labels = on_best_device(lambda device: ls.segment_image(image, marks, device=device.NAME), marks.size)
    io.write_labels(arguments.output, labels, overwrite=arguments.overwrite)


def _page_of_strokes(path: Path, given: Scan) -> Page:
    if path.suffix.lower() == SUFFIX:
        page = load_document(path).pages.get(WORKSPACE.name)
        if page is None or not page.strokes:
            raise ValueError(f"{path} holds no strokes on a cloud. Paint some in the Cloud workspace, and save it.")
        return WORKSPACE.reopened(page, given)
    marks = ls.read_labels(path).reshape(-1)  # a picture's rows in turn, as an organised scan holds its points
    if len(marks) != given.count:
        raise ValueError(
            f"{path} holds {len(marks):,} labels, and {given.source.label} has {given.count:,} points. They must match."
        )
    if marks.min() < 0 or marks.max() >= 2**31:
        raise ValueError(
            f"{path} holds labels from {marks.min()} to {marks.max()}. Use 0 for unmarked, and class codes above it."
        )
    strokes = Strokes.from_dense(marks)
    return Page(
        given.source,
        classes=tuple(map(PointClass.asprs, np.unique(strokes.numbers).tolist())),
        strokes=strokes,
    )


def _parse_codes(text: str) -> dict[int, int]:
    try:
        pairs = [each.split("=") for each in text.replace(";", ",").split(",") if each.strip()]
        return {int(number): int(code) for number, code in pairs}
    except ValueError:
        raise UsageError(f"--codes must be pairs such as 1=2,2=6, not {text!r}.") from None
