"""`latticescope train`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from latticescope.networks.settings import ARCHITECTURES, TASKS, Settings, TransformerSettings
from latticescope.torch import Job, Plan, Progress
from latticescope_app.cli import train_images
from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.progress import progress_bar

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")


def declare(parser: Parser) -> None:
    parser.add_argument(
        "folder",
        metavar="FOLDER",
        type=Path,
        help="labelled clouds; or, to classify, a subfolder of images or of clouds for each class",
    )
    parser.add_output("the model to write, NAME.safetensors")
    parser.add_argument("--seed", metavar="N", type=int, default=Plan.seed, help="default %(default)s")
    clouds = parser.add_argument_group("for clouds")
    train_images.declare(parser)
    add = clouds.add_argument
    add("--model", choices=ARCHITECTURES, default="point-transformer", help="the network. Default %(default)s.")
    add("--task", choices=TASKS, help="default: classification if the clouds are all in subfolders and have no classes")
    add(
        "--classes", metavar="2,5=3+4+5,6", help="each class, and the codes that it gathers. Default: every code but 0."
    )
    add(
        "--voxel-size", metavar="METRES", type=float, help="raising it trades detail for reach. Default: from the data."
    )
    add("--widths", metavar="32,64,...", help="channels at each stage or scale, in multiples of 16")
    add("--blocks", metavar="1,1,...", help="a Point Transformer's encoder blocks at each stage")
    add("--steps", metavar="N", type=int, default=Plan.steps, help="default %(default)s")
    add("--batch", metavar="N", type=int, default=Plan.batch, help="crops or clouds in a step. Default %(default)s.")
    add("--crop", metavar="N", type=int, default=Job.crop_nodes, help="voxels in a crop. Default %(default)s.")
    add("--learning-rate", metavar="N", type=float, default=Plan.learning_rate, help="its peak. Default %(default)s.")
    add("--credit", metavar="TEXT", default="", help="whose data it is; kept in the model")
    add("--resume", action="store_true", help="go on from the checkpoint beside OUT, with the same flags")
    parser.set_defaults(cloud_flags=clouds._group_actions)


def run(arguments: Namespace) -> None:
    if arguments.folder.is_file():
        cure = "Unpack it, and give the folder" if arguments.folder.suffix.lower() in _ARCHIVES else "Give a folder"
        raise ValueError(f"{arguments.folder} is a file. {cure} of labelled clouds, or of a subfolder for each class.")
    if not train_images.is_meant(arguments):
        return _train_on_clouds(arguments)
    for flag in arguments.cloud_flags:
        if getattr(arguments, flag.dest) != flag.default:
            raise UsageError(f"{flag.option_strings[0]} applies only to clouds, and this trains on images.")
    return train_images.run(arguments)


def _train_on_clouds(arguments: Namespace) -> None:
    device = "cuda" if arguments.device == "cuda" else "cpu"  # crops are made on the CPU, so auto stays there
    try:
        plan = Plan(arguments.steps, arguments.batch, arguments.learning_rate, arguments.seed, device=device)
        settings = _settings(arguments)
    except ValueError as error:
        raise UsageError(str(error)) from None
    job = Job(
        arguments.folder,
        arguments.output,
        settings,
        plan,
        task=arguments.task,
        classes=None if arguments.classes is None else _classes(arguments.classes),
        voxel_size=arguments.voxel_size,
        crop_nodes=arguments.crop,
        credit=arguments.credit,
        resume=arguments.resume,
        overwrite=arguments.overwrite,
    )
    with progress_bar("Reading"):
        job.run(_show, _say)
    print(f"Wrote {job.output}. Use it with `latticescope segment IN OUT --model {job.output}`.")


def _show(progress: Progress) -> None:
    if progress.miou is not None:
        _say(str(progress))


def _say(line: str) -> None:
    with tqdm.external_write_mode():
        print(line, flush=True)


def _settings(arguments: Namespace) -> Settings:
    usual = ARCHITECTURES[arguments.model]
    widths = _numbers(arguments.widths, "--widths") if arguments.widths else usual.widths
    if not isinstance(usual, TransformerSettings):
        if arguments.blocks:
            raise ValueError("--blocks applies only to a Point Transformer.")
        return replace(usual, widths=widths)
    blocks = _numbers(arguments.blocks, "--blocks") if arguments.blocks else (1,) * len(widths)
    neighbours = usual.neighbours[:1] + usual.neighbours[-1:] * (len(widths) - 1)
    return replace(usual, widths=widths, blocks=blocks, neighbours=neighbours)


def _numbers(text: str, flag: str, separator: str = ",") -> tuple[int, ...]:
    try:
        return tuple(int(each) for each in text.split(separator))
    except ValueError:
        raise UsageError(f"{flag} must hold whole numbers, not {text!r}.") from None


def _classes(text: str) -> dict[int, tuple[int, ...]]:
    classes: dict[int, tuple[int, ...]] = {}
    for name, _, gathered in (each.partition("=") for each in text.split(",")):
        (code,) = _numbers(name, "--classes")
        if code in classes or not 1 <= code <= 255:
            raise UsageError(f"--classes must name each class once, by a code from 1 to 255, not {text!r}.")
        classes[code] = _numbers(gathered or name, "--classes", "+")
    return classes
