"""What the Tune workspace shows."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from latticescope.tuning.collection import Collection, Item
from latticescope.tuning.findings import Findings
from latticescope.tuning.problem import Problem
from latticescope.tuning.sweep import Sweep
from latticescope_app.document.workspace import Outcome


@dataclass(frozen=True, eq=False)
class Preview:
    """One item, at the sliders' settings."""

    item: Item
    picture: np.ndarray
    scores: tuple[float, float] | None  # doing nothing, and now. A classifier's would need training


@dataclass(frozen=True, eq=False)
class Swept:
    sweep: Sweep
    count: int  # of the items that it was scored on
    pictures: list[np.ndarray | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuned(Outcome):
    trouble: str = ""
    collection: Collection = field(default_factory=lambda: Collection(()))
    problem: Problem | None = None
    study: Path | None = None
    findings: Findings = field(default_factory=Findings)
    preview: Preview | None = None
    swept: Swept | None = None
    worst: dict[str, np.ndarray] = field(default_factory=dict)  # the pictures of held-out items, by name
    device: str = "cpu"
