"""The patches behind one label."""

from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF

from latticescope_app.views.figures import Align
from latticescope_app.views.lettering import number
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.coding.drawing import Drawing, Spot, cut, fitted, grid
from latticescope_app.workspaces.coding.studies.classifier import Decided
from latticescope_app.workspaces.coding.studies.manifolds import patch_at
from latticescope_app.workspaces.coding.studies.study import index_of
from latticescope_app.workspaces.coding.topics.bars import add_bar
from latticescope_app.workspaces.coding.topics.photo import PatchPicture
from latticescope_app.workspaces.coding.topics.topic import Steps, Topic

_SHELF_PX = 168
_SHOWN, _LISTED = 6, 12  # patches on each side, and classes


class DecisionTopic(Topic):
    findings: Decided
    title = "Why this label"
    caption = (
        "<b>Every score is a sum over patches.</b> Each feature's part goes back to the patches that made it: to the "
        "strongest under maximum pooling, and shared out under the average."
    )

    @cached_property
    def patch(self) -> int:
        return patch_at(self.findings.decision.patches, self.place)

    @property
    def steps(self) -> Steps | None:
        example = self.findings.example
        return None if example is None else Steps("example", len(self.findings.scored.guesses), example, 900)

    def draw(self, drawing: Drawing) -> None:
        decision, scored, example = self.findings.decision, self.findings.scored, self.findings.example
        left, right = cut(drawing.area, left=drawing.area.width() - _SHELF_PX - 16, gap=16)
        label, remark = str(scored.model.classes[decision.chosen]), self.photo.source.label
        if example is not None:
            image, truth = scored.images.held_out.images[example], scored.images.held_out.labels[example]
            remark = f"{image.name if isinstance(image, Path) else 'generated'}, truly {truth}"
        picture = PatchPicture(self.findings.grey, decision.patches, drawing.titled(left, f"Labelled {label}", remark))
        picture.draw(drawing, decision.evidence, "Each patch's part in the score")
        drawing.marker(picture.area_of(self.patch))
        picture.offer_probe(drawing, self)
        for title, sign, shelf in zip(("Most for it", "Most against it"), (1, -1), grid(right, 1, 2), strict=True):
            strongest = np.argsort(-sign * decision.evidence)[:_SHOWN]
            cells = grid(drawing.titled(shelf, title), 2, 3, 6)
            for cell, patch in zip(cells, strongest[sign * decision.evidence[strongest] > 0], strict=False):
                square, line = cut(cell, top=cell.height() - 15, gap=1)
                drawing.picture(square := fitted(square, (1, 1)), picture.pixels_of(patch), smooth=False)
                drawing.write(line, number(decision.evidence[patch], 4), drawing.signed(sign), Align.AlignHCenter)
                if patch == self.patch:
                    drawing.marker(square)
                drawing.spots.append(Spot(cell, partial(self._pin, patch), tip="Click to find it in the picture"))

    def _pin(self, patch: int, place: QPointF) -> None:
        self.editor.pin(index_of(self.photo, self.findings.decision.patches.places[patch]))

    def explain(self, notes: Notes) -> None:
        decision, model = self.findings.decision, self.findings.scored.model
        scores, evidence = decision.scores, decision.evidence
        is_linear = model.svm.kernel == "linear"
        notes.section(
            "Scores",
            "<i>w</i>·<i>z</i> + <i>b</i>"
            if is_linear
            else "Σ <i>a<sub>i</sub></i> κ(<i>z</i>, <i>z<sub>i</sub></i>) + <i>b</i>",
        )
        lowest, highest = min(scores.min(), -1) - 0.1, max(scores.max(), 1)
        for place in np.argsort(-scores)[:_LISTED]:
            share, colour = (
                (scores[place] - lowest) / (highest - lowest),
                "accent" if place == decision.chosen else "muted",
            )
            add_bar(notes, str(model.classes[place]), share, number(scores[place]), colour)
        notes.section("The winning score")
        notes.header("for", "against", "the rest", "score")
        parts = evidence[evidence > 0].sum(), evidence[evidence < 0].sum(), scores[decision.chosen] - evidence.sum()
        notes.cells("", [number(each, 3) for each in (*parts, scores[decision.chosen])])
        notes.section("The probe's patch")
        notes.header("its part", "rank")
        rank = np.count_nonzero(evidence > evidence[self.patch]) + 1
        notes.cells("", [number(evidence[self.patch], 4), f"{rank:,} of {len(evidence):,}"])
        notes.text(
            "The rest is the bias, and any part that no patch made. The classifier knows only these classes, "
            "and gives any image one of them."
        )
