"""What the strokes on one cloud taught, as a model that labels the next. docs/survey.md describes its file."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from latticescope.backend.devices import device_named, to_host
from latticescope.backend.memory import require_memory
from latticescope.io import replacing
from latticescope.io.errors import AnyPath
from latticescope.io.notices import notify
from latticescope.mean_field import mean_field
from latticescope.operators import Stages, report, resolve
from latticescope.points.classes import PointClass, codes_of
from latticescope.points.cloud import Cloud
from latticescope.points.subsample import subsample
from latticescope.points.units import metres_per_unit
from latticescope.segment.classifier import fit
from latticescope.segment.cloud import PARAMETERS, SegmentedCloud
from latticescope.segment.doubts import points_of_nodes
from latticescope.segment.evidence import logits_of, spread_over
from latticescope.segment.features import COLOUR, SHAPE, Features, node_features
from latticescope.segment.scene import Scene, pairwise_of, scene_of_nodes

SUFFIX = ".lsmodel"
VERSION = 1  # also of the features: a change to `features.py` that alters their meaning needs a new one
_FORMAT = "latticescope-strokes"
_SMOOTHING = ("sigma_space", "weight", "iterations")
_OPTIONAL = ((COLOUR,), ("intensity",), ("number_of_returns", "return_number"))
_EXAMPLES = 24_000
_PENALTY, _STEPS = 0.005, 60
_BALANCE = 0.7  # 1 would weigh all classes alike, and 0 all nodes
_BYTES_A_NODE = 900
_HUGE = 1e20  # for a coefficient, which is used in float32
_WIDEST_GAP = 3  # in voxels. It is about 1 in the cloud that taught the model


@dataclass(frozen=True, eq=False)
class Classifier:
    clues: tuple[str, ...]  # what it reads, as in `Features.clues`
    coefficients: np.ndarray  # (L, f) on the measures themselves, which means the same in any cloud


@dataclass(frozen=True, eq=False)
class StrokeModel:
    """A classifier of nodes and the mean-field's settings. Paths do not carry over, as they begin at the strokes."""

    classes: tuple[PointClass, ...]
    voxel_metres: float
    smoothing: dict[str, float]
    classifiers: tuple[Classifier, ...]  # the one that reads most comes first. A cloud gets the first that it can feed

    @classmethod
    def taught(
        cls,
        cloud: Cloud,
        result: SegmentedCloud,
        classes: Iterable[PointClass] | None = None,
        *,
        stages: Stages | None = None,
        **parameters: float,
    ) -> "StrokeModel":
        """From `SEGMENT_CLOUD.run`'s `result` on `cloud`, with its `parameters`. By default a number is its code."""
        values, scene = resolve(PARAMETERS, parameters), result.scene
        labels = result.labels[points_of_nodes(result)]
        numbers, columns, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(numbers) < 2:
            raise ValueError("A model needs two classes, and the labels have one. Paint another.")
        known = {
            each.number: each for each in (map(PointClass.asprs, numbers.tolist()) if classes is None else classes)
        }
        codes_of(numbers, known.values())
        shares = sizes ** (1 - _BALANCE) / np.sum(sizes ** (1 - _BALANCE))
        groups = [
            spread_over(np.flatnonzero(columns == column), int(_EXAMPLES * share) + 1)
            for column, share in enumerate(shares)
        ]
        nodes = np.concatenate(groups)
        weights = (shares / [len(group) for group in groups])[columns[nodes]]
        features, classifiers = (stages or Stages()).run(node_features, scene), []
        choices = _choices(_clues_of(scene))
        for done, clues in enumerate(choices):
            report("Making the model", done / len(choices))
            classifiers.append(_classifier(features, clues, nodes, columns[nodes], weights))
        return cls(
            tuple(known[number] for number in numbers.tolist()),
            float(scene.nodes.voxel_size * metres_per_unit(cloud)[0]),
            {name: values[name] for name in _SMOOTHING},
            tuple(classifiers),
        )

    def predict(self, cloud: Cloud, *, device: str = "cpu") -> np.ndarray:
        """(n,) class codes. A point that is not finite gets 0."""
        nodes = subsample(cloud, self.voxel_metres)
        require_memory((_BYTES_A_NODE + 40.0 * len(self.classes)) * len(nodes), f"Labelling {len(nodes):,} voxels")
        scene = scene_of_nodes(nodes)
        if (gap := _usual_gap(scene)) > _WIDEST_GAP:
            notify(
                f"This cloud's points lie some {gap:.0f} times as far apart as those that taught the model, "
                "or it is in another unit. Expect poor labels."
            )
        features, present = node_features(scene), _clues_of(scene)
        classifier = next(each for each in self.classifiers if present.issuperset(each.clues))
        rows = np.isin(features.clues, classifier.clues)
        if rows.sum() != classifier.coefficients.shape[1]:
            raise ValueError("The model does not fit this release's features, so it is damaged. Save it again.")
        coefficients = np.zeros((len(self.classes), len(rows)))
        coefficients[:, rows] = classifier.coefficients
        coefficients[:, -1] += coefficients @ features.means
        logits = logits_of((coefficients / features.gains).astype(np.float32), features.rows, 0)
        del features
        term = pairwise_of(scene, self.smoothing["sigma_space"], device), self.smoothing["weight"]
        unary = device_named(device).put(np.negative(logits.T, order="C"))
        best = to_host(mean_field(unary, [term], int(self.smoothing["iterations"]))).argmax(axis=1)
        return nodes.to_points(np.array([each.code for each in self.classes], np.int32)[best], 0)

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        stored = {"format": _FORMAT, "version": VERSION, **asdict(self)}
        with replacing(path, overwrite=overwrite) as temporary:
            temporary.write_text(json.dumps(stored, default=np.ndarray.tolist) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: AnyPath) -> "StrokeModel":
        try:
            stored = json.loads(Path(path).read_bytes())
            if stored["format"] != _FORMAT:
                raise ValueError(stored["format"])
            if (version := stored["version"]) <= VERSION:
                return cls._from_json(stored)
        except OSError as error:
            raise OSError(f"Cannot read {path}: {error.strerror}. Check the name.") from None
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            raise OSError(f"Cannot read {path}: it is damaged, or not a model from strokes. Save it again.") from None
        raise OSError(f"Cannot read {path}: it is version {version}, and this release reads {VERSION}. Upgrade it.")

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> "StrokeModel":
        classes = tuple(PointClass(each["number"], str(each["name"]), each["code"]) for each in stored["classes"])
        classifiers = tuple(
            Classifier(tuple(map(str, each["clues"])), np.array(each["coefficients"], float))
            for each in stored["classifiers"]
        )
        arrays, voxel = [each.coefficients for each in classifiers], float(stored["voxel_metres"])
        is_sound = all(each.ndim == 2 and len(each) == len(classes) and abs(each).max() < _HUGE for each in arrays)
        if not (is_sound and classifiers[-1].clues == (SHAPE,) and 1 / _HUGE < voxel < _HUGE):
            raise ValueError(stored)
        values = resolve(PARAMETERS, {name: stored["smoothing"][name] for name in _SMOOTHING})
        return cls(classes, voxel, {name: values[name] for name in _SMOOTHING}, classifiers)


