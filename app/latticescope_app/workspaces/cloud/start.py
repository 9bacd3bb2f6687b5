"""The classes that strokes begin from and correct: the file's own, or a model's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from latticescope import Cloud
from latticescope.networks import MODELS, Model, relabelled
from latticescope.networks.settings import UNPERTURBED
from latticescope.operators import Stages
from latticescope.points.classes import PointClass
from latticescope.segment.model import StrokeModel
from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Role
from latticescope_app.workspaces.cloud import models
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.running import loaded, predict
from latticescope_app.workspaces.cloud.scan import LARGEST_CODE, Scan

NOTHING, FILE, OWN_MODEL = "nothing", "file", "model"
TITLES = {
    NOTHING: "Nothing",
    FILE: "The file's classes",
    **{name: settings.TITLES[name] for name in MODELS},
    OWN_MODEL: "A saved model",
}
ROLE = Role(
    label="Model",
    help="One that Export made from the strokes on another tile, or a network that you trained.",
    suffixes=models.SUFFIXES,
    absence="None yet",
)
# "start_classes" says which class each code of the start became, as "2=1 5=2". A class can then take another code,
# and keep its points. The codes of one that was removed have 0, and their points are labelled afresh.
DEFAULT_VIEW: Mapping[str, Any] = {"start": NOTHING, "start_classes": ""}


def numbers_by_code(page: Page) -> dict[int, int]:
    return {int(code): int(number) for code, number in re.findall(r"(\d+)=(\d+)", page.view["start_classes"])}


def _with_numbers(page: Page, numbers: Mapping[int, int]) -> Page:
    text = " ".join(f"{code}={number}" for code, number in sorted(numbers.items()))
    return replace(page, view={**page.view, "start_classes": text})


def starting_from(page: Page, start: str, given: Scan, brought: Iterable[PointClass] = ()) -> Page:
    """With a class for each that the start brings. For a saved model, those are `brought`."""
    numbers = {code: number for code, number in numbers_by_code(page).items() if number}
    page = _with_numbers(replace(page, view={**page.view, "start": start}), numbers)
    if start == NOTHING:
        return page
    return with_classes(page, given, models.classes_of(models.read_model(start)) if start in MODELS else brought)


def with_classes(page: Page, given: Scan, brought: Iterable[PointClass] = ()) -> Page:
    """Give every code of these and of the file a class, unless its class was removed."""
    classes, numbers = list(page.classes), numbers_by_code(page)
    for each in *brought, *map(PointClass.asprs, given.codes_in_use):
        if each.code and each.code not in numbers:
            if (same := next((own for own in classes if own.code == each.code), None)) is None:
                same = replace(each, number=max((own.number for own in classes), default=0) + 1)
                classes.append(same)
            numbers[each.code] = same.number
    return _with_numbers(replace(page, classes=tuple(classes)), numbers)


def without_class(page: Page, removed: int) -> Page:
    return _with_numbers(page, {code: number * (number != removed) for code, number in numbers_by_code(page).items()})


def start_labels(page: Page, given: Scan, own_model: Model | StrokeModel | None, stages: Stages) -> np.ndarray | None:
    """(n,) class numbers, or None if the page starts from nothing. The same array each time."""
    name = page.view["start"]
    model = loaded(name, stages) if name in MODELS else own_model if name == OWN_MODEL else None
    if model is not None:
        codes = stages.recent(_predicted, given.cloud, model, stages)
    elif name == FILE and given.codes is not None:
        codes = given.codes
    else:
        return None
    known = {each.number for each in page.classes}
    numbers = {each.code: each.number for each in page.classes if each.code} | numbers_by_code(page)
    pairs = tuple((code, number) for code, number in numbers.items() if number in known and code <= LARGEST_CODE)
    return stages.recent(_numbered, codes, tuple(sorted(pairs)))


def _predicted(cloud: Cloud, model: Model | StrokeModel, stages: Stages) -> np.ndarray:
    if isinstance(model, StrokeModel):
        codes = models.relabelled_by_strokes(cloud, model)
    else:
        codes = relabelled(cloud, predict(model, cloud, UNPERTURBED, stages).labels, model.description)
    return np.where((codes >= 0) & (codes <= LARGEST_CODE), codes, 0).astype(np.uint8)


def _numbered(codes: np.ndarray, pairs: tuple[tuple[int, int], ...]) -> np.ndarray | None:
    table = np.zeros(LARGEST_CODE + 1, np.int32)
    for code, number in pairs:
        table[code] = number
    labels = table[codes]
    return labels if labels.any() else None
