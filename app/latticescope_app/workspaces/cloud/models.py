"""Models that label a scan with no strokes: a trained network, or what the strokes on another scan taught."""

from pathlib import Path

import numpy as np

from latticescope import Cloud
from latticescope.networks import Model, load_model, relabelled, weights
from latticescope.points.classes import PointClass
from latticescope.segment import model as taught
from latticescope.segment.model import StrokeModel
from latticescope_app.document.placement import on_best_device

SUFFIXES = (taught.SUFFIX, weights.SUFFIX)


def read_model(name: str) -> Model | StrokeModel:
    """A shipped network by its name, or a file of either kind."""
    return StrokeModel.load(name) if Path(name).suffix.lower() == taught.SUFFIX else load_model(name)


def classes_of(model: Model | StrokeModel) -> tuple[PointClass, ...]:
    return model.classes if isinstance(model, StrokeModel) else model.description.classes


def relabelled_by_strokes(cloud: Cloud, model: StrokeModel, *, everything: bool = False) -> np.ndarray:
    """(n,) codes, merged into the file's own as a network's are."""
    codes = on_best_device(lambda device: model.predict(cloud, device=device.NAME), len(cloud))
    replaced, own = relabelled(cloud, codes, everything=True), cloud.fields.get("classification")
    if everything or own is None or own.ndim != 1:
        return replaced
    return np.where(np.isin(own, [each.code for each in model.classes]), replaced, relabelled(cloud, codes))
