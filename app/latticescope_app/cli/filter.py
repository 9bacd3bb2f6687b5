"""`latticescope filter`."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from latticescope import bilateral
from latticescope.backend.devices import to_host
from latticescope.filters import BILATERAL
from latticescope.filters.custom import USUAL_FEATURES, WIDTHS
from latticescope.filters.noise import AMOUNT
from latticescope.filters.salience import PRESETS
from latticescope.filters.sums import METHODS
from latticescope.io import IMAGE_SUFFIXES, IMAGE_WRITE_SUFFIXES, read_image, write_image
from latticescope.operators import Stages, resolve
from latticescope.operators.images import value_range
from latticescope_app.cli import batch, filter_cloud
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.job import Job, Terms
from latticescope_app.cli.settings import OPERATORS, require_operator
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import on_best_device
from latticescope_app.workspaces.filter import WORKSPACE
from latticescope_app.workspaces.filter.settings import OPTIONS
from latticescope_app.workspaces.filter.studies import STUDIES, Study
from latticescope_app.workspaces.filter.studies.upsampling import FACTOR

PARAMETERS = tuple(each for each in WORKSPACE.operator.parameters if each is not FACTOR)
_IMAGE_OPERATORS = [name for name, (owner, flags) in OPERATORS.items() if owner == "filter" and "smooth" not in flags]
_BY_WORD = {study.word: study for study in STUDIES.values()}
_CHOICES = {
    "colors": ("how colours are compared", OPTIONS["colors"]),
    "method": ("how the sum is done", METHODS),
    "noise_kind": ("the noise that --amount adds", OPTIONS["noise_kind"]),
    "light": ("whether values are proportional to light, for tone-map", OPTIONS["light"]),
    "preset": ("the settings of saliency", PRESETS),
}


def declare(parser: Parser) -> None:
    parser.add_argument(
        "input", metavar="IN", help=f"an image, a cloud, a folder of them, or a sample: {', '.join(WORKSPACE.samples)}"
    )
    parser.add_output(
        "for an image, one such as a PNG, JPEG, TIFF or EXR, which keeps the depth, alpha and colour profile of IN; "
        "for a cloud, one such as a LAS, LAZ or PLY; for a folder, a folder"
    )
    parser.add_argument("--filter", choices=_BY_WORD, type=_word, help="Default bilateral, or with --guide joint.")
    parser.add_argument(
        "--guide", metavar="IMAGE", help="for joint, of the size of IN; for upsample, larger. Or a folder of them."
    )
    parser.add_argument("--part", metavar="NAME", type=_word, help="write a stage, such as base, and not the result")
    for key, (purpose, options) in _CHOICES.items():
        words = [_word(each) for each in options]
        parser.add_argument(_flag(key), choices=words, type=_word, help=f"{purpose}. Default {words[0]}.")
    filter_cloud.declare(parser)
    parser.add_parameters(PARAMETERS)
    batch.declare(parser)
    parser.epilog = "Each filter's flags. " + " ".join(
        f"{word}: {' '.join(map(_flag, _flags_of(study)))}." for word, study in _BY_WORD.items()
    )


def run(arguments: Namespace) -> int:
    return batch.run(Job("filter", _terms, _apply, _plain_bilateral), arguments)


def _study_of(arguments: Namespace) -> Study:
    return _BY_WORD[arguments.filter or ("joint" if arguments.guide else "bilateral")]


def _terms(arguments: Namespace, is_cloud: bool) -> Terms:
    study, values = _study_of(arguments), given_parameters(PARAMETERS, arguments)
    if is_cloud:
        require_operator(arguments, "a cloud", "bilateral_cloud")
        others = [key for key in (*_CHOICES, "guide", "part") if getattr(arguments, key)]
        return filter_cloud.terms(
            arguments, values, others + ["filter"] * (arguments.filter not in (None, "bilateral"))
        )
    require_operator(arguments, "an image", *_IMAGE_OPERATORS)
    if arguments.smooth:
        raise UsageError(f"--smooth is for clouds, and {arguments.input} is not one.")
    for key in *values, *(key for key in (*_CHOICES, "guide") if getattr(arguments, key)):
        if key not in _flags_of(study):
            users = [word for word, each in _BY_WORD.items() if key in _flags_of(each)]
            raise UsageError(f"{_flag(key)} is not for {study.word}. Use it with --filter {' or '.join(users)}.")
    # Noise is added only when asked for, or to compare the denoisers.
    usual = {AMOUNT.name: AMOUNT.default * (study.word == "denoisers"), **PRESETS[arguments.preset or "default"]}
    parameters, view = resolve(WORKSPACE.operator.parameters, usual | values), _view(study, arguments, values)
    if arguments.noise_kind and not (AMOUNT.name in values or usual[AMOUNT.name]):
        raise UsageError(f"--noise-kind is the kind that --amount adds. Add that, as in --amount {AMOUNT.default:g}.")
    if study.role and not arguments.guide:
        raise UsageError(f"--filter {study.word} needs --guide, the image whose edges it follows.")
    sample = arguments.guide if arguments.guide in WORKSPACE.samples else None
    return Terms(
        settings={"parameters": parameters, "view": view, "guide": sample},
        formats=IMAGE_WRITE_SUFFIXES,
        usual_format=".png",
        kept_formats=IMAGE_WRITE_SUFFIXES,
        partners={"guide": IMAGE_SUFFIXES},
    )


def _apply(arguments: Namespace) -> list[str]:
    settings = _terms(arguments, is_cloud := filter_cloud.is_cloud(arguments.input)).settings
    if is_cloud:
        filter_cloud.apply(arguments, settings)
        return []
    study = _study_of(arguments)
    # The workspace's own input is the image at the result's size.
    photo, second = (arguments.guide, arguments.input) if study.role == "coarse" else (arguments.input, arguments.guide)
    given = WORKSPACE.load(WORKSPACE.source_named(photo))
    page, stages = Page(given.source, settings["parameters"], view=settings["view"]), Stages()
    if second:
        source = Source.of_file(second) if study.role == "coarse" else WORKSPACE.source_named(second)
        page = WORKSPACE.attach(page, given, study.role, source, stages)
    finding = WORKSPACE.export_finding(page, given, stages, arguments.output, overwrite=arguments.overwrite)
    return [f"{name:<16} {psnr:6.2f} dB   SSIM {ssim:.3f}" for name, (psnr, ssim) in finding.scores.items()]


def _plain_bilateral(source: str, output: Path, settings: Mapping[str, Any]) -> bool:
    """On small images, what the workspace prepares and checks takes as long as this filter does."""
    if (view := settings.get("view", {})).get("filter") != _BY_WORD["bilateral"].name:
        return False
    low, high = value_range(image := read_image(source))
    if low < 0 or high > 1:  # the workspace knows which formats can hold that
        return False
    sigmas = [settings["parameters"][each.name] for each in BILATERAL.parameters]
    options = {key: view[key].lower() for key in ("colors", "method")}
    smooth = on_best_device(
        lambda device: to_host(bilateral(device.put(image), *sigmas, **options)), image.shape[0] * image.shape[1]
    )
    write_image(output, smooth, like=source)
    return True


def _view(study: Study, arguments: Namespace, values: dict[str, float]) -> dict[str, Any]:
    view = {**WORKSPACE.default_view, "filter": study.name}
    for key in _CHOICES.keys() & view.keys():
        view[key] = (getattr(arguments, key) or view[key]).title()
    view["features"] = " ".join([name for name, each in WIDTHS.items() if each.name in values] or USUAL_FEATURES)
    if arguments.part:
        parts = {_word(each): each for each in study.parts}
        if arguments.part not in parts:
            raise UsageError(f"--part of {study.word} must be one of {', '.join(parts)}, not {arguments.part!r}.")
        view["part"] = parts[arguments.part]
    return view


def _flags_of(study: Study) -> list[str]:
    """The custom filter's features are those whose σ is given."""
    names = [*["guide"] * bool(study.role), *study.options, *(each.name for each in study.parameters)]
    return [each for each in names if each not in ("features", FACTOR.name)]


def _word(name: str) -> str:
    return name.strip().lower().replace(" ", "-").replace("_", "-")


def _flag(key: str) -> str:
    return f"--{_word(key)}"
