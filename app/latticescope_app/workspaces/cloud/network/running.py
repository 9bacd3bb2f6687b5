"""Run a network on a scan, and score it against the scan's own classes. All of it is remembered in `Stages`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latticescope import Cloud
from latticescope.metrics import confusion
from latticescope.metrics.confusion import Confusion
from latticescope.networks import MODELS, Inspection, Model, Perturbation, Prediction, load_model
from latticescope.networks.relabel import UNSCORED, truth_of
from latticescope.operators import Stages, report
from latticescope_app.document.placement import on_best_device
from latticescope_app.workspaces.cloud.scan import Scan

_TWINS = {"point-transformer": "point-transformer-scalar", "point-transformer-scalar": "point-transformer"}


@dataclass(frozen=True, eq=False)
class Labelling:
    """A prediction, point by point in the scan's order, whatever order the network was given."""

    prediction: Prediction
    rows: np.ndarray | None  # (n,) where each point was put, if they were shuffled
    labels: np.ndarray  # (n,) codes
    shown_nodes: np.ndarray  # (shown points,) the node of each
    counts: dict[int, int]  # of points, by code
    truth: np.ndarray | None  # (n,) see `truth_of`
    scores: Confusion | None

    def row_of(self, point: int) -> int:
        """The point as the network's inspection knows it."""
        return point if self.rows is None else int(self.rows[point])


@dataclass(frozen=True, eq=False)
class _Shuffled:
    cloud: Cloud
    rows: np.ndarray


def loaded(name: str, stages: Stages) -> Model:
    """The same object each time, until its file changes."""
    path = Path(name)
    return stages.run(_load, name, path.stat().st_mtime_ns if name not in MODELS and path.is_file() else 0)


def _load(name: str, _changed_ns: int) -> Model:
    return load_model(name)


def predict(model: Model, cloud: Cloud, perturbation: Perturbation, stages: Stages) -> Prediction:
    # `Stages` compares numbers by value, and other objects by identity.
    changes = tuple(vars(perturbation).values())
    return on_best_device(
        lambda device: stages.run(_predict, model, cloud, changes, device.NAME, stages), len(cloud), stages
    )


def _predict(model: Model, cloud: Cloud, changes: tuple, device: str, stages: Stages) -> Prediction:
    _release_tiles(stages)
    return model.run(cloud, device=device, perturbation=Perturbation(*changes), keep=True, stages=stages)


def _release_tiles(stages: Stages, but: Prediction | None = None) -> None:
    """An inspection of a large cloud holds a whole tile's layers, which `stages` cannot count."""

    def release(value: object) -> bool:
        if not isinstance(value, Inspection) or value.prediction.kept is not None or value.prediction is but:
            return False
        value.release()  # forgetting it is not enough, while the picture on screen keeps it alive
        return True

    stages.forget(release)


def label(model: Model, given: Scan, perturbation: Perturbation, stages: Stages, *, shuffle: bool = False) -> Labelling:
    mixed = stages.run(_shuffle, given.cloud) if shuffle else None
    prediction = predict(model, mixed.cloud if mixed else given.cloud, perturbation, stages)
    truth = stages.run(_truth, given.cloud, model)
    return stages.run(_labelling, prediction, mixed and mixed.rows, truth, given.scene.shown)


def _shuffle(cloud: Cloud) -> _Shuffled:
    report("Shuffling", 0)
    order = np.random.default_rng(1).permutation(len(cloud))
    rows = np.empty_like(order)
    rows[order] = np.arange(len(order))
    rgb = None if cloud.rgb is None else cloud.rgb.take(order, axis=0)
    fields = {name: each.take(order, axis=0) for name, each in cloud.fields.items()}
    # It keeps the units. This cloud is never written.
    return _Shuffled(cloud.replaced(cloud.xyz.take(order, axis=0), rgb, fields), rows)


def _truth(cloud: Cloud, model: Model) -> np.ndarray | None:
    """A classifier's codes number its own classes, and have nothing to do with a file's."""
    codes = np.array([each.code for each in model.description.classes])
    return truth_of(cloud, codes) if model.description.task == "segmentation" else None


def _labelling(
    prediction: Prediction, rows: np.ndarray | None, truth: np.ndarray | None, shown: np.ndarray
) -> Labelling:
    labels, owners = prediction.labels, prediction.layout.survey.owners
    if rows is not None:
        labels, owners = labels[rows], owners[rows]
    counts = {code: int(np.count_nonzero(labels == code)) for code in prediction.codes.tolist()}
    scores = None if truth is None else confusion(truth, labels, ignore=UNSCORED)
    return Labelling(prediction, rows, labels, owners[shown], counts, truth, scores)


def inspect(prediction: Prediction, stages: Stages) -> Inspection:
    _release_tiles(stages, but=prediction)
    return stages.run(Inspection, prediction)


def twin_of(name: str, prediction: Prediction, cloud: Cloud, stages: Stages) -> Inspection | None:
    """The shipped model with the other kind of attention. A cloud of several tiles is spared the second run.

    Under Nadaraya–Watson weights there is nothing to compare.
    """
    if name not in _TWINS or prediction.kept is None or prediction.runner.perturbation.bandwidth is not None:
        return None
    return inspect(predict(loaded(_TWINS[name], stages), cloud, prediction.runner.perturbation, stages), stages)
