"""`load_model`, and the trained network that it gives."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import latticescope_assets
from latticescope.backend.devices import device_named, device_of
from latticescope.io.errors import AnyPath
from latticescope.networks.layout import layout_of
from latticescope.networks.network import has_image
from latticescope.networks.pixels import Photo
from latticescope.networks.prediction import Prediction, Runner, predicted
from latticescope.networks.settings import (
    ARCHITECTURES,
    UNPERTURBED,
    Description,
    Perturbation,
    TransformerSettings,
    require_whole,
)
from latticescope.networks.tiles import TILE_NODES
from latticescope.networks.weights import SUFFIX, Tensors, description_from_json, read_tensors
from latticescope.operators import Stages
from latticescope.points.cloud import Cloud

MODELS = tuple(ARCHITECTURES)  # those that are shipped
FOLDER = latticescope_assets.FOLDER / "models"


class UnlikeTrainingData(UserWarning):
    """The cloud is of another kind than the model learned from."""


@dataclass(frozen=True, eq=False)
class Model:
    description: Description
    weights: Tensors = field(repr=False)
    validation: Mapping[str, Any] = field(default_factory=dict)  # its scores on data held out from training

    def predict(self, cloud: Cloud | ArrayLike, *, device: str | None = None, **options: Any) -> np.ndarray:
        """(n,) a class code for each point, or 0 where it is not finite. The cloud's own classes are never read.

        It warns with `UnlikeTrainingData` if the cloud is. `run` tells the options, and gives more than labels.
        """
        home, whole = device_of(cloud), cloud if isinstance(cloud, Cloud) else Cloud(cloud)
        prediction = self.run(whole, device=device or home.NAME, **options)
        if prediction.notice:
            warnings.warn(prediction.notice, UnlikeTrainingData, stacklevel=2)
        return home.put(prediction.labels)

    def run(
        self,
        cloud: Cloud,
        *,
        device: str = "cpu",
        photo: Photo | None = None,
        smoothing: float | None = None,
        perturbation: Perturbation = UNPERTURBED,
        keep: bool = False,
        stages: Stages | None = None,
        tile_nodes: int = TILE_NODES,
    ) -> Prediction:
        """Labels, probabilities and all that an `Inspection` needs.

        device: "cpu" or "cuda", for the neighbours, the lattices, the network and the CRF.
        photo: the image of SPLATNet 2D-3D, in place of the view from above.
        smoothing: the weight of the CRF, in place of the model's own. Raising it makes small patches vanish.
        keep: keep every layer's output if the cloud is one tile, so that inspecting it is immediate.
        stages: with it, a later call on the same cloud redoes only what its changes affect.
        tile_nodes: lowering it saves memory, and costs time.
        """
        self._check(photo, smoothing, perturbation, tile_nodes)
        device_named(device)
        layout = (stages or Stages()).run(layout_of, cloud, self.description, photo, tile_nodes)
        runner = Runner(self.description, self.weights, layout, perturbation, device)
        return predicted(
            runner, self.description.smoothing if smoothing is None else smoothing, keep=keep, stages=stages
        )

    def _check(self, photo: Photo | None, smoothing: float | None, perturbation: Perturbation, tile_nodes: int) -> None:
        settings = self.description.settings
        require_whole("tile_nodes", (tile_nodes,), 1000, 2**31)
        if photo is not None and not has_image(settings):
            raise ValueError("Only SPLATNet 2D-3D takes a photo.")
        if perturbation != UNPERTURBED and not isinstance(settings, TransformerSettings):
            raise ValueError("Only a Point Transformer has attention to perturb.")
        if smoothing is not None and not 0 <= smoothing < np.inf:
            raise ValueError(f"smoothing must be a number from 0, not {smoothing!r}.")
        if smoothing and self.description.task == "classification":
            raise ValueError("A classifier gives one label, so there is nothing to smooth.")


def load_model(name: AnyPath) -> Model:
    """A shipped model by its name in `MODELS`, or one that `latticescope train` wrote, by its path.

    >>> [each.code for each in load_model("splatnet").description.classes]
    [2, 5, 6, 1]
    """
    path = FOLDER / f"{name}{SUFFIX}" if name in MODELS else Path(name)
    if not path.suffix and not path.exists():
        raise ValueError(f"There is no model {str(name)!r}. Name a {SUFFIX} file, or one of {', '.join(MODELS)}.")
    tensors, header = read_tensors(path)
    if "image_classifier" in header:
        raise OSError(f"Cannot use {path}: it classifies images. Give it to `latticescope classify`.")
    if "history" in header:
        raise OSError(f"{path} is the checkpoint of an unfinished run. Finish it with `latticescope train --resume`.")
    try:
        description = description_from_json(header["description"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise OSError(f"Cannot read {path}: its settings are damaged ({error}).") from None
    if not all(np.isfinite(each).all() for each in tensors.values()):
        raise OSError(f"Cannot read {path}: some of its weights are not finite. Train it again.")
    return Model(description, tensors, header.get("validation", {}))
