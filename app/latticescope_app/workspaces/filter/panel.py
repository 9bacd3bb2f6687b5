"""The Filter workspace in the window."""

from latticescope_app.document.page import Page
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.filter.canvas import FilterCanvas
from latticescope_app.workspaces.filter.controls import Controls
from latticescope_app.workspaces.filter.explanation import PixelExplanation
from latticescope_app.workspaces.filter.figures import (
    LatticeFigure,
    PositionNotes,
    ProfileCaption,
    ProfilePlot,
    SumFigure,
)
from latticescope_app.workspaces.filter.inputs import Photo
from latticescope_app.workspaces.filter.studies.study import Part
from latticescope_app.workspaces.filter.workspace import FilteredPhoto


class FilterPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._part = editor, ""
        self._outcome: FilteredPhoto | None = None
        self._explanation: PixelExplanation | None = None
        self.canvas, self.choosers = FilterCanvas(), Controls(editor)
        self.leading, self.controls = self.choosers.leading, self.choosers.trailing
        self.middle = self.choosers.middle
        self.sum, self.notes, self.simplex = SumFigure(), PositionNotes(), LatticeFigure()
        self._caption, self.profile = ProfileCaption(), ProfilePlot()
        self.sheet = Sheet(Heading("Why this pixel"), [self.sum, self.notes, self.simplex, self._caption, self.profile])
        # With no parent, the garbage collector could delete this unused menu while Qt is restyling it.
        self.profile.ctrlMenu.setParent(self.sheet, self.profile.ctrlMenu.windowFlags())

    def show_input(self, given: Photo) -> None:
        self._outcome = None
        self.canvas.show_alone(Part("Original", given.image, given.shown_range), given.picture)

    def show_page(self, page: Page) -> None:
        self.choosers.show_page(page)
        self.canvas.show_view(page.view)
        if self._part != page.view["part"]:
            self._part = page.view["part"]
            if self._outcome is not None and self._outcome.page.view["filter"] == page.view["filter"]:
                self.show_outcome(self._outcome)
                self.show_explanation(self._explanation)

    def show_outcome(self, outcome: FilteredPhoto) -> None:
        self._outcome = outcome
        self.canvas.show_outcome(outcome, self._part)

    def show_explanation(self, explanation: PixelExplanation | None) -> None:
        self._explanation = explanation
        self.canvas.show_explanation(explanation)
        if explanation is None:
            self.sheet.show_probe(None, pinned=False)
            return
        own = explanation.by_part.get(self._part, explanation)
        for figure in self.sum, self.simplex, self._caption, self.profile:
            figure.show_pixel(own)
        self.notes.show_pixel(own, explanation)
        self.sheet.show_probe(str(own.pixel), pinned=self._editor.page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)
