"""Read a job's folder into examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from latticescope.io import CLOUD_SUFFIXES, clouds_among, read_cloud
from latticescope.metrics.confusion import as_labels
from latticescope.neighbours import knn
from latticescope.networks.likeness import usual_ranges
from latticescope.networks.relabel import withheld_of
from latticescope.networks.settings import Description, require_whole
from latticescope.operators import report
from latticescope.operators.progress import hushed
from latticescope.points.classes import PointClass
from latticescope.points.cloud import Cloud
from latticescope.points.units import metres_per_unit
from latticescope.torch.examples import Crops, Examples, Objects
from latticescope.torch.job import Job
from latticescope.torch.scenes import points_of, scene_of

_LABEL_FIELDS = ("classification", "label")
_OBJECT_VOXEL = 0.12  # of its radius
_SPACING_NEIGHBOURS = 5


def examples_of(job: Job) -> Examples:
    if not job.folder.is_dir():
        raise NotADirectoryError(f"{job.folder} is not a folder. Name one that holds labelled clouds.")
    paths = _clouds_under(job.folder)
    if not paths:
        raise ValueError(f"{job.folder} holds no cloud. They can be {', '.join(CLOUD_SUFFIXES)}.")
    branches = sorted({job.folder / path.relative_to(job.folder).parts[0] for path in paths})
    by_class = len(branches) > 1 and all(each.is_dir() for each in branches)
    task = job.task or ("classification" if by_class and not job.classes and not _has_parts(paths) else "segmentation")
    if task != "classification":
        return _crops(job, paths)
    if not by_class:
        raise ValueError(f"To classify, {job.folder} must hold a folder of clouds for each of two or more classes.")
    return _objects(job, branches)


def _has_parts(paths: Sequence[Path]) -> bool:
    """Whether some cloud has points of several classes, so that subfolders merely sort the scans."""
    fields = (_label_field(read_cloud(path)) for path in _reported("Reading the clouds", paths))
    return any(field is not None and len(np.unique(field[field > 0])) > 1 for field in fields)


def _clouds_under(folder: Path) -> list[Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return clouds_among(path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))


def _reported(step: str, paths: Sequence[Path]) -> Iterator[Path]:
    for done, path in enumerate(paths):
        report(step, done / len(paths))
        yield path


def _crops(job: Job, paths: list[Path]) -> Crops:
    require_whole("crop_nodes", (job.crop_nodes,), 64, 10**7)
    codes, spacings, scenes = set[int](), [], []
    for path in _reported("Reading the clouds", paths):  # twice over, so that only one file is held at a time
        cloud = read_cloud(path)
        codes.update(np.unique(_labels_of(cloud, path)).tolist())
        spacings.append(_spacing_of(cloud))
    groups = job.classes or {code: (code,) for code in sorted(codes) if code > 0}
    if absent := [code for code, gathered in groups.items() if not codes & set(gathered)]:
        raise ValueError(f"No point in {job.folder} is of class {absent[0]}. They have {sorted(codes)}.")
    if len(groups) < 2:
        raise ValueError(f"Training needs two classes or more, and {job.folder} has {len(groups)}. Code 0 is none.")
    classes = tuple(map(PointClass.asprs, groups))
    voxel_size = job.voxel_size if job.voxel_size is not None else float(f"{np.median(spacings):.2g}") or 1.0
    description = Description(job.settings, classes, voxel_size, job.task or "segmentation", credit=job.credit)
    for path in _reported("Preparing the clouds", paths):
        cloud = read_cloud(path)
        with hushed():
            scenes.append(scene_of(cloud, _allowed(_labels_of(cloud, path), groups), description))
    senses = tuple(name for name in description.senses if any(name in scene.points.senses for scene in scenes))
    usual = usual_ranges([scene.measures for scene in scenes])
    return Crops(scenes, replace(description, senses=senses, usual=usual), job.crop_nodes)


def _objects(job: Job, folders: list[Path]) -> Objects:
    if job.classes:
        raise ValueError("A classifier's classes are its folders, so --classes does not apply.")
    classes = tuple(PointClass(code, folder.name, code) for code, folder in enumerate(folders, 1))
    voxel_size = _OBJECT_VOXEL if job.voxel_size is None else job.voxel_size
    description, by_class = Description(job.settings, classes, voxel_size, "classification", credit=job.credit), []
    for folder in _reported("Reading the clouds", folders):
        if len(paths := _clouds_under(folder)) < 2:
            raise ValueError(f"{folder} needs two clouds or more: one to learn from, and one to validate on.")
        with hushed():
            by_class.append([points_of(read_cloud(path), description)[0] for path in paths])
    senses = tuple(name for name in description.senses if any(name in own.senses for each in by_class for own in each))
    return Objects(by_class, replace(description, senses=senses))


def _label_field(cloud: Cloud) -> np.ndarray | None:
    field = next((cloud.fields[name] for name in _LABEL_FIELDS if name in cloud.fields), None)
    return field if field is not None and field.ndim == 1 else None


def _labels_of(cloud: Cloud, path: Path) -> np.ndarray:
    """Withheld points have none."""
    if (field := _label_field(cloud)) is None:
        raise ValueError(f"{path} has no labels. They must be in a field named {' or '.join(_LABEL_FIELDS)}.")
    return np.where(withheld_of(cloud), -1, as_labels(field, f"The labels of {path}").astype(np.int64))


def _allowed(labels: np.ndarray, groups: Mapping[int, tuple[int, ...]]) -> np.ndarray:
    """A code that two classes gather may be either."""
    allowed = np.zeros(len(labels), np.int64)
    for bit, gathered in enumerate(groups.values()):
        allowed[np.isin(labels, gathered)] |= 1 << bit
    return allowed


def _spacing_of(cloud: Cloud) -> float:
    """In metres, how far the usual point must reach to hold a few others."""
    xyz = cloud.cartesian[np.isfinite(cloud.xyz).all(axis=1)] * metres_per_unit(cloud)
    if not len(xyz):
        return 0.0
    return float(
        np.median(knn(xyz, min(_SPACING_NEIGHBOURS + 1, len(xyz)), queries=xyz[:: len(xyz) // 4096 + 1])[1][:, -1])
    )
