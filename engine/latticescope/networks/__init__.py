"""The Point Transformer and SPLATNet: each written once, and run here with no PyTorch."""

from latticescope.networks.inspection import Inspection
from latticescope.networks.model import MODELS, Model, UnlikeTrainingData, load_model
from latticescope.networks.pixels import Photo
from latticescope.networks.prediction import Prediction
from latticescope.networks.relabel import relabelled
from latticescope.networks.settings import Perturbation

__all__ = [
    "MODELS",
    "Inspection",
    "Model",
    "Perturbation",
    "Photo",
    "Prediction",
    "UnlikeTrainingData",
    "load_model",
    "relabelled",
]
