"""Which device does a job: the user's choice of auto, cpu or cuda, and what came of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from latticescope.backend import cpu, devices
from latticescope.backend.devices import Device, NoGpu
from latticescope.operators import Stages
from latticescope_app.document.speeds import gpu_is_faster

Result = TypeVar("Result")


@dataclass
class Placement:
    choice: str = "cpu"
    is_one_off: bool = False  # then starting the GPU counts as part of the job
    used: Device = cpu
    note: str = ""  # why the job moved to the CPU

    @property
    def facts(self) -> tuple[str, ...]:
        """For the status bar."""
        return (self.note, self.used.describe()) if self.note else (self.used.describe(),)


_current: ContextVar[Placement | None] = ContextVar("placement", default=None)


@contextmanager
def placing(placement: Placement) -> Iterator[Placement]:
    """Let `placement` decide for the jobs that this thread does inside the block. Outside any, they use the CPU."""
    token = _current.set(placement)
    try:
        yield placement
    finally:
        _current.reset(token)


def current_placement() -> Placement:
    return _current.get() or Placement()


def device_for(items: int) -> Device:
    """Where a job on so many pixels or points would begin."""
    placement = current_placement()
    if placement.choice != "auto":
        return devices.device_named(placement.choice)
    try:
        return devices.gpu() if gpu_is_faster(items, is_one_off=placement.is_one_off) else cpu
    except NoGpu:
        return cpu


def on_best_device(job: Callable[[Device], Result], items: int, stages: Stages | None = None) -> Result:
    """`job(device)`. If the GPU's memory runs out, `auto` does the job again on the CPU."""
    placement = current_placement()
    device = placement.used = device_for(items)
    if device is cpu:
        return job(cpu)
    try:
        return job(device)
    except MemoryError as error:
        shortfall = str(error).rstrip(".")
    # Only here has the failed job let go of its arrays.
    if stages is not None:
        stages.forget(lambda value: devices.is_on_gpu(value) or (isinstance(value, str) and value == device.NAME))
    devices.gpu().release_memory()
    if placement.choice != "auto":
        raise MemoryError(f"The GPU is out of memory. {shortfall}. Choose the device auto or cpu.")
    placement.used, placement.note = cpu, "out of GPU memory, so finished on the CPU"
    return job(cpu)
