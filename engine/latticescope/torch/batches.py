"""Each step's batch follows from the seed and the step alone, so a GPU's can be made ahead, in other processes."""

import multiprocessing
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch.utils.data import DataLoader

from latticescope.backend import cpu
from latticescope.networks.links import joined
from latticescope.operators.progress import hushed
from latticescope.torch.examples import Example, Examples
from latticescope.torch.plan import Plan

_WORTH_PROCESSES = 500  # crops


@dataclass(frozen=True)
class _Drawing:
    examples: Examples
    plan: Plan

    def __call__(self, step: int) -> Example:
        rng = np.random.default_rng([self.plan.seed, step])
        with hushed():
            return joined([self.examples.draw(rng) for _ in range(self.plan.batch)])


def batches(examples: Examples, plan: Plan, first: int) -> Iterator[Example]:
    """From step `first` to the last. On the CPU the network has all the cores, and a daemon may start no process."""
    steps = range(first, plan.steps + 1)
    ahead = plan.device != "cpu" and len(steps) * plan.batch > _WORTH_PROCESSES
    workers = cpu.THREADS - 1 if ahead and not multiprocessing.current_process().daemon else 0
    return iter(DataLoader(steps, batch_size=None, num_workers=workers, collate_fn=_Drawing(examples, plan)))
