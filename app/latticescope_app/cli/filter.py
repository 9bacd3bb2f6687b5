"""`latticescope filter`."""

from argparse import Namespace

from latticescope.io import check_writable
from latticescope.operators import Stages, resolve
from latticescope_app.cli.arguments import Parser, given_parameters
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.page import Page
from latticescope_app.workspaces.filter import WORKSPACE

PARAMETERS = WORKSPACE.operator.parameters


def declare(parser: Parser) -> None:
    parser.add_argument("input", metavar="IN", help=f"an image, or a sample: {', '.join(WORKSPACE.samples)}")
    parser.add_output("a PNG, JPEG or TIFF, which keeps the depth, alpha and colour profile of IN")
    parser.add_parameters(PARAMETERS)


def run(arguments: Namespace) -> None:
    parameters = resolve(PARAMETERS, given_parameters(PARAMETERS, arguments))
    check_writable(arguments.output, arguments.overwrite)
    with progress_bar("Reading"):
        given = WORKSPACE.load(WORKSPACE.source_named(arguments.input))
        WORKSPACE.export(
            Page(given.source, parameters), given, Stages(), arguments.output, overwrite=arguments.overwrite
        )
