"""The confusion matrix, and the held-out images of one of its cells."""

from functools import partial
from html import escape

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from latticescope_app.views.colours import by_value, image_of, value_legend
from latticescope_app.views.controls import in_tip
from latticescope_app.views.figures import Align
from latticescope_app.views.lettering import ink_on
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.coding.drawing import TITLE, Drawing, Spot, cut, fitted, grid
from latticescope_app.workspaces.coding.studies.classifier import GALLERY, Confused
from latticescope_app.workspaces.coding.topics.bars import add_bar
from latticescope_app.workspaces.coding.topics.topic import Steps, Topic

_NAMES_PX, _GALLERY_PX = 118, 92
_LISTED = 16  # classes


class ConfusionTopic(Topic):
    findings: Confused
    title, hint = "Held-out images", "Click a cell for its images, and one of those for why."
    caption = (
        "<b>What each class was taken for.</b> Rows are the truth and columns the classifier's labels, on images "
        "that neither the codebook nor the SVM has seen."
    )

    @property
    def subject(self) -> str:
        return f"{self.findings.scored.accuracy:.1%} right"

    @property
    def steps(self) -> Steps:
        return Steps("example", len(self.findings.scored.guesses), self.findings.example)

    def draw(self, drawing: Drawing) -> None:
        scored, example = self.findings.scored, self.findings.example
        names, counts = scored.model.classes.tolist(), scored.counts
        truth, guess = scored.images.held_out.targets[example], scored.guesses[example]
        upper, lower = cut(drawing.area, top=drawing.area.height() - _GALLERY_PX - 8)
        rest = drawing.titled(upper, scored.images.name).adjusted(_NAMES_PX, 16, -_NAMES_PX / 2, 0)
        key = QRectF(upper.right() - 240, upper.top(), 240, TITLE - 2)
        drawing.scale(key, value_legend("Share of the row"), ("0", "100%"))
        matrix = fitted(rest, (1, 1))
        self._draw_matrix(drawing, matrix, names, counts)
        side = matrix.width() / len(names)
        drawing.marker(QRectF(matrix.left() + guess * side, matrix.top() + truth * side, side, side))
        drawing.spots.append(Spot(matrix, partial(self._choose_cell, matrix), tip=partial(self._tip, matrix)))
        shelf = drawing.titled(lower, *self._described(truth, guess))
        for cell, (place, grey) in zip(grid(shelf, GALLERY), self.findings.gallery.items(), strict=False):
            drawing.picture(frame := fitted(cell, grey.shape), grey)
            if place == example:
                drawing.marker(frame)
            drawing.spots.append(Spot(frame, partial(self._open, place), tip="Click for the patches behind its label"))

    def _draw_matrix(self, drawing: Drawing, matrix: QRectF, names: list[str], counts: np.ndarray) -> None:
        side, colours = matrix.width() / len(names), by_value(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        drawing.painter.drawImage(matrix, image_of(colours))
        for place in range(0, len(names), int(np.ceil(13 / side))):
            line = QRectF(matrix.left() - _NAMES_PX, matrix.top() + (place + 0.5) * side - 8, _NAMES_PX - 26, 16)
            drawing.write(line, names[place], "text", Align.AlignRight)
            drawing.text(np.array([matrix.left() - 12, line.center().y()]), str(place + 1), "muted")
            if side >= 16 or place % 5 == 0:
                drawing.text(
                    np.array([matrix.left() + (place + 0.5) * side, matrix.top() - 9]), str(place + 1), "muted"
                )
        if side >= 7 * len(str(counts.max())) + 4:
            for row, column in np.argwhere(counts):
                middle = (np.array([column, row]) + 0.5) * side + matrix.topLeft().toTuple()
                drawing.text(middle, str(counts[row, column]), ink_on(QColor.fromRgbF(*colours[row, column])))

    def _described(self, truth: int, guess: int) -> tuple[str, str]:
        """With many classes, a cell has no room for a number."""
        scored = self.findings.scored
        names, count, size = scored.model.classes.tolist(), scored.counts[truth, guess], scored.counts[truth].sum()
        verdict = "rightly labelled" if truth == guess else f"taken for {names[guess]}"
        return f"{names[truth]}, {verdict}", f"{count:,} of {size:,}, {count / size:.0%}" if size else "untried"

    def _cell_at(self, matrix: QRectF, place: QPointF) -> tuple[int, int]:
        """(truth, guess) of the nearest."""
        classes = len(self.findings.scored.counts)
        along = np.array((place - matrix.topLeft()).toTuple()) / matrix.width() * classes
        guess, truth = along.clip(0, classes - 1).astype(int)
        return truth, guess

    def _tip(self, matrix: QRectF, place: QPointF) -> str:
        return in_tip(": ".join(self._described(*self._cell_at(matrix, place))))

    def _choose_cell(self, matrix: QRectF, place: QPointF) -> None:
        if len(alike := self.findings.scored.in_cell(*self._cell_at(matrix, place))):
            self.editor.look(example=int(alike[0]))

    def _open(self, example: int, place: QPointF) -> None:
        self.editor.look(example=example, report="Decision", subject="Held out")

    def explain(self, notes: Notes) -> None:
        scored = self.findings.scored
        names, sizes, recipe = scored.model.classes.tolist(), scored.counts.sum(axis=1), scored.model.recipe
        recalls = scored.counts.diagonal() / np.maximum(sizes, 1)
        notes.section("Each class's share labelled rightly", "the worst first")
        for place in np.lexsort([recalls, sizes == 0])[:_LISTED]:
            add_bar(
                notes, names[place], recalls[place], f"{recalls[place]:.0%}" if sizes[place] else "untried", "accent"
            )
        notes.section("The classifier")
        doubt = 2 * np.sqrt(max(scored.accuracy * (1 - scored.accuracy), 1 / sizes.sum()) / sizes.sum())
        notes.text(
            f"{len(scored.images.training.images):,} images trained it, each as 21 × {recipe.atoms:,} features. With "
            f"{sizes.sum():,} held out, its accuracy is known to about ± {100 * doubt:.0f} points."
        )
        again = " It first trains again, on the held-out images too." * (
            scored.images.whole is not scored.images.training
        )
        notes.text(f"Export saves it for <b>latticescope classify</b>.{again}")
        if scored.images.notice:
            notes.text(escape(scored.images.notice), "leak")
