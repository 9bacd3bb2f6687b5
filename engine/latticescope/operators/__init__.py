"""What every operator shares: parameters, the probe, the stage cache, progress and cancelling."""

from latticescope.operators.parameters import Parameter, resolve
from latticescope.operators.probe import Probe
from latticescope.operators.progress import Cancelled, Watcher, checkpoint, report, watched
from latticescope.operators.registry import OPERATORS, Operator, register
from latticescope.operators.stages import Stages

__all__ = [
    "OPERATORS",
    "Cancelled",
    "Operator",
    "Parameter",
    "Probe",
    "Stages",
    "Watcher",
    "checkpoint",
    "register",
    "report",
    "resolve",
    "watched",
]
