"""What the sandbox layer makes of a point."""

import numpy as np

from latticescope_app.views.lettering import numbers
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.cloud.network.explanations import SandboxDetail
from latticescope_app.workspaces.cloud.network.sandbox import AXES, Sandbox

_ABOUT = (
    "Lattice features decide <i>who</i> mixes, and input features are <i>what</i> is mixed. This layer's weights are "
    "a fixed Gaussian, and none is learned. Points that have no value are dimmed."
)


def write_sandbox(notes: Notes, sandbox: Sandbox, detail: SandboxDetail) -> None:
    notes.section("Lattice features", f"each divided by its σ; d = {sandbox.lattice.dimensions}")
    for name, position in zip(sandbox.features, detail.probe.position.reshape(-1, 3), strict=True):
        notes.cells(name, numbers(position, 3))
    notes.section("Input features", f"{sandbox.input.lower()}: {', '.join(AXES[sandbox.input])}")
    notes.cells("Input", _texts(detail.value, "none: it is only sliced at"))
    notes.cells("Σ w·v", _texts(detail.output, "none: no input is in reach"))
    notes.section("The layer", f"{sandbox.lattice.vertex_count:,} vertices")
    counts = {"Splatted": sandbox.splatted, "Sliced at": len(sandbox.values), "Heard here": len(detail.probe.sources)}
    for name, count in counts.items():
        notes.cells(name, [f"{count:,} points"])
    notes.text(_ABOUT)


def _texts(values: np.ndarray | None, absence: str) -> list[str]:
    return [absence] if values is None else numbers(values, 3)
