"""A real network: each stage's features as colours, and the places that it finds most like the probe."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog

from latticescope.convolution.weights import FILE, REPOSITORY
from latticescope_app.document.page import Page
from latticescope_app.views.colours import image_of
from latticescope_app.views.controls import button, column, in_tip, label, row
from latticescope_app.views.lettering import draw_digit, number
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.sketch import Sketch
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.dilation.drawing import Drawing
from latticescope_app.workspaces.dilation.panes import Pane
from latticescope_app.workspaces.dilation.scene import Scene
from latticescope_app.workspaces.dilation.studies import STUDIES
from latticescope_app.workspaces.dilation.studies.network import Likeness, Maps, Missing, NetworkStudy, Run
from latticescope_app.workspaces.dilation.studies.reduced import index_under
from latticescope_app.workspaces.dilation.studies.study import entry
from latticescope_app.workspaces.dilation.topics.tiles import GAP, TITLE, Tile, slots
from latticescope_app.workspaces.dilation.topics.topic import Controls, Topic

_KEY = 24
_CROP_PX = 58
_SEES = ("edges and colours", "corners and strokes", "textures", "parts", "objects")


class Weights(Controls):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.fetch, self.choose = button("Fetch (47 MB)", self._fetch), button("Folder…", self._choose)
        self.fetch.setToolTip(f"Download {REPOSITORY} from the Hugging Face Hub, unless that has been done")
        self.choose.setToolTip(f"Choose a folder that holds {FILE}")
        self.source = label("", "note", wraps=True)
        self.setLayout(column(label("Weights", "heading"), row(self.fetch, self.choose), self.source))

    def show_page(self, page: Page, scene: Scene) -> None:
        folder = page.view["net_folder"]
        name = self.fontMetrics().elidedText(Path(folder).name, Qt.TextElideMode.ElideMiddle, 160)
        self.source.setText(f"From the folder {name}." if folder else f"{REPOSITORY}, trained on ImageNet.")
        self.source.setToolTip(in_tip(folder))

    def _fetch(self) -> None:
        study = STUDIES[NetworkStudy.name]
        assert isinstance(study, NetworkStudy)
        study.allow_one_fetch()
        self._read_from("")

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, f"The folder that holds {FILE}"):
            self._read_from(folder)

    def _read_from(self, folder: str) -> None:
        self.editor.look(net_folder=folder, net_attempt=self.editor.page.view["net_attempt"] + 1)


class NetworkTopic(Topic):
    title, controls = "ResNet-18", Weights
    headings: ClassVar = {"net_stride": "Output stride"}
    hint = "Click a small map, or use the arrow keys, to change the stage."
    findings: Run

    @classmethod
    def suited_to(cls, findings: Run | Missing) -> type[Topic]:
        return NoWeights if isinstance(findings, Missing) else cls

    @property
    def steps(self) -> Sequence[Mapping[str, Any]]:
        return [{"net_stage": each} for each in range(len(self.findings.maps))]

    @property
    def step(self) -> int:
        return entry(self.page, "net_stage", len(self.findings.maps))

    @property
    def _maps(self) -> Maps:
        return self.findings.maps[self.step]

    @property
    def _likeness(self) -> Likeness | None:
        return self.details[self.step] if self.details else None

    @property
    def caption(self) -> str:
        stage = self._maps.stage
        trade = (
            f"Dilation at rate {stage.rate} keeps {stage.rate**2} times the features that the strides would leave, "
            "with the same weights."
            if stage.rate > 1
            else f"Its strides leave one feature for every {stage.jump} × {stage.jump} pixels."
        )
        return (
            f"<b>{stage.name} tends to answer to {_SEES[self.step]}.</b> Similar features get similar colours. {trade}"
        )

    def tiles(self, area: QRectF) -> tuple[list[Tile], list[Tile]]:
        """The stage's colours and the likeness; and all the stages. Cells are pixels of the network's input."""
        shape, count = self.findings.image.shape, len(self.findings.maps)
        room, aspect = area.height() - 2 * TITLE - _KEY - 4, min(max(shape[0] / shape[1], 0.6), 1)
        small = min(((area.width() + GAP) / count - GAP) * aspect, 0.3 * room)
        large = min((area.width() - GAP) / 2 * aspect, room - small)
        top = area.top() + TITLE + (room - small - large) / 4
        above, below = slots(area, top, large, 2), slots(area, top + large + _KEY + 4 + TITLE, small, count)
        return [Tile.fitting(each, shape) for each in above], [Tile.fitting(each, shape) for each in below]

    def panes(self, area: QRectF) -> list[Pane]:
        (colours, photo), small = self.tiles(area)
        panes = [Pane.fitting(photo.area, self.scene.picture)]
        for tile, maps in zip([colours, *small], [self._maps, *self.findings.maps], strict=True):
            first = _feature(tile, maps, (0, 0))
            panes.append(Pane(tile.area, maps.picture, first.topLeft(), first.width()))
        return panes

    def pixel_at(self, place: QPointF, area: QRectF) -> int | None:
        tile = next((each for each in self.tiles(area)[0] if each.area.contains(place)), None)
        return index_under(self.scene, tile.inside(place), tile.shape) if tile else None

    def click(self, editor: Editor, place: QPointF, area: QRectF) -> None:
        for count, tile in enumerate(self.tiles(area)[1]):
            if tile.slot.adjusted(0, -TITLE, 0, 0).contains(place):
                editor.look(net_stage=count)
        super().click(editor, place, area)

    def draw(self, drawing: Drawing) -> None:
        ((colours, photo), small), maps = self.tiles(drawing.area), self._maps
        height, width, channels = maps.features.shape
        colours.entitle(drawing, f"{maps.stage.name}'s features", f"{width} × {height} × {channels}")
        photo.entitle(drawing, "Most like the probe" if self._likeness else "The photo")
        line = QRectF(colours.slot.left(), colours.slot.bottom() + 2, colours.slot.width(), _KEY - 4)
        drawing.write(line, f"3 principal components: {maps.explained:.0%} of variance", "muted")
        for count, (tile, each) in enumerate(zip(small, self.findings.maps, strict=True)):
            is_shown = count == self.step
            tile.entitle(drawing, each.stage.name, f"1/{each.stage.jump}", "accent" if is_shown else "text")
            if is_shown:
                drawing.box(tile.area.adjusted(-2, -2, 2, 2), None, "accent", 2)
        if (alike := self._likeness) is None:
            return
        with drawing.clipped(photo.area):
            shares = (np.pad(alike.cosines, (0, 1), "edge") - self._least) / (1 - self._least)
            covered = _feature(photo, maps, (0, 0)) | _feature(photo, maps, (height, width))
            drawing.image(covered, *_shading(shares.clip(0, 1), drawing.theme))
        shade, opacity = _shading(np.linspace(0, 1, 64), drawing.theme)
        over_grey = 0.6 + (shade - 0.6) * opacity[:, None]
        drawing.scale(
            line.translated(photo.slot.left() - line.left(), 0), (f"Cosine {number(self._least)}", "1"), over_grey
        )
        for tile in colours, photo:
            inner = tile.area.adjusted(8, 8, -8, -8)
            for count, place in enumerate(alike.matches, start=1):
                middle = _feature(tile, maps, place).center()
                centre = np.clip(middle.toTuple(), inner.topLeft().toTuple(), inner.bottomRight().toTuple())
                drawing.circle(centre, 7.5, QColor(255, 255, 255, 225), QColor("black"), 1)
                draw_digit(drawing.painter, QPointF(*centre), count)
            drawing.point(np.array(_feature(tile, maps, alike.place).center().toTuple()), 4.5)

    @cached_property
    def _least(self) -> float:
        """After a ReLU all features are somewhat alike, so the scale starts from the median."""
        assert self._likeness is not None
        return min(float(np.median(self._likeness.cosines)), 0.99)

    def explain(self, notes: Notes) -> None:
        run = self.findings
        notes.section("The stages", f"output stride {run.output_stride}")
        notes.header("stride", "rate", "size", "channels", "field")
        for count, each in enumerate(run.maps):
            stage, size = each.stage, "{1}×{0}".format(*each.features.shape)
            texts = [str(stage.stride), str(stage.rate), size, str(stage.channels), str(stage.field)]
            notes.cells(stage.name, texts, "accent" if count == self.step else "text", boxed=False)
        notes.text(
            "A max pooling of stride 2 follows the stem. Dropping a stride and doubling all later rates keeps every "
            "field and every feature, and fills in between them."
        )
        if alike := self._likeness:
            places = [alike.place, *alike.matches]
            notes.section("Most like the probe", "<i>a</i>·<i>b</i> / (‖<i>a</i>‖ ‖<i>b</i>‖)")
            notes.drawing(_CROP_PX + 36, lambda sketch, area: self._draw_crops(sketch, area, alike, places))
            notes.text("Each crop is the middle of a feature's field, over its cosine. The glow starts at the median.")
            notes.section("The probe's feature", f"{self._maps.stage.channels} channels")
            notes.drawing(64, lambda sketch, area: self._draw_vectors(sketch, area, places[:2]))
            notes.text("Its channels point up, largest first, and those of match 1 down. Each is scaled to fit.")

    def _draw_crops(self, sketch: Sketch, area: QRectF, alike: Likeness, places: list[tuple[int, int]]) -> None:
        stage, image = self._maps.stage, self.findings.image
        reach = max(min(stage.field // 6, max(image.shape) // 6), 3)
        for count, place in enumerate(places):
            slot = QRectF(area.left() + count * (area.width() - _CROP_PX) / 4, area.top() + 17, _CROP_PX, _CROP_PX)
            rows, columns = (
                np.clip(at * stage.jump + np.arange(-reach, reach + 1), 0, size - 1)
                for at, size in zip(place, image.shape, strict=False)
            )
            sketch.painter.drawImage(slot, image_of(image[np.ix_(rows, columns)].clip(0, 1)))
            sketch.text(np.array([slot.center().x(), slot.top() - 9]), str(count or "probe"), "muted")
            sketch.text(np.array([slot.center().x(), slot.bottom() + 10]), number(alike.cosines[place]))

    def _draw_vectors(self, sketch: Sketch, area: QRectF, places: list[tuple[int, int]]) -> None:
        vectors = np.array([self._maps.features[each] for each in places])
        vectors = vectors[:, np.argsort(-vectors[0])] / np.maximum(vectors.max(axis=1, keepdims=True), 1e-9)
        xs, middle = np.linspace(area.left(), area.right(), vectors.shape[1] + 1), area.center().y()
        for vector, way, colour in zip(vectors, (-1, 1), ("weight", "accent"), strict=False):
            ys = middle + way * (0.5 + np.r_[0, np.repeat(vector, 2), 0] * (area.height() / 2 - 1))
            sketch.polygon(np.column_stack([np.repeat(xs, 2), ys]), colour)


class NoWeights(Topic):
    title, controls, headings = NetworkTopic.title, NetworkTopic.controls, NetworkTopic.headings
    hint = "Fetch the weights, or choose a folder that holds them."
    findings: Missing

    @property
    def caption(self) -> str:
        return (
            "<b>This view needs ResNet-18's trained weights.</b> They are not part of the program, and nothing is "
            "downloaded until you ask. Every other view works without them."
        )

    @property
    def subject(self) -> str:
        return "No weights yet."

    def panes(self, area: QRectF) -> list[Pane]:
        return [Pane.fitting(area.adjusted(0, 0, 0, -0.36 * area.height()), self.scene.picture)]

    def draw(self, drawing: Drawing) -> None:
        area = drawing.area
        plate = QRectF(area.left(), area.bottom() - 0.32 * area.height(), area.width(), 0.32 * area.height())
        drawing.plate(plate)
        words = (
            f"<b>Fetch</b> downloads {REPOSITORY} from the Hugging Face Hub, once.<br><br>Offline, "
            f"<b>Folder</b> reads its {FILE} from a folder that you choose."
        )
        drawing.paragraph(plate.topLeft() + QPointF(16, 16), plate.width() - 32, words, "text")
        if self.findings.reason:
            drawing.paragraph(
                plate.topLeft() + QPointF(16, 80), plate.width() - 32, escape(self.findings.reason), "leak"
            )

    def explain(self, notes: Notes) -> None:
        notes.section("What it will show")
        notes.text(
            "The features of each stage as colours, from edges to objects; the places most like the probe; and how "
            "dilation in place of the last strides makes the maps up to four times as fine."
        )


def _shading(shares: np.ndarray, theme: Theme) -> tuple[np.ndarray, np.ndarray]:
    """Colours and opacities that dim the unlike, and light up the like."""
    dimming, glow = 0.8 * (1 - shares) ** 2, 0.5 * shares
    return np.multiply.outer(glow / (glow + dimming), theme.rgb("glow")), glow + dimming


def _feature(tile: Tile, maps: Maps, place: tuple[int, int]) -> QRectF:
    """Its square, which is centred on pixel place·jump."""
    jump = maps.stage.jump
    row, column = (each * jump + (1 - jump) / 2 for each in place)
    return tile.cells(row, column, jump, jump)
