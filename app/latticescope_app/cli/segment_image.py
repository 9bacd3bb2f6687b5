"""`latticescope segment` on an image: from strokes, or from a network's output."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from latticescope.io import kinds
from latticescope.io.class_names import read_class_names
from latticescope.io.masks import MASK_SUFFIXES
from latticescope.io.outputs import AXES, KINDS, OUTPUT_SUFFIXES
from latticescope.io.pydensecrf import read_pydensecrf
from latticescope.operators import Parameter, Stages, resolve
from latticescope.points.classes import PointClass
from latticescope.segment import DENSE_CRF, SEGMENT_IMAGE
from latticescope.segment.given import CONFIDENCE, IGNORED, read_strokes
from latticescope.segment.strokes import checked_strokes
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.job import Terms
from latticescope_app.cli.scores import scores_of
from latticescope_app.cli.settings import require_operator
from latticescope_app.document.files import SUFFIX, load_document
from latticescope_app.document.page import Page, Source
from latticescope_app.document.strokes import Strokes
from latticescope_app.workspaces.segment import WORKSPACE
from latticescope_app.workspaces.segment.settings import (
    EXPORTS,
    FOREGROUND,
    NAMES,
    OUTPUT,
    PARAMETERS,
    TRUTH,
)
from latticescope_app.workspaces.segment.workspace import Photo

OPTIONS = ("probabilities", "kind", "axes", "pydensecrf", "truth", "names", "write", "keep")


def declare(parser: Parser) -> None:
    parser.add_argument(
        "--probabilities",
        metavar="FILE",
        type=Path,
        help=f"refine a network's output for an image with the dense CRF: NPY, NPZ, TIFF, PNG or a {SUFFIX} document. "
        "Or a folder of them.",
    )
    parser.add_argument("--kind", choices=KINDS, help="what that file holds. Default auto.")
    parser.add_argument("--axes", choices=AXES, help="where its classes come among its axes. Default auto.")
    parser.add_argument("--pydensecrf", metavar="FILE", type=Path, help="take the CRF's settings from a Python script")
    parser.add_argument(
        "--truth", metavar="FILE", type=Path, help="print the scores against this mask, or a folder of them"
    )
    parser.add_argument("--names", metavar="FILE", type=Path, help="class names, perhaps with numbers and colours")
    parser.add_argument(
        "--write",
        choices=EXPORTS,
        help="what an image's OUT holds. Default labels; for NPZ probabilities, and for PY pydensecrf's settings.",
    )
    parser.add_argument("--keep", metavar="N", type=int, help="the label to cut out. Default: all but the background.")


def is_image(name: str) -> bool:
    return bool(WORKSPACE.source_named(name).sample) or kinds.is_image(name)


def terms(arguments: Namespace, flags: tuple[Parameter, ...], codes: Mapping[int, int]) -> Terms:
    """`flags` are the parameters that the command declares."""
    has_output = arguments.probabilities is not None
    operator, job = (DENSE_CRF, "a network's output") if has_output else (SEGMENT_IMAGE, "strokes on an image")
    require_operator(arguments, job, operator.name)
    own = (*operator.parameters, IGNORED, *[CONFIDENCE] * has_output)
    others = {each.name for each in flags} - {each.name for each in own}
    refuse(arguments, others | (set() if has_output else {"kind", "axes", "pydensecrf"}), job)
    imported = read_pydensecrf(arguments.pydensecrf) if arguments.pydensecrf else {}
    if arguments.names and arguments.names.suffix.lower() not in MASK_SUFFIXES:
        read_class_names(arguments.names)
    settings = {"parameters": imported | given_parameters(own, arguments), "codes": codes, "write": _export(arguments)}
    formats = EXPORTS[_export(arguments)]
    return Terms(
        settings=settings | {key: getattr(arguments, key) for key in ("kind", "axes", "keep")},
        formats=formats,
        usual_format=formats[0],
        partners={"strokes": (*MASK_SUFFIXES, SUFFIX), "probabilities": OUTPUT_SUFFIXES, "truth": MASK_SUFFIXES},
    )


def apply(arguments: Namespace, parameters: Mapping[str, float], codes: Mapping[int, int]) -> list[str]:
    given, stages = WORKSPACE.load(WORKSPACE.source_named(arguments.input)), Stages(4 << 30)
    page = _first_page(arguments, given, stages)
    for number in codes.keys() - {each.number for each in page.classes if arguments.strokes}:
        raise UsageError(f"--codes names the number {number}, which no stroke has.")
    classes = tuple(replace(each, code=codes.get(each.number, each.code)) for each in page.classes)
    values = resolve(PARAMETERS, {**page.parameters, **parameters})
    page = replace(page, classes=classes, parameters=values, view=_view(arguments, page))
    for role, path in (NAMES, arguments.names), (TRUTH, arguments.truth):
        page = WORKSPACE.attach(page, given, role, Source.of_file(path), stages) if path else page
    WORKSPACE.export(page, given, stages, arguments.output, overwrite=arguments.overwrite)
    return scores_of(WORKSPACE.compute(page, given, stages)) if TRUTH in page.attachments else []


def _first_page(arguments: Namespace, given: Photo, stages: Stages) -> Page:
    path = arguments.strokes or arguments.probabilities
    if path.suffix.lower() == SUFFIX:
        page = load_document(path).pages.get(WORKSPACE.name)
        if page is None or not (page.strokes if arguments.strokes else OUTPUT in page.attachments):
            lacks = "strokes on a photo" if arguments.strokes else "network's output"
            raise ValueError(f"{path} holds no {lacks}. Add that in the Segment workspace, and save it.")
        if not page.source.holds_the_same_as(given.source):
            raise ValueError(f"{path} was made for {page.source.label}, which {given.source.label} is not.")
        page = WORKSPACE.reopened(page, given)
        return page.with_attachment(OUTPUT, None) if arguments.strokes else page
    page = WORKSPACE.reopened(Page(given.source), given)
    if arguments.probabilities:
        return WORKSPACE.attach(page, given, OUTPUT, Source.of_file(path), stages)
    named = read_class_names(arguments.names) if arguments.names else ()
    mask = read_strokes(path, {each.number: each.colour for each in named if each.colour})
    strokes = Strokes.from_dense(checked_strokes(mask.labels, given.image.shape[:2]).ravel())
    classes = tuple(PointClass(each, f"Class {each}", each) for each in np.unique(strokes.numbers).tolist())
    page = replace(page, classes=classes, strokes=strokes)
    return page.with_attachment(NAMES, Source.of_file(path)) if mask.palette else page


def refuse(arguments: Namespace, names: set[str], job: str) -> None:
    """These flags have no meaning for the job."""
    for name in sorted(name for name in names if getattr(arguments, name) is not None):
        raise UsageError(f"--{name.replace('_', '-')} does not apply to {job}. See `latticescope segment --help`.")


def _export(arguments: Namespace) -> str:
    suffix = arguments.format or arguments.output.suffix.lower()
    usual = {".npz": "probabilities", ".py": "pydensecrf"}.get(suffix, "labels")
    what = arguments.write or (usual if arguments.keep is None else "cut-out")
    if what != "cut-out":
        refuse(arguments, {"keep"}, f"--write {what}")
    return what


def _view(arguments: Namespace, page: Page) -> dict[str, object]:
    reading = {key: getattr(arguments, key) or page.view[key] for key in ("kind", "axes")}
    return {
        **WORKSPACE.default_view,
        **reading,
        "export": _export(arguments),
        "keep": FOREGROUND if arguments.keep is None else arguments.keep,
    }
