"""What a dropped folder holds, by its name or else by its files."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from latticescope import io
from latticescope.coding.folders import files_under
from latticescope.io.masks import looks_like_mask
from latticescope.tuning.tasks import GUIDES, INPUTS, OUTPUTS, STROKES, TASKS, TRUTH
from latticescope_app.document.page import Page, Source
from latticescope_app.workspaces.tune.settings import FOLDERS, OWN, PAIRS, UNTUNED, task_of

# The first that fits wins, so that `predicted_masks` holds outputs.
_WORDS = {
    OUTPUTS: r"prob|logit|output|pred|softmax|unar|scores",
    STROKES: r"stroke|scribble",
    GUIDES: r"guide",
    TRUTH: r"truth|(?<![a-z])gt|label|mask|annot|clean|target|reference|segmentation",
    INPUTS: r"image|img|photo|input|noisy|rgb|coarse|scans",
}


def with_folder(page: Page, role: str, folder: Path) -> Page:
    """The first of one's own folders takes the place of the example, or of a study, and of its tuned values."""
    if page.source.sample != OWN:
        page = replace(page, source=Source(sample=OWN), attachments={}, parameters={**page.parameters, **UNTUNED})
    view = {**page.view, "topic": PAIRS, "reading": page.view["reading"] + 1}
    return replace(page.with_attachment(role, Source.of_file(folder)), view=view)


def with_dropped(page: Page, folder: Path) -> Page:
    """A folder that holds the folders of inputs and truth stands for them all."""
    if found := folders_within(folder):
        page = replace(page, attachments={})
    for role, each in (found or {_role_of(folder, page): folder}).items():
        page = with_folder(page, role, each)
    return replace(page, view={**page.view, "task": _implied_task(page)})


def folders_within(folder: Path) -> dict[str, Path]:
    """By role, or none unless it has inputs and truth. Pictures win over lists and XML, as in VOC's `ImageSets`."""
    named = [each for each in sorted(folder.iterdir()) if each.is_dir() and _named(each)]
    named.sort(key=lambda each: not files_under(each, (*io.IMAGE_SUFFIXES, ".npz")))
    found = {_named(each): each for each in reversed(named)}
    return found if {INPUTS, TRUTH} <= found.keys() else {}


def _named(folder: Path) -> str:
    return next((role for role, words in _WORDS.items() if re.search(words, folder.name.lower())), "")


def _role_of(folder: Path, page: Page) -> str:
    if not (files := files_under(folder, None)):
        raise ValueError(f"{folder} is empty. Drop a folder of inputs, of a network's outputs or of ground truth.")
    if role := _named(folder):
        return role
    if all(each.suffix.lower() in (".npy", ".npz") for each in files):
        return OUTPUTS
    return TRUTH if _holds_masks(folder) or (page.source.sample == OWN and INPUTS in page.attachments) else INPUTS


def _holds_masks(folder: Path) -> bool:
    with suppress(OSError, IndexError):
        return looks_like_mask(files_under(folder)[0])
    return False


def _implied_task(page: Page) -> str:
    """The operator stays if it can use these folders."""
    folders = {role: Path(each.path) for role, each in page.attachments.items() if role in FOLDERS}
    task, files = task_of(page), files_under(folders[INPUTS], None) if INPUTS in folders else []
    if io.clouds_among(files) and not io.images_among(files):
        return "cloud-colours" if task.name == "cloud-colours" and STROKES not in folders else "cloud-strokes"
    if list(folders) == [INPUTS] and len({each.parent for each in files} - {folders[INPUTS]}) > 1:
        return "coding"
    wants_masks = task.name in ("crf", "strokes") and not folders.keys() & {OUTPUTS, STROKES}
    if folders.keys() <= task.roles.keys() and not (
        wants_masks and TRUTH in folders and not _holds_masks(folders[TRUTH])
    ):
        return task.name
    usual = next((each.name for each in TASKS.values() if folders.keys() == each.roles.keys()), task.name)
    return "crf" if OUTPUTS in folders else "strokes" if STROKES in folders else usual
