"""What the commands' arguments share. Flags for parameters come from their declarations."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from latticescope.operators import Parameter

COMMANDS = {
    "filter": "Smooth, denoise, upsample or tone-map an image, or map its saliency.",
    "segment": "Label every point of a cloud, or pixel of an image, from a few strokes or with a network.",
    "train": "Train a network on a folder of labelled clouds, or a classifier on one of image classes.",
    "classify": "Label images with a classifier that `train` made.",
    "tune": "Search for the parameters that score best against ground truth.",
    "render": "Save a figure or a clip of a workspace, a lesson or a saved document.",
    "doctor": "Check the installation, and name the processor, the GPU and the graphics in use.",
    "desktop": "Put LatticeScope in the applications menu, and have it open its documents and lectures.",
}
# They name further inputs.
FILE_FLAGS = ("guide", "strokes", "probabilities", "truth", "names", "pydensecrf", "model", "photo")


class UsageError(ValueError):
    pass


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.rstrip('.')}. See `{self.prog} --help`.")

    def add_output(self, what: str) -> None:
        self.add_argument("output", metavar="OUT", type=Path, help=what)
        self.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")

    def add_device(self) -> None:
        purpose = "where to compute. Default auto: on whichever is faster for the job's size."
        self.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto", type=str.lower, help=purpose)

    def add_parameters(self, parameters: Iterable["Parameter"], group: "argparse._ArgumentGroup | None" = None) -> None:
        for each in parameters:
            details = f"{each.help} Default {each.default:g} {each.unit}".rstrip()
            (group or self).add_argument(_flag(each), metavar="N", help=details.replace("%", "%%") + ".")


def given_parameters(parameters: Iterable["Parameter"], arguments: argparse.Namespace) -> dict[str, float]:
    """The values of those flags that were given."""
    values = {}
    for each in parameters:
        if (text := getattr(arguments, each.name)) is not None:
            try:
                values[each.name] = each.parse(text)
            except ValueError as error:
                raise UsageError(str(error).replace(each.name, _flag(each), 1)) from None
    return values


def _flag(parameter: "Parameter") -> str:
    return "--" + parameter.name.replace("_", "-")
