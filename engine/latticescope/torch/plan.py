"""How long to train, and what training tells of itself. Plain data, which needs no PyTorch."""

from dataclasses import dataclass
from pathlib import Path

from latticescope.io.atomic import check_writable
from latticescope.io.errors import AnyPath
from latticescope.networks.settings import require_positive, require_whole
from latticescope.networks.weights import SUFFIX


@dataclass(frozen=True)
class Plan:
    steps: int = 2000
    batch: int = 3  # crops or shapes in a step
    learning_rate: float = 0.006  # at its peak
    seed: int = 0
    validations: int = 20  # how often it is scored and can be resumed from
    device: str = "cpu"

    def __post_init__(self) -> None:
        require_whole("steps", (self.steps,), 1, 10**9)
        require_whole("batch", (self.batch,), 1, 4096)
        require_whole("seed", (self.seed,), 0, 2**32)
        require_whole("validations", (self.validations,), 1, 10**6)
        require_positive("learning_rate", self.learning_rate)


@dataclass(frozen=True)
class Progress:
    """One step. Only some are validated."""

    step: int  # from 1
    steps: int
    loss: float
    miou: float | None = None  # on the held-out data
    accuracy: float | None = None
    iou: dict[str, float] | None = None  # by the name of each class that it holds
    unscored: list[str] | None = None  # the classes that it lacks

    @property
    def caveat(self) -> str:
        return f"mIoU leaves out {', '.join(self.unscored)}: no held-out points" if self.unscored else ""

    def __str__(self) -> str:
        scores = [] if self.iou is None else [("mIoU", self.miou), ("accuracy", self.accuracy), *self.iou.items()]
        parts = [f"{name} {value:.3f}" for name, value in [("loss", self.loss), *scores]]
        return "  ".join([f"step {self.step}/{self.steps}", *parts, *[f"({self.caveat})"] * bool(self.caveat)])


def checkpoint_path(path: AnyPath) -> Path:
    """Where the run that makes the model at `path` keeps its state."""
    return Path(path).with_suffix(".checkpoint" + Path(path).suffix)


def checked_checkpoint(path: AnyPath, *, resume: bool, overwrite: bool) -> Path:
    """`checkpoint_path`, having refused a run that could not be saved or would lose another's work."""
    if Path(path).suffix != SUFFIX:
        raise ValueError(f"Cannot write {path}: a model's name must end in {SUFFIX}.")
    check_writable(path, overwrite)
    saved = checkpoint_path(path)
    if resume and not saved.exists():
        raise FileNotFoundError(f"There is no {saved} to resume from. Start without --resume.")
    if saved.exists() and not (resume or overwrite):
        raise FileExistsError(f"{saved} holds an unfinished run. Go on with --resume, or start again with --overwrite.")
    return saved
