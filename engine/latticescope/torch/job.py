"""A request to train on a folder. It needs no PyTorch until it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from latticescope.networks.settings import Settings, TransformerSettings
from latticescope.torch.plan import Plan, Progress, checked_checkpoint


@dataclass(frozen=True)
class Job:
    folder: Path  # of labelled clouds; or, for a classifier, of one folder of clouds for each class
    output: Path  # NAME.safetensors
    settings: Settings = field(default_factory=TransformerSettings)
    plan: Plan = field(default_factory=Plan)
    task: str | None = None  # by default classification, if the clouds are all in subfolders
    classes: Mapping[int, tuple[int, ...]] | None = (
        None  # the files' codes that each class gathers; by default, each but 0
    )
    voxel_size: float | None = None  # by default, from the points' spacing
    crop_nodes: int = 4096
    credit: str = ""
    resume: bool = False
    overwrite: bool = False

    def run(self, on_progress: Callable[[Progress], None] = lambda progress: None) -> list[Progress]:
        checked_checkpoint(self.output, resume=self.resume, overwrite=self.overwrite)
        require_pytorch()
        from latticescope.torch.folders import examples_of
        from latticescope.torch.trainer import train

        examples = examples_of(self)
        return train(
            examples, self.output, self.plan, resume=self.resume, overwrite=self.overwrite, on_progress=on_progress
        )


def require_pytorch() -> None:
    if find_spec("torch") is None:
        raise ValueError("Training needs PyTorch. Install it with `pip install 'latticescope[train]'`.")
