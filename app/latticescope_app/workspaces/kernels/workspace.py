"""The Kernels workspace. The network and the codebook are made once for a site, so a click only reads them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latticescope import io
from latticescope.coding.tables import write_table
from latticescope.io.errors import output_suffix
from latticescope.networks import Inspection, Prediction
from latticescope.networks.tiles import TILE_NODES
from latticescope.operators import Operator, Parameter, Stages, resolve
from latticescope.points.overhead import PIXEL
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import on_best_device
from latticescope_app.document.workspace import Outcome, Workspace
from latticescope_app.workspaces.kernels.settings import DEFAULT_VIEW, PARAMETERS
from latticescope_app.workspaces.kernels.site import Site
from latticescope_app.workspaces.kernels.weighing import Codebook, Comparison, bilateral_probe, compare, table

_TOWN_PROBE = np.array([30.6, 7.7])  # the corner of a tiled roof, and a point that the deep blocks keep


@dataclass(frozen=True, eq=False, kw_only=True)
class Learned(Outcome):
    codebook: Codebook
    look: Inspection


def _predict(site: Site, device: str) -> Prediction:
    """As one tile, however dense it is, so that every layer is kept."""
    return site.model.run(site.cloud, device=device, smoothing=0, keep=True, tile_nodes=len(site.cloud) + TILE_NODES)


class KernelsWorkspace(Workspace):
    name, title, place = "kernels", "Kernels", 9
    operator = Operator(name="kernels", parameters=PARAMETERS, run=compare, probe=bilateral_probe)
    samples = ("town",)
    suffixes = io.CLOUD_SUFFIXES
    export_suffixes, export_tag = (".csv",), "weights"
    default_view: ClassVar = DEFAULT_VIEW
    framing = tuple(DEFAULT_VIEW)
    is_aside = True

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        """The panel groups them by kernel, in its hue."""
        return ()

    def load(self, source: Source) -> Site:
        return Site.read(source)

    def prepare(self, given: Site) -> None:
        _ = given.top_points

    def new_page(self, given: Site, previous: Page | None) -> Page:
        size = np.array(given.shape[::-1])
        place = given.on_image(_TOWN_PROBE) if given.source.sample else size / 2
        return Page(
            given.source,
            previous.parameters if previous else resolve(PARAMETERS, {}),
            probe=given.pixel_at(place),
            view={**DEFAULT_VIEW, "centre": (place / size).round(4).tolist()},
        )

    def compute(self, page: Page, given: Site, stages: Stages) -> Learned:
        codebook = stages.run(Codebook.of, given)
        done = on_best_device(lambda device: stages.run(_predict, given, device.NAME), len(given.cloud), stages)
        height, width = given.shape
        facts = f"{width} × {height} pixels of {PIXEL} m", f"{len(codebook.atoms)} atoms"
        return Learned(page=page, facts=facts, codebook=codebook, look=stages.run(Inspection, done))

    def explain(self, outcome: Learned, given: Site, index: int, stages: Stages) -> Comparison:
        return compare(given, outcome.codebook, outcome.look, index, **outcome.page.parameters)

    def export(self, page: Page, given: Site, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """The four sets of weights at the pinned place."""
        output_suffix(path, self.export_suffixes)
        io.check_writable(path, overwrite)
        if page.probe is None:
            raise ValueError("There are no weights to export. Click a place to pin it first.")
        comparison = self.explain(self.compute(page, given, stages), given, page.probe, stages)
        write_table(path, table(comparison), overwrite=overwrite)

    def rehearse(self) -> None:
        given, stages = self.load(Source(sample="town")), Stages()
        page = self.new_page(given, None)
        outcome = self.compute(page, given, stages)
        # Narrow widths need float64, and perhaps hashed keys.
        for narrowing in 1, 1e-2, 1e-6:
            widths = {name: page.parameters[name] * narrowing for name in ("sigma_space", "sigma_color")}
            compare(given, outcome.codebook, outcome.look, 0, **{**page.parameters, **widths})

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.kernels.panel import KernelsPanel

        return KernelsPanel
