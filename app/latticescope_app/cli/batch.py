"""What `filter` and `segment` do with a folder: each file gets what the command would do to it alone."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from tqdm import tqdm

from latticescope.operators import report
from latticescope_app.cli import cluster
from latticescope_app.cli.arguments import Parser, UsageError
from latticescope_app.cli.job import Job
from latticescope_app.cli.progress import progress_bar
from latticescope_app.document.placement import Placement, placing

if TYPE_CHECKING:
    from latticescope.tuning.batch import Receipt, Task

_FEW_FILES = 10  # too few to repay starting a GPU
_MOST_NAMED = 10


def declare(parser: Parser) -> None:
    group = parser.add_argument_group(
        "for folders",
        "If IN is a folder, OUT is one too, and gets a result for each file. A second run does only what is missing "
        "or out of date. Without --overwrite it replaces only its own results, if they are unchanged.",
    )
    group.add_argument(
        "--format",
        metavar="TYPE",
        type=lambda text: "." + text.strip().lstrip(".").lower(),
        help="of the results, such as png or laz. Default: each input's own, or for an image's labels png.",
    )
    cluster.declare(group)


def run(job: Job, arguments: Namespace) -> int:
    """On a file, or on a folder."""
    if arguments.input and Path(arguments.input).is_dir():
        return _run_folder(job, arguments)
    for flag in (each for each in ("format", "workers", "scheduler") if getattr(arguments, each)):
        if Path(arguments.input).exists() or Path(arguments.output).suffix:
            raise UsageError(f"--{flag} is for a folder, which {arguments.input} is not.")
    if not Path(arguments.output).suffix and not Path(arguments.input).suffix and not Path(arguments.input).exists():
        raise OSError(f"There is no folder {arguments.input}. For a sample, end OUT in a type, such as .png.")
    with progress_bar("Reading"):
        lines = job.apply(arguments)
    sys.stdout.writelines(f"{line}\n" for line in lines)
    return 0


def _run_folder(job: Job, arguments: Namespace) -> int:
    from latticescope.tuning.batch import run_batch
    from latticescope.tuning.cluster import crew
    from latticescope_app.cli.batch_plan import planned

    tally, failed, told = Counter[str](), [], []
    with progress_bar("Listing the files"):
        tasks, notices = planned(job, arguments)
        for notice in notices:
            _say(f"latticescope: {notice}", sys.stderr)
        work = partial(_apply, job, arguments, len(tasks) <= _FEW_FILES)
        report("Starting", 0)
        with (
            crew(arguments.scheduler, arguments.workers) as team,
            closing(run_batch(work, tasks, arguments.output, overwrite=arguments.overwrite, team=team)) as receipts,
        ):
            for count, receipt in enumerate(receipts, 1):
                tally[receipt.state] += 1
                failed += [receipt.task.label] * (receipt.state == "failed")
                told += [receipt.lines] * bool(receipt.lines)
                _tell(receipt, count, len(tasks))
                report(f"{count:,} of {len(tasks):,} files", count / len(tasks))
    if failed:
        more = f" and {len(failed) - _MOST_NAMED:,} more" * (len(failed) > _MOST_NAMED)
        _say(f"latticescope: Failed: {', '.join(sorted(failed)[:_MOST_NAMED])}{more}.", sys.stderr)
    if summary := job.summary and job.summary(told, tally["skipped"] + tally["failed"]):
        _say(summary, sys.stdout)
    _say(f"{tally['written']:,} written, {tally['skipped']:,} up to date, {tally['failed']:,} failed.", sys.stdout)
    return int(bool(failed))


def _apply(job: Job, arguments: Namespace, is_one_off: bool, task: "Task", path: Path) -> Sequence[str]:
    """On a worker."""
    with placing(Placement(arguments.device, is_one_off)):
        if job.shortcut and job.shortcut(task.inputs["input"], path, task.settings):
            return []
        files = {role: type(getattr(arguments, role))(each) for role, each in task.inputs.items()}
        return job.apply(Namespace(**{**vars(arguments), **files, "output": path}))


def _tell(receipt: "Receipt", count: int, total: int) -> None:
    """Where no terminal shows the bar, each file gets a line. The window reads those."""
    label = receipt.task.label
    if receipt.lines or not sys.stderr.isatty():
        for line in f"[{count}/{total}] {receipt.state} {receipt.task.output}", *receipt.lines:
            _say(line, sys.stdout)
    for sentence in filter(None, (receipt.trouble, *receipt.notices)):
        _say(f"latticescope: {label}: {sentence}", sys.stderr)


def _say(line: str, stream: TextIO) -> None:
    """A file's name may hold line ends, a terminal's codes, or bytes that are not text."""
    plain = line if line.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
    encoding = stream.encoding or "utf-8"
    with tqdm.external_write_mode(stream) if sys.stderr.isatty() else nullcontext():
        print(plain.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
