"""The Filter workspace in the window."""

from latticescope.filters import BILATERAL
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, column, holding, label
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.image_view import ImageView
from latticescope_app.views.panel import Editor
from latticescope_app.views.picture import Picture
from latticescope_app.views.simplex_figure import SimplexFigure
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.filter.explanation import PixelExplanation
from latticescope_app.workspaces.filter.figures import ProfileCaption, ProfilePlot, SumFigure
from latticescope_app.workspaces.filter.workspace import FilteredPhoto, Photo

_COMPARISONS = {
    "Wipe": "The original and the result, either side of a line that you can drag.",
    "Result": "The result alone.",
    "Difference": "What the filter took away.",
}
_DIVIDERS = dict.fromkeys("xy", "sigma_space") | dict.fromkeys("RGBI", "sigma_color")
_HELP = "Hold Space to flip to the original. Scroll to zoom and drag to pan; at high zoom, pixels show their values."


class FilterPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._shown_range = editor, (0.0, 1.0)
        self.canvas = ImageView("Filtered")
        self.compare = Choice(_COMPARISONS, lambda name: editor.look(compare=name))
        self.controls = holding(
            column(label("Compare", "heading"), self.compare, label(_HELP, "note", wraps=True), None)
        )
        self.sum, self.simplex, self.profile = SumFigure(), SimplexFigure(BILATERAL, _DIVIDERS), ProfilePlot()
        self.sheet = Sheet(Heading("Why this pixel"), [self.sum, self.simplex, ProfileCaption(), self.profile])

    def show_input(self, given: Photo) -> None:
        black, white = self._shown_range = given.shown_range
        note = "" if (black, white) == (0, 1) else f"Black is {black:.4g} and white is {white:.4g}"
        self.canvas.show_original(given.image, given.picture, note)

    def show_page(self, page: Page) -> None:
        self.compare.show_value(page.view["compare"])
        self.canvas.show_view(page.view)

    def show_outcome(self, outcome: FilteredPhoto) -> None:
        self.canvas.show_result(outcome.image, outcome.picture)

    def show_explanation(self, explanation: PixelExplanation | None) -> None:
        if explanation is None:
            self.canvas.show_probe(None)
            self.sheet.show_probe(None, pinned=False)
            return
        glow = Picture([explanation.glow[..., None]], 1)
        self.canvas.show_probe(explanation.pixel, explanation.radius, glow, explanation.corner)
        self.sum.show_pixel(explanation, self._shown_range)
        self.simplex.show_location(explanation.probe, explanation.location)
        self.profile.show_pixel(explanation)
        self.sheet.show_probe(str(explanation.pixel), pinned=self._editor.page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)