def _usual_gap(scene: Scene) -> float:
    """In voxels, from a node to the nearest other."""
    xyz, rows = scene.geometry.xyz, slice(None, None, len(scene.nodes) // 10_000 + 1)
    return float(np.median(np.linalg.norm(xyz[rows] - xyz[scene.geometry.neighbours[rows, 0]], axis=1)))


def _clues_of(scene: Scene) -> set[str]:
    """LAS has every field whether or not it was recorded, so one that never varies is taken as missing."""
    nodes = scene.nodes
    columns = [(COLOUR, nodes.rgb), *zip(nodes.echo_fields, nodes.echoes.T, strict=True)]
    return {SHAPE, *(name for name, values in columns if (values != values[:1]).any())}


def _choices(present: set[str]) -> list[tuple[str, ...]]:
    """Shape with each choice of the other clues, from all of them to none."""
    options = [(group, ()) for group in _OPTIONAL if present.issuperset(group)]
    return [sum(chosen, (SHAPE,)) for chosen in product(*options)]


def _classifier(
    features: Features, clues: tuple[str, ...], nodes: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> Classifier:
    rows = np.isin(features.clues, clues)
    nothing = np.zeros((classes.max() + 1, rows.sum()), np.float32)
    examples = features.rows.take(nodes, axis=1)[rows]
    coefficients = fit(examples, classes, weights, nothing, penalty=_PENALTY, steps=_STEPS) * features.gains[rows]
    coefficients[:, -1] -= coefficients @ features.means[rows]
    return Classifier(clues, coefficients)
