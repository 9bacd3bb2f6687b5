"""A request to train on a folder. It needs no PyTorch until it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from latticescope.networks.settings import Description, Settings, TransformerSettings
from latticescope.torch.plan import Plan, Progress, checked_checkpoint

_MOST_LISTED = 8


@dataclass(frozen=True)
class Job:
    folder: Path  # of labelled clouds; or, for a classifier, of one folder of clouds for each class
    output: Path  # NAME.safetensors
    settings: Settings = field(default_factory=TransformerSettings)
    plan: Plan = field(default_factory=Plan)
    task: str | None = None  # by default classification, if the clouds are all in subfolders and have no classes
    classes: Mapping[int, tuple[int, ...]] | None = (
        None  # the files' codes that each class gathers; by default, each but 0
    )
    voxel_size: float | None = None  # by default, from the points' spacing
    crop_nodes: int = 4096
    credit: str = ""
    resume: bool = False
    overwrite: bool = False

    def run(
        self,
        on_progress: Callable[[Progress], None] = lambda progress: None,
        on_task: Callable[[str], None] = lambda sentence: None,
    ) -> list[Progress]:
        """`on_task` is given a sentence that says what is to be learned, once the folder is read."""
        checked_checkpoint(self.output, resume=self.resume, overwrite=self.overwrite)
        require_pytorch()
        from latticescope.torch.folders import examples_of
        from latticescope.torch.trainer import train

        examples = examples_of(self)
        on_task(_task_of(examples.description))
        return train(
            examples, self.output, self.plan, resume=self.resume, overwrite=self.overwrite, on_progress=on_progress
        )


def _task_of(description: Description) -> str:
    whole = "each whole cloud by its folder" if description.task == "classification" else "each point"
    names = [each.name for each in description.classes]
    listed = ", ".join(names[:_MOST_LISTED]) + "…" * (len(names) > _MOST_LISTED)
    return f"The task is {description.task}, which labels {whole}: {listed}"


def require_pytorch() -> None:
    if find_spec("torch") is None:
        raise ValueError(
            "Training needs PyTorch. In LatticeScope's folder, run `./run train` or `pip install '.[train]'`."
        )
