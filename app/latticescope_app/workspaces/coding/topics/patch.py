"""One patch of the photo: its descriptor, its atoms and its code; and where one atom fires."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from latticescope.coding.descriptors import LAYOUTS
from latticescope_app.views.figures import Align
from latticescope_app.views.lettering import indexed, number
from latticescope_app.views.notes import Notes
from latticescope_app.workspaces.coding.drawing import TITLE, Axes, Drawing, Spot, cut, fitted, grid
from latticescope_app.workspaces.coding.studies.manifolds import patch_at
from latticescope_app.workspaces.coding.studies.patch import CodedPhoto
from latticescope_app.workspaces.coding.topics.bars import add_bar
from latticescope_app.workspaces.coding.topics.photo import PatchPicture, stretched
from latticescope_app.workspaces.coding.topics.plane import FORMULAS
from latticescope_app.workspaces.coding.topics.topic import Steps, Topic

_SHOWN, _LISTED = 5, 10  # of a code's atoms
_ATOMS_PX = 104


class PatchTopic(Topic):
    findings: CodedPhoto
    title = "One patch"
    caption = (
        "<b>A patch is a sum of a few atoms.</b> Its descriptor counts the gradient's directions in each cell. The "
        "codebook is learnt from this photo. Click an atom, or step through them, to see where it fires."
    )

    @cached_property
    def patch(self) -> int:
        return patch_at(self.findings.patches, self.place)

    @cached_property
    def atom(self) -> int:
        return self.findings.chosen_atom(self.page, self.patch)

    @property
    def subject(self) -> str:
        return "at ({}, {})".format(*self.findings.patches.corners[self.patch])

    @property
    def steps(self) -> Steps:
        return Steps("atom", len(self.findings.codebook), self.atom)

    @cached_property
    def firing(self) -> np.ndarray:
        return self.findings.firing(self.atom)

    @cached_property
    def rebuilt(self) -> np.ndarray:
        atoms, weights = self.findings.strongest(self.patch)
        return weights @ self.findings.codebook[atoms]

    def draw(self, drawing: Drawing) -> None:
        coded, area = self.findings, drawing.area
        upper, lower = cut(area, top=area.height() - _ATOMS_PX - 8)
        side = min(0.21 * area.width(), upper.height() / 3 - TITLE)
        left, right = cut(upper, left=area.width() - 2 * side - 24, gap=16)
        remark = f"fires in {np.count_nonzero(self.firing):,} of {len(self.firing):,} patches"
        picture = PatchPicture(coded.grey, coded.patches, drawing.titled(left, f"Atom {self.atom}", remark))
        picture.draw(drawing, self.firing, "Its coefficient")
        drawing.marker(picture.area_of(self.patch))
        picture.offer_probe(drawing, self)
        squares, stems = cut(right, top=2 * (side + TITLE) + 8)
        own, chosen = coded.patches.descriptors[self.patch], coded.codebook[self.atom]
        cells = iter(grid(squares, 2, 2))
        drawing.picture(
            fitted(drawing.titled(next(cells), "Patch"), (1, 1)), picture.pixels_of(self.patch), smooth=False
        )
        for title, values, colour in (
            ("Descriptor x", own, "weight"),
            (f"Atom {self.atom}", chosen, "positive"),
            ("Rebuilt Bc", self.rebuilt, "text"),
        ):
            self._draw_star(drawing, fitted(drawing.titled(next(cells), title), (1, 1)), values, colour)
        self._draw_stems(drawing, drawing.card(stems, "Code c", f"{len(coded.codebook):,} atoms"))
        self._draw_atoms(
            drawing, drawing.titled(lower, "Its strongest atoms", "each beside a blend of the patches that use it most")
        )

    def _draw_star(self, drawing: Drawing, area: QRectF, values: np.ndarray, colour: str) -> None:
        drawing.descriptor(area, values, LAYOUTS[self.findings.recipe.descriptor], colour, 0.25)

    def _draw_stems(self, drawing: Drawing, pane: QRectF) -> None:
        (atoms, weights), last = self.findings.strongest(self.patch), len(self.findings.codebook) - 1
        axes = Axes(pane.adjusted(8, 8, -8, -8), (0, last), (weights.min(initial=0), weights.max(initial=0)))
        drawing.lines(axes(np.array([0, last]), 0), "muted")
        for atom, weight in zip(atoms, weights, strict=True):
            drawing.lines(axes(atom, np.array([0, weight])), drawing.signed(weight), 2)
        drawing.circle(axes(self.atom, self.firing[self.patch]), 4, None, "text")

        def choose(place: QPointF) -> None:
            wanted = np.clip(round(axes.x_at(place)), 0, last)
            near = atoms[np.abs(axes(atoms, 0)[:, 0] - place.x()) < 4]
            self.editor.look(atom=int(near[0] if len(near) else wanted))

        drawing.spots.append(Spot(pane, choose, tip="Click to choose any atom"))

    def _draw_atoms(self, drawing: Drawing, area: QRectF) -> None:
        atoms, weights = self.findings.strongest(self.patch)
        if not len(atoms):
            drawing.write(cut(area, top=20)[0], "None: this patch is too faint for any atom to be worth its price.")
        for cell, atom, weight in zip(grid(area, _SHOWN), atoms.tolist(), weights, strict=False):
            side = min(cell.width() / 2 - 1, cell.height() - 20)
            star = QRectF(cell.left(), cell.top(), side, side)
            self._draw_star(drawing, star, self.findings.codebook[atom], "negative" if weight < 0 else "positive")
            drawing.picture(star.translated(side + 2, 0), stretched(self.findings.look_of(atom)), smooth=False)
            line = QRectF(cell.left(), star.bottom() + 3, 2 * side + 2, 16)
            drawing.write(line, f"{number(weight)} × {indexed('b', atom)}", drawing.signed(weight), Align.AlignHCenter)
            if atom == self.atom:
                drawing.box(star.adjusted(-2, -2, side + 4, 2), None, "text", 1.2)
            drawing.spots.append(Spot(cell, partial(self._choose, atom), tip="Click to see where it fires"))

    def _choose(self, atom: int, place: QPointF) -> None:
        self.editor.look(atom=atom)

    def explain(self, notes: Notes) -> None:
        coded, (atoms, weights) = self.findings, self.findings.strongest(self.patch)
        own, layout = coded.patches.descriptors[self.patch], LAYOUTS[coded.recipe.descriptor]
        notes.section("Descriptor", f"{layout.cells}×{layout.cells} cells × {layout.bins} directions = {layout.length}")
        notes.text("It is scaled to length 1, clipped at 0.2 and scaled again. Each ray is one of its numbers.")
        notes.section(self.page.view["coding"], FORMULAS[self.page.view["coding"]])
        notes.header("coefficient", "distance")
        for atom, weight in zip(atoms[:_LISTED], weights, strict=False):
            distance = np.linalg.norm(coded.codebook[atom] - own)
            notes.cells(
                f"atom {atom}",
                [number(weight, 3), number(distance, 3)],
                "accent" if atom == self.atom else "text",
                boxed=False,
            )
        notes.cells(f"all {len(atoms)}", [number(weights.sum(), 3), ""], boxed=False)
        notes.section("How well it is rebuilt")
        nearest = np.linalg.norm(coded.codebook - own, axis=1).min()
        for name, length in ("length of x", np.linalg.norm(own)), ("nearest atom", nearest):
            add_bar(notes, name, float(length), number(length, 3), "muted")
        add_bar(notes, "‖x − Bc‖", error := float(np.linalg.norm(own - self.rebuilt)), number(error, 3), "leak")
        height, width = coded.grey.shape
        notes.text(
            f"The photo is described in grey at {width} × {height}. Patches are shown with their contrast raised. "
            "F returns to the patch's strongest atom."
        )
