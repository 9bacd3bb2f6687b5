"""Which figures each topic has, and what a click on them does."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from latticescope.networks.settings import TransformerSettings
from latticescope_app.views.figures import Figure
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.cloud.network.explanations import (
    AttentionDetail,
    Explained,
    FieldDetail,
    LatticeDetail,
    PixelDetail,
    SandboxDetail,
)
from latticescope_app.workspaces.cloud.network.figures.attention import Arithmetic, HeatMap, formula
from latticescope_app.workspaces.cloud.network.figures.lattice import FootingFigure
from latticescope_app.workspaces.cloud.network.figures.pictures import PictureFigure
from latticescope_app.workspaces.cloud.network.figures.prose import Prose
from latticescope_app.workspaces.cloud.network.figures.sandbox import write_sandbox
from latticescope_app.workspaces.cloud.network.figures.stages import StagesFigure
from latticescope_app.workspaces.cloud.network.figures.verdict import VerdictFigure
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome, Overhead, Sampling
from latticescope_app.workspaces.cloud.network.palette import colours_by_code
from latticescope_app.workspaces.cloud.network.sandbox import Sandbox
from latticescope_app.workspaces.cloud.network.settings import SAMPLING
from latticescope_app.workspaces.cloud.network.wording import nodes_text
from latticescope_app.workspaces.cloud.sheet import CloudSheet

_ON_SAMPLING = (
    "A <i>node</i> is the mean of one voxel's points, and N is their number. Each new pick is the node farthest from "
    "all the earlier ones, so the picks cover the cloud evenly. A stage keeps the first quarter of the one before."
    "<br><br>The first pick follows from where the nodes are, and not from the order of the points."
)
_ON_FIELD = (
    "The lit points are all those that have a path to this point's label, through attention, pooling and "
    "interpolation. The chosen stage's nodes on those paths are drawn as dots, if they are few enough to tell apart. "
    "Radius is to the furthest of them."
)
_BCL = (
    "<center><big><i>y</i> = slice(Σ<sub><i>t</i></sub> <i>W<sub>t</sub></i> splat(<i>v</i>)<sub>tap <i>t</i></sub>) "
    "/ density</big></center>"
)


class NetworkSheet:
    def __init__(self, editor: Editor, sheet: CloudSheet) -> None:
        self._editor, self._sheet = editor, sheet
        self._overhead: Overhead | None = None
        self.verdict, self.heat_map, self.arithmetic = VerdictFigure(), HeatMap(), Arithmetic()
        self.formula, self.prose, self.stages = Prose(), Prose(), StagesFigure()
        self.footing, self.sandbox = FootingFigure(), Notes()
        self.image, self.pixel_labels = PictureFigure("Image, north up"), PictureFigure("Labels of its pixels")
        sheet.pointed.connect(self._point)

    def show(self, outcome: NetworkOutcome, explained: Explained | None, channel: int, picked: int) -> None:
        figures = self._about_the_cloud(outcome, explained)
        if outcome.topic == SAMPLING and isinstance(outcome.whole, Sampling):
            size = outcome.whole.sizes[outcome.stage]
            hint = f"{picked:,} of {nodes_text(size)} picked." if outcome.stage else "The first stage has every node."
            self._sheet.use(figures)
            return self._sheet.show_heading("Farthest-point sampling", "", hint)
        if explained is not None:
            figures = self._about_the_point(explained, channel) + figures
        self._sheet.use(figures)
        return self._sheet.show_point(
            None if explained is None else explained.xyz, pinned=self._editor.page.probe is not None
        )

    def _about_the_cloud(self, outcome: NetworkOutcome, explained: Explained | None) -> list[Figure]:
        whole, shape = outcome.whole, outcome.model.description.settings
        self._overhead = whole if isinstance(whole, Overhead) else None
        if isinstance(whole, Overhead):
            return self._pictures(outcome, whole, explained)
        if outcome.topic == SAMPLING and isinstance(whole, Sampling) and isinstance(shape, TransformerSettings):
            k = outcome.labelling.prediction.runner.perturbation.k
            columns = {
                "Nodes": [f"{each:,}" for each in whole.sizes],
                "Channels": list(map(str, shape.widths)),
                "k": [str(min(k or own, size)) for own, size in zip(shape.neighbours, whole.sizes, strict=True)],
            }
            self.stages.show_stages(columns, [each / whole.sizes[0] for each in whole.sizes], outcome.stage)
            self.prose.show_markup(_ON_SAMPLING)
            return [self.stages, self.prose]
        return []

    def _pictures(self, outcome: NetworkOutcome, whole: Overhead, explained: Explained | None) -> list[Figure]:
        colours = [QColor("black"), *colours_by_code(outcome.classes).values()]
        self.image.show_picture(whole.image)
        self.pixel_labels.show_picture(whole.levels, [each.rgb() for each in colours])
        if explained is not None and isinstance(detail := explained.detail, PixelDetail):
            name = next((each.name for each in outcome.classes if each.code == detail.code), "none")
            self.image.show_pixel((detail.row, detail.column), f"row {detail.row}, column {detail.column}")
            self.pixel_labels.show_pixel((detail.row, detail.column), f"this one: {name}")
        else:
            self.image.show_pixel(None, "{1:,} × {0:,} pixels".format(*whole.levels.shape))
            self.pixel_labels.show_pixel(None, "")
        return [self.image, self.pixel_labels]

    def _about_the_point(self, explained: Explained, channel: int) -> list[Figure]:
        detail, outcome = explained.detail, explained.outcome
        self.verdict.show_point(explained)
        if isinstance(detail, AttentionDetail):
            self._attention(outcome, detail, channel)
            return [self.verdict, self.heat_map, self.formula, self.arithmetic]
        if isinstance(detail, FieldDetail) and isinstance(outcome.whole, Sampling):
            sizes = outcome.whole.sizes
            columns = {
                "In the field": [f"{each:,}" for each in detail.counts],
                "Of nodes": [f"{each:,}" for each in sizes],
                "Radius": [f"{each:.1f}" for each in detail.radii],
            }
            shares = [count / size for count, size in zip(detail.counts, sizes, strict=True)]
            self.stages.show_stages(columns, shares, outcome.stage)
            self.prose.show_markup(_ON_FIELD)
            return [self.verdict, self.stages, self.prose]
        if isinstance(detail, LatticeDetail):
            self.footing.show_detail(detail)
            self.formula.show_markup(_BCL, "text")
            return [self.verdict, self.footing, self.formula]
        if isinstance(detail, SandboxDetail) and isinstance(outcome.whole, Sandbox):
            self.sandbox.rewrite(partial(write_sandbox, sandbox=outcome.whole, detail=detail))
            return [self.sandbox]
        return [self.verdict]

    def _attention(self, outcome: NetworkOutcome, detail: AttentionDetail, channel: int) -> None:
        shape, change = outcome.model.description.settings, outcome.labelling.prediction.runner.perturbation
        is_scalar = isinstance(shape, TransformerSettings) and shape.attention == "scalar"
        own, twin = detail.attended, detail.twin
        if change.bandwidth is not None:
            self.heat_map.show_weights("Nadaraya–Watson weights", own, None, channel)
        elif is_scalar and twin is not None:
            self.heat_map.show_weights("Vector attention, in the other model", twin, own, channel)
        else:
            self.heat_map.show_weights(f"{'Scalar' if is_scalar else 'Vector'} attention", own, twin, channel)
        self.formula.show_markup(formula(is_scalar, change), "text")
        self.arithmetic.show_steps(own, channel, is_scalar, change)

    def _point(self, figure: Figure | None, place: QPointF, is_click: bool) -> None:
        if figure is self.heat_map and is_click and (channel := self.heat_map.channel_at(place)) is not None:
            self._editor.look(channel=channel)
        elif isinstance(figure, PictureFigure) and self._overhead and (pixel := figure.pixel_at(place)):
            point = int(self._overhead.points[pixel])
            (self._editor.pin if is_click else self._editor.hover)(point if point >= 0 else None)
