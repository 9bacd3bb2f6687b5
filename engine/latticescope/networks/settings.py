"""All that describes a model apart from its weights."""

from dataclasses import dataclass
from numbers import Integral, Real

from latticescope.points.classes import PointClass

WIDTH_STEP = 16  # kernels work on whole packs of channels
WIDEST = 512
MOST_NEIGHBOURS = 64
MOST_CLASSES = 62  # a set of them is the bits of an int64
SENSES = ("intensity", "returns", "colour")
TASKS = ("segmentation", "classification")


def require_whole(name: str, values: tuple[int, ...], low: int, high: int, step: int = 1) -> None:
    for value in values:
        if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high or value % step:
            kind = "a whole number" if step == 1 else f"a multiple of {step}"
            raise ValueError(f"{name} must be {kind} from {low} to {high:,}, not {value!r}.")


def require_positive(name: str, value: float) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < float("inf"):
        raise ValueError(f"{name} must be a positive number, not {value!r}.")


@dataclass(frozen=True)
class TransformerSettings:
    """One entry for each stage. The defaults are those of the shipped models."""

    widths: tuple[int, ...] = (32, 64, 64, 128, 128)
    blocks: tuple[int, ...] = (1, 1, 1, 1, 1)  # in the encoder; the decoder has one a stage
    neighbours: tuple[int, ...] = (8, 16, 16, 16, 16)
    attention: str = "vector"  # or "scalar"
    shared_channels: int = 8  # how many share a weight of vector attention
    whole_cloud: bool = False  # the deepest stage also sees the cloud's mean, so a large cloud's tiles disagree

    def __post_init__(self) -> None:
        if not 1 <= len(self.widths) == len(self.blocks) == len(self.neighbours) <= 8:
            raise ValueError("widths, blocks and neighbours must each have one entry a stage, for 1 to 8 stages.")
        require_whole("A width", self.widths, WIDTH_STEP, WIDEST, WIDTH_STEP)
        require_whole("A number of blocks", self.blocks, 1, 64)
        require_whole("A number of neighbours", self.neighbours, 1, MOST_NEIGHBOURS)
        if self.attention not in ("vector", "scalar"):
            raise ValueError(f"attention must be 'vector' or 'scalar', not {self.attention!r}.")
        if self.shared_channels not in (8, 16):
            raise ValueError(f"shared_channels must be 8 or 16, not {self.shared_channels!r}.")


PAPER_TRANSFORMER = TransformerSettings((32, 64, 128, 256, 512), whole_cloud=True)


@dataclass(frozen=True)
class SplatSettings:
    widths: tuple[int, ...] = (32, 48, 64, 64, 64)  # of each BCL
    finest_sigma: float = 1.5  # in voxels. Each later BCL doubles it
    stem_width: int = 32
    head_width: int = 64
    image_widths: tuple[int, ...] = ()  # of the image network's layers, which make it SPLATNet 2D-3D

    def __post_init__(self) -> None:
        if not 1 <= len(self.widths) <= 8 or len(self.image_widths) > 8:
            raise ValueError("SPLATNet takes 1 to 8 widths, and up to 8 image widths.")
        widths = (*self.widths, self.stem_width, self.head_width, *self.image_widths)
        require_whole("A width", widths, WIDTH_STEP, WIDEST, WIDTH_STEP)
        require_positive("finest_sigma", self.finest_sigma)

    @property
    def sigmas(self) -> tuple[float, ...]:
        return tuple(self.finest_sigma * 2**scale for scale in range(len(self.widths)))


Settings = TransformerSettings | SplatSettings

ARCHITECTURES: dict[str, Settings] = {
    "point-transformer": TransformerSettings(),
    "point-transformer-scalar": TransformerSettings(attention="scalar"),
    "splatnet": SplatSettings(),
    "splatnet-2d3d": SplatSettings(image_widths=(16, 16, 16)),
}


@dataclass(frozen=True)
class Description:
    settings: Settings
    classes: tuple[PointClass, ...]  # in the order of the network's outputs
    voxel_size: float = 0.5  # in metres; to a classifier, as a share of the cloud's radius
    task: str = "segmentation"
    senses: tuple[str, ...] = SENSES  # what it reads beside position, where a cloud has it
    smoothing: float = 0.0  # the weight of the CRF
    scans: str = ""  # what it was trained on, such as "airborne scans"
    credit: str = ""
    usual: tuple[tuple[float, float], ...] = ()  # the range in training of each of `likeness.MEASURES`

    def __post_init__(self) -> None:
        if not 2 <= len({each.code for each in self.classes}) == len(self.classes) <= MOST_CLASSES:
            raise ValueError(f"A model needs 2 to {MOST_CLASSES} classes with distinct codes, not {len(self.classes)}.")
        require_positive("voxel_size", self.voxel_size)
        if self.task not in TASKS or not set(self.senses) <= set(SENSES):
            raise ValueError(f"task must be one of {TASKS}, and senses among {SENSES}.")
        if self.task == "classification" and not isinstance(self.settings, TransformerSettings):
            raise ValueError("Only the Point Transformer has a classification head.")


@dataclass(frozen=True)
class Perturbation:
    """A change to a trained Point Transformer. It is no ablation, since nothing is trained again."""

    k: int | None = None  # neighbours attended to, in every stage
    position_in_attention: bool = True
    position_in_values: bool = True
    bandwidth: float | None = (
        None  # Nadaraya–Watson's h in node spacings, doubled at each stage, in place of learned weights
    )

    def __post_init__(self) -> None:
        if self.k is not None:
            require_whole("k", (self.k,), 1, MOST_NEIGHBOURS)
        if self.bandwidth is not None:
            require_positive("bandwidth", self.bandwidth)

    def sharpness(self, stage: int) -> float:
        """1/2h², kept within what float32 can multiply."""
        return 0.5 / min(max((self.bandwidth or 1) * 2**stage, 1e-6), 1e12) ** 2


UNPERTURBED = Perturbation()
