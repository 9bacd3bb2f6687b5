"""From a command's flags and folders to a task for each file. What is wrong for all of them is refused here."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from latticescope import io
from latticescope.tuning.batch import Task, digest_of
from latticescope.tuning.folders import is_same, listing_of, output_names
from latticescope.tuning.pairing import partners
from latticescope_app.cli.arguments import FILE_FLAGS, UsageError
from latticescope_app.cli.job import Job, Terms

_ALSO_NOTES = (*io.TABLE_SUFFIXES, ".bin")  # beside photos or scans, these are seldom inputs
_OF_ONE_IMAGE = ("probabilities", "truth")


def planned(job: Job, arguments: Namespace) -> tuple[list[Task], list[str]]:
    """The tasks, and what the user should know of the files that have none."""
    root, output = Path(arguments.input).absolute(), arguments.output.absolute()
    named = {flag: Path(each).absolute() for flag in FILE_FLAGS if (each := getattr(arguments, flag, None))}
    folders = {flag: each for flag, each in named.items() if each.is_dir()}
    _check_output(output, [root, *folders.values()])
    listing = listing_of(root, output, folders.values())
    terms = _terms_by_file(job, arguments, root, listing.files)
    kinds = list({id(each): each for each in terms.values()}.values())
    for flag in folders.keys() - {flag for each in kinds for flag in each.partners}:
        raise UsageError(f"--{flag} takes a file, and {folders[flag]} is a folder.")
    shared = _shared_files(arguments, {flag: each for flag, each in named.items() if flag not in folders})

    names = {path.relative_to(root): each for path, each in terms.items()}
    outputs = output_names({name: arguments.format or _format_of(name, each) for name, each in names.items()})
    tasks = [
        Task(job.name, str(name), outputs[name].as_posix(), {"input": str(root / name), **shared}, each.settings)
        for name, each in names.items()
    ]
    notices = [f"Left out {each}, as a batch writes there." for each in listing.results if not is_same(each, output)]
    for flag, folder in folders.items():
        suffixes = {suffix for each in kinds for suffix in each.partners.get(flag, ())}
        files = listing_of(folder, output, [root, *folders.values()]).files
        inputs = set(map(os.path.realpath, terms)) if is_same(folder, root) else set()
        files = [each for each in files if each.suffix.lower() in suffixes and os.path.realpath(each) not in inputs]
        tasks = _paired(tasks, flag, folder, files, notices)
    used = {each for task in tasks for each in task.inputs.values()}
    notices += _left_out([path for path in listing.files if str(path) not in used])
    tasks += [
        Task(job.name, name := str(path.relative_to(root)), name, trouble=f"Cannot read the folder: {why}.")
        for path, why in listing.closed.items()
    ]
    return _guarded(tasks, output, used), notices


def _check_output(output: Path, folders: Sequence[Path]) -> None:
    if any(is_same(output, each) for each in folders):
        raise UsageError(f"OUT must be a folder of its own, and {output} holds inputs. It may be a subfolder.")
    if not output.is_dir() and (output.exists() or output.suffix.lower() in (*io.IMAGE_SUFFIXES, *io.CLOUD_SUFFIXES)):
        raise UsageError(f"IN is a folder, so OUT must be one, and {output.name} is a file's name. See --format.")


def _terms_by_file(job: Job, arguments: Namespace, root: Path, files: Sequence[Path]) -> dict[Path, Terms]:
    """Of images and clouds, those that the flags can apply to."""
    kinds = {is_cloud: found for is_cloud in (False, True) if (found := _AMONG[is_cloud](files))}
    if not kinds:
        raise ValueError(f"{root} holds no image and no cloud. {' '.join(_left_out(files))}".rstrip())
    terms, refusals = {}, []
    for is_cloud in sorted(kinds, key=lambda each: _may_be_notes(kinds[each])):
        try:
            terms[is_cloud] = _checked_format(job.terms(arguments, is_cloud), arguments.format)
        except UsageError as refusal:
            refusals.append(refusal)
    if not terms:
        raise refusals[0]
    wanted = [each for each in terms if not _may_be_notes(kinds[each])] or list(terms)
    return {path: terms[is_cloud] for is_cloud in wanted for path in kinds[is_cloud]}


_AMONG = {False: io.images_among, True: io.clouds_among}


def _may_be_notes(files: Sequence[Path]) -> bool:
    return all(path.suffix.lower() in _ALSO_NOTES for path in files)


def _checked_format(terms: Terms, suffix: str | None) -> Terms:
    if suffix and suffix not in terms.formats:
        raise UsageError(f"--format must be one of {', '.join(each[1:] for each in terms.formats)}, not {suffix[1:]}.")
    return terms


def _format_of(name: PurePath, terms: Terms) -> str:
    return name.suffix.lower() if name.suffix.lower() in terms.kept_formats else terms.usual_format


def _shared_files(arguments: Namespace, named: Mapping[str, Path]) -> dict[str, str]:
    """Those that every task reads. A name with no file and no suffix is that of a built-in sample or model."""
    files = {
        flag: str(path)
        for flag, path in named.items()
        if path.exists() or path.suffix or isinstance(getattr(arguments, flag), Path)
    }
    for flag, path in files.items():
        digest_of(path)
        if flag in _OF_ONE_IMAGE:
            raise UsageError(f"--{flag} must be a folder, as IN is, with a file of a matching name for each input.")
    return files


def _paired(tasks: Sequence[Task], flag: str, folder: Path, files: Sequence[Path], notices: list[str]) -> list[Task]:
    found = partners([PurePath(task.label) for task in tasks], [PurePath(each.relative_to(folder)) for each in files])
    if not any(found.values()):
        raise ValueError(f"No file in {folder} is named like an input, such as {tasks[0].label}. Check --{flag}.")
    if spare := sorted({each.relative_to(folder) for each in files} - {one for own in found.values() for one in own}):
        notices.append(f"No input goes with {_counted(spare)} in {folder}, such as {spare[0]}.")

    def completed(task: Task, own: Sequence[PurePath]) -> Task:
        if len(own) == 1:
            return replace(task, inputs={**task.inputs, flag: str(folder / own[0])})
        if own:
            return replace(task, trouble=f"Each of {', '.join(map(str, own))} could be its {flag}. Keep one.")
        return replace(task, trouble=f"No file in {folder} has a matching name.")

    return [completed(task, found[PurePath(task.label)]) for task in tasks]


def _guarded(tasks: Sequence[Task], output: Path, inputs: Collection[str]) -> list[Task]:
    """Not even --overwrite replaces an input, as could happen with IN inside OUT."""
    real, takers = set(map(os.path.realpath, inputs)), Counter(task.output for task in tasks)

    def guarded(task: Task) -> Task:
        if os.path.realpath(target := output / task.output) in real:
            return replace(task, trouble=f"Its result would replace the input {target}. Choose another OUT.")
        if takers[task.output] > 1:
            return replace(task, trouble=f"Another input's result would be {task.output} too. Rename one.")
        return task

    return [guarded(task) for task in tasks]


def _left_out(files: Sequence[Path]) -> list[str]:
    kinds = ", ".join(sorted({path.suffix.lower() or "no suffix" for path in files})[:8])
    return [f"Left out {_counted(files)} of another type: {kinds}."] if files else []


def _counted(files: Collection[object]) -> str:
    return f"{len(files):,} file{'s' * (len(files) > 1)}"
