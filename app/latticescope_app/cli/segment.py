"""`latticescope segment`."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope import io
from latticescope.operators import Parameter, Stages, resolve
from latticescope.points.classes import PointClass
from latticescope.segment import DENSE_CRF, SEGMENT_IMAGE
from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope_app.cli import batch, network, segment_image
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.job import Job, Terms
from latticescope_app.cli.scores import set_scores
from latticescope_app.cli.settings import require_operator
from latticescope_app.document.files import SUFFIX, load_document
from latticescope_app.document.page import Page
from latticescope_app.document.strokes import Strokes
from latticescope_app.workspaces.cloud import WORKSPACE
from latticescope_app.workspaces.cloud.scan import Scan

PARAMETERS = WORKSPACE.sliders


@cache
def _flags() -> tuple[Parameter, ...]:
    """One for each name, with what it means to each job that has it."""
    jobs = {
        "Cloud": PARAMETERS,
        "Output": (*DENSE_CRF.parameters, CONFIDENCE, IGNORED),
        "Strokes on an image": (*SEGMENT_IMAGE.parameters, IGNORED),
    }
    flags: dict[str, Parameter] = {}
    for job, parameters in jobs.items():
        for each in parameters:
            earlier = flags.get(each.name)
            told = f"{earlier.help} Default {earlier.default:g} {earlier.unit}".rstrip() + ". " if earlier else ""
            flags[each.name] = replace(each, help=f"{told}{job}: {each.help}")
    return tuple(flags.values())


def declare(parser: Parser) -> None:
    parser.add_argument(
        "input", metavar="IN", help=f"a cloud, an image, a folder of them, or a sample such as {WORKSPACE.samples[0]}"
    )
    parser.add_output("for a cloud LAS, LAZ, PLY, PCD, CSV, NPZ or NPY; for an image PNG, TIFF or NPY, or see --write")
    parser.add_argument(
        "--strokes",
        metavar="FILE",
        type=Path,
        help=f"a {SUFFIX} document, a label PNG or an NPY, with one number for each point or pixel and 0 for unmarked. "
        "Or a folder of them.",
    )
    parser.add_argument(
        "--codes",
        metavar="1=2,2=6",
        default="",
        help="the class code to write for each stroke number. Default: the document's, or else the number itself.",
    )
    parser.add_argument(
        "--columns",
        metavar="id,x,y,z",
        type=io.column_names,
        default=(),
        help="what each column of IN is, for a table whose header does not say",
    )
    network.declare(parser)
    segment_image.declare(parser)
    parser.add_parameters(_flags())
    batch.declare(parser)


def run(arguments: Namespace) -> int:
    return batch.run(Job("segment", _terms, _apply, summary=set_scores), arguments)


def _terms(arguments: Namespace, is_cloud: bool) -> Terms:
    codes, flags = _parse_codes(arguments.codes), _flags()
    if sum(each is not None for each in (arguments.strokes, arguments.probabilities, arguments.model)) != 1:
        raise UsageError("Give one of --strokes, --probabilities and --model. See `latticescope segment --help`.")
    has_parameters = any(getattr(arguments, each.name) is not None for each in flags)
    if arguments.relabel_all if arguments.model is None else has_parameters or codes:
        raise UsageError("--relabel-all applies only to --model, and --codes and the parameters only to --strokes.")
    if arguments.unit and arguments.model is None:
        raise UsageError("--unit applies only to --model. Strokes give the same labels in any unit.")
    if arguments.photo and arguments.model is None:
        raise UsageError("--photo applies only to --model splatnet-2d3d, or to a model of your own of that kind.")
    if not is_cloud:
        if arguments.model is not None:
            raise UsageError(f"--model labels clouds, and not the images of {arguments.input}. Use --strokes.")
        return segment_image.terms(arguments, flags, codes)
    require_operator(arguments, "a cloud", "segment_cloud")
    others = {each.name for each in flags} - {each.name for each in PARAMETERS}
    segment_image.refuse(arguments, {*segment_image.OPTIONS, *others}, "a cloud")
    settings = {"parameters": given_parameters(PARAMETERS, arguments), "codes": codes, "columns": arguments.columns}
    return Terms(
        settings=settings | (network.settings_of(arguments) if arguments.model is not None else {}),
        formats=io.CLOUD_WRITE_SUFFIXES,
        usual_format=".ply",
        kept_formats=[each for each in io.CLOUD_WRITE_SUFFIXES if each != ".npy"],  # which would hold only labels
        partners={"strokes": (*io.LABEL_SUFFIXES, SUFFIX), "photo": network.PHOTO_SUFFIXES},
    )


def _apply(arguments: Namespace) -> list[str]:
    is_cloud = not segment_image.is_image(arguments.input)
    if arguments.model is not None and not is_cloud:
        raise ValueError(f"{arguments.input} is an image, and --model labels clouds. Use --strokes.")
    settings = _terms(arguments, is_cloud).settings
    io.check_writable(arguments.output, arguments.overwrite)
    if arguments.model is not None:
        return network.apply(arguments)
    if not is_cloud:
        return segment_image.apply(arguments, settings["parameters"], settings["codes"])
    _label_cloud(arguments, settings["parameters"], settings["codes"])
    return []


def _label_cloud(arguments: Namespace, parameters: Mapping[str, float], codes: Mapping[int, int]) -> None:
    given = WORKSPACE.load(replace(WORKSPACE.source_named(arguments.input), columns=arguments.columns))
    page = _page_of_strokes(arguments.strokes, given)
    for number in codes.keys() - {each.number for each in page.classes}:
        raise UsageError(f"--codes names the number {number}, which no class of {arguments.strokes} has.")
    classes = tuple(replace(each, code=codes.get(each.number, each.code)) for each in page.classes)
    # A document may have been saved with a network in front of its strokes.
    stored = {each.name: page.parameters.get(each.name, each.default) for each in PARAMETERS}
    page = replace(page, classes=classes, parameters=resolve(WORKSPACE.operator.parameters, {**stored, **parameters}))
    WORKSPACE.export(page, given, Stages(), arguments.output, overwrite=arguments.overwrite)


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
