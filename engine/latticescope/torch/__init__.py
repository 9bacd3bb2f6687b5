"""Differentiable layers, and training. PyTorch is imported only by the parts that use it, when they are asked for."""

from typing import TYPE_CHECKING, Any

from latticescope.torch.job import Job
from latticescope.torch.plan import Plan, Progress
from latticescope.torch.process import TrainingProcess

if TYPE_CHECKING:
    from latticescope.torch.crf import DenseCRF
    from latticescope.torch.modules import BCL, LatticeFilter

__all__ = ["BCL", "DenseCRF", "Job", "LatticeFilter", "Plan", "Progress", "TrainingProcess"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from latticescope.torch import crf, modules

    return getattr(crf if name == "DenseCRF" else modules, name)
